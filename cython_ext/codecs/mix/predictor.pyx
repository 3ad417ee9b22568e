"""`mix` as a predictor of any ids in an alphabet.

The header is a code tree for the first new token, the second, and so on. An id that has no
code costs the escape and then a choice among all such ids, which are equally likely.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from ...mixing.bit_coder cimport BitCoder, fail, tick
from ...mixing.code_plan cimport N_CLASSES
from ...mixing.code_tree cimport MAX_DEPTH, Code, CodeNode, CodeTree, Vacancies
from ...mixing.effort cimport Effort
from ...mixing.hashing cimport CACHE_LINE
from ...mixing.match_model cimport MatchEntry
from ...mixing.symbol_model cimport SymbolModel
from ...mixing.tree_model cimport code_of
from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap
from ...runtime.journal cimport Journal
from .token_model cimport MixTokenModel, Successor

from copy import deepcopy
from math import log2

from lsazip._core.runtime.range_coder import Decoder

cdef enum:
    MOST_TYPES_PER_BYTE = 2048  # of a header: each costs over 1/256 of a bit
    NEVER = 1 << 30             # odds that no gate reaches
    CLASSES_REMEMBERED = 4


@cython.final
cdef class MixEngine:
    """Not for use by two threads at once."""
    cdef MixTokenModel model
    cdef BitCoder meter
    cdef uint64_t alphabet
    cdef Buffer symbols   # the tokens so far, as the model numbers them
    cdef IntMap numbers   # 1 + the symbol, by id, for the ids that have a code
    cdef Buffer ids       # by symbol
    cdef list coded       # the ids that have a code
    # A permutation of the alphabet that has those ids first, as its changes from the identity.
    cdef dict place_of
    cdef dict id_at
    cdef tuple arguments  # to make another
    cdef Journal journal  # None unless it is marked
    cdef Journal scratch  # for `cost`
    cdef size_t n_kept    # of `coded`, at the mark

    def __cinit__(
        self, bytes header not None, uint64_t alphabet, Effort effort not None, checkpoint
    ):
        cdef BitCoder reader = BitCoder(Decoder(header), checkpoint)
        cdef uint32_t count = reader.code_number(0), n_types = reader.code_number(0)
        if n_types > min(<size_t>count, MOST_TYPES_PER_BYTE * (<size_t>len(header) + 8), NEVER - 1):
            fail("its header is impossible")
        self.meter, self.alphabet = BitCoder(None, checkpoint), alphabet
        self.model = MixTokenModel(
            self.meter, CodeTree(reader, n_types, effort.class_rounds, False), effort
        )
        # A gate leaves a little probability unused, and these must sum to 1.
        self.model.gate_odds, self.model.symbols.open_ended = NEVER, True
        self.model.start(NULL, count)
        self.symbols, self.ids, self.numbers = Buffer(), Buffer(), IntMap()
        self.symbols.extend(1, sizeof(uint32_t))  # one ahead, for the next token
        self.ids.reset(n_types + 1, sizeof(uint32_t))
        self.coded, self.place_of, self.id_at = [], {}, {}
        self.arguments, self.scratch = (header, alphabet, effort, checkpoint), Journal()

    def __deepcopy__(self, memo):
        cdef MixEngine twin = MixEngine(*self.arguments)
        cdef size_t source, target, size
        for (source, size), (target, _) in zip(
            fields(self) + tables(self), fields(twin) + tables(twin)
        ):
            memcpy(<void*>target, <void*>source, size)
        cdef Buffer ours, theirs
        for ours, theirs in zip(buffers(self), buffers(twin)):
            memcpy(theirs.reset(ours.size, 1), ours.data, ours.size)
        twin.model.match.pending += self.model.match.pending - self.model.match.entries
        twin.numbers, twin.coded = deepcopy(self.numbers), self.coded[:]
        twin.place_of, twin.id_at = self.place_of.copy(), self.id_at.copy()
        return twin

    @property
    def size(self):
        """Roughly how many bytes a copy takes."""
        sizes = [(<Buffer>buffer).size for buffer in buffers(self)]
        return sum(sizes) + sum([size for _, size in tables(self)])

    def restart(self):
        """Begin a new text, as if after a run of unknown tokens."""
        cdef uint32_t escape = self.model.symbols.tree.escape
        cdef size_t position = self.symbols.size // sizeof(uint32_t) - 1
        if position and (<uint32_t*>self.symbols.data)[position - 1] != escape:
            self.symbols.extend(1, sizeof(uint32_t))
            (<uint32_t*>self.symbols.data)[position] = escape  # so no match spans two texts
        self.model.match.position = self.model.match.length = self.model.match.misses = 0
        self.model.match.pending = self.model.match.entries
        self.model.classes = 0
        for _ in range(CLASSES_REMEMBERED):
            self.model.move_past(escape)

    def mark(self):
        """Note every change from now on, so that `rewind` can take them all back."""
        cdef Journal journal = Journal()
        cdef CodeTree tree = self.model.symbols.tree
        cdef size_t address, size
        cdef int group
        for address, size in fields(self):
            journal.save(None, <void*>address, size)
        journal.save(None, &self.model.match.pending, sizeof(MatchEntry*))
        for buffer in buffers(self):
            journal.save_size(buffer)
        save_vacant_nodes(journal, tree, &tree.for_classes)
        for group in range(N_CLASSES):
            save_vacant_nodes(journal, tree, &tree.in_class[group])
        self.n_kept = len(self.coded)
        self.journal = self.model.symbols.journal = journal

    def rewind(self):
        if self.journal is None:
            return
        self.journal.rewind()
        while <size_t>len(self.coded) > self.n_kept:
            id = self.coded.pop()
            first = len(self.coded)
            self.id_at[self.place_of.get(id, id)] = id
            self.place_of[self.id_at.get(first, first)] = first
        self.journal = self.model.symbols.journal = None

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
        if self.journal is not None:
            save_for_token(self)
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
        if symbol != self.model.symbols.tree.escape and code_of(self.model.symbols, symbol).path:
            if self.journal is not None:
                self.journal.save_key(self.numbers, id)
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
                self.model.match.position = self.model.match.length = 0  # it needs a record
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
        cdef double bits = self.model.symbols.cost(self.symbol_of(id), self.scratch)
        return bits if self.numbers.get(id) else bits + log2(self.alphabet - self.numbers.size)

    def costs(self):
        """The ids that have a code, their costs, and the cost of any other id."""
        other = self.id_at.get(self.numbers.size, self.numbers.size)
        return self.coded[:], [self.cost(id) for id in self.coded], self.cost(other)


# All that learning changes is in `fields`, `tables` or `buffers`, or is an object of the engine's.

cdef tuple span(const void* place, size_t size):
    return <size_t>place, size


cdef list fields(MixEngine engine):
    """The address and size of each small part."""
    cdef MixTokenModel model = engine.model
    cdef SymbolModel symbols = model.symbols
    cdef CodeTree tree = symbols.tree
    return [
        span(&model.last, sizeof(model.last)),
        span(&model.pair, sizeof(model.pair)),
        span(&model.classes, sizeof(model.classes)),
        span(model.gates, sizeof(model.gates)),
        span(&model.match.position, sizeof(model.match.position)),
        span(&model.match.length, sizeof(model.match.length)),
        span(&model.match.misses, sizeof(model.match.misses)),
        span(&symbols.last_class, sizeof(symbols.last_class)),
        span(&symbols.n_seen, sizeof(symbols.n_seen)),
        span(symbols.mixers, sizeof(symbols.mixers)),
        span(&tree.opened_classes, sizeof(tree.opened_classes)),
        span(&tree.for_classes, sizeof(tree.for_classes)),
        span(tree.in_class, sizeof(tree.in_class)),
        span(tree.rank_counts, sizeof(tree.rank_counts)),
        span(tree.class_counts, sizeof(tree.class_counts)),
        # The tree reads the header as it grows.
        span(&tree.coder.decoder.state.gap, sizeof(uint64_t)),
        span(&tree.coder.decoder.state.width, sizeof(uint64_t)),
        span(&tree.coder.decoder.state.position, sizeof(size_t)),
    ]


cdef list tables(MixEngine engine):
    """The address and size of each hashed table."""
    cdef MixTokenModel model = engine.model
    return [
        span(model.symbols.slots.lines, <size_t>CACHE_LINE << (32 - model.symbols.slots.shift)),
        span(model.pairs, sizeof(Successor) << (32 - model.pair_shift)),
        span(model.match.entries, 2 * sizeof(MatchEntry) << (32 - model.match.shift)),
    ]


cdef list buffers(MixEngine engine):
    cdef CodeTree tree = engine.model.symbols.tree
    return [
        tree.nodes, tree.weights, tree.codes, engine.model.successors, engine.symbols, engine.ids
    ]


cdef int save_vacant_nodes(Journal journal, CodeTree tree, const Vacancies* vacancies) except -1:
    """These are the only old nodes that a new symbol can be linked to."""
    cdef CodeNode* nodes = <CodeNode*>tree.nodes.data
    cdef int depth
    for depth in range(MAX_DEPTH + 1):
        if vacancies.depths >> depth & 1:
            journal.save(tree.nodes, nodes + vacancies.at[depth].node, sizeof(CodeNode))
    return 0


cdef int save_for_token(MixEngine engine) except -1:
    """Save what the next token may change, apart from what its walks save."""
    cdef MixTokenModel model = engine.model
    cdef Journal journal = engine.journal
    cdef uint32_t new = model.symbols.n_seen
    journal.save(None, model.pairs + (model.pair >> model.pair_shift), sizeof(Successor))
    journal.save(None, model.match.pending, sizeof(MatchEntry))
    journal.save(model.successors, <uint32_t*>model.successors.data + model.last, sizeof(uint32_t))
    journal.save(engine.ids, <uint32_t*>engine.ids.data + new, sizeof(uint32_t))
    return journal.save(model.symbols.tree.codes, code_of(model.symbols, new), sizeof(Code))
