"""`mix` as a predictor of any ids in an alphabet.

The header is a code tree for the first new token, the second, and so on. An id that has no
code costs the escape and then a choice among all such ids, which are equally likely.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder, fail, tick
from ...mixing.code_tree cimport CodeTree
from ...mixing.effort cimport Effort
from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap
from .token_model cimport TokenModel

from math import log2

from lsazip._core.runtime.range_coder import Decoder

cdef enum:
    MOST_TYPES_PER_BYTE = 2048  # of a header: each costs over 1/256 of a bit
    NEVER = 1 << 30             # odds that no gate reaches


@cython.final
cdef class MixEngine:
    """Not for use by two threads at once."""
    cdef TokenModel model
    cdef BitCoder meter
    cdef uint64_t alphabet
    cdef Buffer symbols   # the tokens so far, as the model numbers them
    cdef IntMap numbers   # 1 + the symbol, by id, for the ids that have a code
    cdef Buffer ids       # by symbol
    cdef list coded       # the ids that have a code
    # A permutation of the alphabet that has those ids first, as its changes from the identity.
    cdef dict place_of
    cdef dict id_at

    def __cinit__(
        self, bytes header not None, uint64_t alphabet, Effort effort not None, checkpoint
    ):
        cdef BitCoder reader = BitCoder(Decoder(header), checkpoint)
        cdef uint32_t count = reader.code_number(0), n_types = reader.code_number(0)
        if n_types > min(<size_t>count, MOST_TYPES_PER_BYTE * (<size_t>len(header) + 8), NEVER - 1):
            fail("its header is impossible")
        self.meter, self.alphabet = BitCoder(None, checkpoint), alphabet
        self.model = TokenModel(
            self.meter, CodeTree(reader, n_types, effort.class_rounds, False), effort
        )
        # A gate leaves a little probability unused, and these must sum to 1.
        self.model.gate_odds, self.model.symbols.open_ended = NEVER, True
        self.model.start(NULL, count)
        self.symbols, self.ids, self.numbers = Buffer(), Buffer(), IntMap()
        self.symbols.extend(1, sizeof(uint32_t))  # one ahead, for the next token
        self.ids.reset(n_types + 1, sizeof(uint32_t))
        self.coded, self.place_of, self.id_at = [], {}, {}

    cdef inline uint32_t symbol_of(self, uint32_t id) noexcept:
        cdef uint32_t number = self.numbers.get(id)
        return number - 1 if number else self.model.symbols.tree.escape

    cdef int code_one(self, BitCoder coder, uint32_t* id) except -1:
        cdef size_t position = self.symbols.size // sizeof(uint32_t) - 1
        cdef uint32_t n_seen, symbol
        self.symbols.extend(1, sizeof(uint32_t))
        cdef uint32_t* symbols = <uint32_t*>self.symbols.data
        if self.numbers.size + 1 == self.alphabet:  # the escape must be left something to mean
            self.model.symbols.n_seen = self.model.symbols.tree.escape
        n_seen = self.model.symbols.n_seen
        symbols[position] = self.symbol_of(id[0])
        self.model.code(symbols, position)
        symbol = symbols[position]
        if symbol < n_seen:
            id[0] = (<uint32_t*>self.ids.data)[symbol]
        else:
            id[0] = self.name(coder, id[0], symbol)
        return 0

    cdef uint32_t name(self, BitCoder coder, uint32_t id, uint32_t symbol) except? 0:
        cdef uint32_t first = self.numbers.size
        cdef uint32_t place = self.place_of.get(id, id)
        place = first + coder.code_below(place - first, <uint32_t>(self.alphabet - 1 - first))
        id = self.id_at.get(place, place)
        if symbol != self.model.symbols.tree.escape and self.model.symbols.code_of(symbol).path:
            self.numbers.add(id, symbol + 1)
            self.coded.append(id)
            (<uint32_t*>self.ids.data)[symbol] = id
            displaced = self.id_at.get(first, first)
            self.id_at[place], self.place_of[displaced] = displaced, place
        return id

    def code(self, BitCoder coder not None, uint32_t[::1] ids not None):
        """Code `ids` and learn from them. A decoder fills them in."""
        cdef size_t i
        self.model.symbols.coder = coder
        for i in range(ids.shape[0]):
            self.code_one(coder, &ids[i])

    def measure(self, const uint32_t[::1] ids not None, double[:] bits not None, bint frozen):
        """Move past `ids`, writing the cost of each."""
        cdef uint32_t id
        cdef size_t i
        self.model.symbols.coder = self.meter
        for i in range(min(ids.shape[0], bits.shape[0])):
            id = ids[i]
            if frozen:
                bits[i] = self.cost(id)
                self.model.matcher.position = self.model.matcher.length = 0  # it needs a record
                self.model.move_past(self.symbol_of(id))
            else:
                self.meter.bits = 0
                self.code_one(self.meter, &id)
                bits[i] = self.meter.bits

    cpdef double cost(self, uint32_t id) except -1:
        """The bits that `id` would take next."""
        tick(self.meter)
        self.model.symbols.coder = self.meter
        self.model.set_contexts(<uint32_t*>self.symbols.data)
        cdef double bits = self.model.symbols.cost(self.symbol_of(id))
        return bits if self.numbers.get(id) else bits + log2(self.alphabet - self.numbers.size)

    def costs(self):
        """The ids that have a code, their costs, and the cost of any other id."""
        other = self.id_at.get(self.numbers.size, self.numbers.size)
        return self.coded[:], [self.cost(id) for id in self.coded], self.cost(other)
