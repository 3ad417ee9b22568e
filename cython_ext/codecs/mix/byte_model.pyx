"""Context mixing over bytes, for blocks that are too small or too odd to be coded as words."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder, tick
from ...mixing.code_tree cimport CodeTree
from ...mixing.effort cimport Effort
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport combine
from ...mixing.match_model cimport (
    LONGEST_MATCH,
    MatchModel,
    follow_match,
    match_strength,
    start_match_model,
)
from ...mixing.symbol_model cimport FEW_CONTEXTS, SymbolModel
from ...runtime.buffer cimport Buffer

cdef enum:
    ENOUGH_MATCH = 16
    NEWLINE = 10
    NOTHING = 0  # the kinds of byte
    LETTER = 1
    CAPITAL = 2
    HIGH = 3

cdef uint8_t[256] KINDS
cdef int value
for value in range(1, 256):
    byte = bytes([value])
    KINDS[value] = (
        LETTER if byte.islower() else CAPITAL if byte.isupper() else HIGH if value >= 0x80
        else 4 if byte.isdigit() else 5 if byte == b" " else 6 if value == NEWLINE else 7
    )


@cython.final
cdef class MixByteModel:
    cdef SymbolModel symbols
    cdef MatchModel match
    cdef Buffer match_memory
    cdef Effort effort
    cdef uint32_t reach      # a mask for the bytes in the second context
    cdef uint64_t recent     # the latest bytes, newest in the low bits
    cdef uint32_t kinds      # likewise their kinds, in three bits each
    cdef uint32_t word       # a hash of the letters so far
    cdef uint32_t line       # where this line starts
    cdef uint32_t above      # the position in this column of the line before
    cdef Gate gates[2][256]  # by whether the match is at its longest, and the byte it expects

    def __cinit__(self, BitCoder coder, Effort effort):
        self.symbols = SymbolModel(coder, CodeTree(coder, 256, 0), effort.n_contexts, False)
        self.effort, self.match_memory = effort, Buffer()
        self.reach = 0xFFFFFFFFU if effort.n_contexts == FEW_CONTEXTS else 0xFFFFFFU

    cdef inline void set_contexts(self, const uint32_t* data, uint32_t i) noexcept nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        cdef uint32_t four = <uint32_t>self.recent, above = data[self.above] if self.line else 0
        contexts[0] = combine(0, four & 0xFFFF)
        contexts[1] = combine(0, four & self.reach)
        contexts[2] = combine(0, four & 0xFF)
        contexts[3] = combine(self.recent >> 32 & 0xFFFF, four)
        contexts[4] = combine(self.word, 0 if self.word else self.kinds & 0xFFFFFF)
        contexts[5] = combine(above, (four & 0xFF) + 256 * min(i - self.line, 255U))

    cdef inline void move_past(self, uint32_t byte, uint32_t i) noexcept nogil:
        cdef uint32_t kind = KINDS[byte]
        self.recent, self.kinds = self.recent << 8 | byte, self.kinds << 3 | kind
        if kind != NOTHING:  # so that a word of UTF-16 holds together
            self.word = combine(self.word, byte | 0x20 * (kind == CAPITAL)) if kind <= HIGH else 0
        self.above += 1
        if byte == NEWLINE:
            self.above, self.line = self.line, i + 1

    cdef int code(self, uint32_t* data, uint32_t count) except -1 nogil:
        cdef uint32_t gate_odds = self.effort.gate_odds, expected, i
        cdef Gate* gate
        cdef bint gated
        self.symbols.start(data, count, self.effort.line_bits(count, 8))
        start_match_model(&self.match, self.match_memory, count, self.effort.most_match_bits)
        for i in range(count):
            tick(self.symbols.coder)
            expected = data[self.match.position]
            gated = self.match.length >= ENOUGH_MATCH
            gate = &self.gates[self.match.length == LONGEST_MATCH][expected]
            if (gated and is_open(gate, gate_odds)
                    and code_hit(self.symbols.coder, gate, data[i] == expected)):
                data[i] = expected
            else:
                self.set_contexts(data, i)
                self.symbols.expected = expected
                self.symbols.strength = match_strength(&self.match)
                data[i] = self.symbols.code(data[i])
            if gated:
                update_gate(gate, data[i] == expected)
            self.move_past(data[i], i)
            follow_match(&self.match, data, i + 1, combine(0, <uint32_t>self.recent),
                         ENOUGH_MATCH)
        return 0


def code_bytes(BitCoder coder not None, const uint8_t[::1] data not None, Effort effort not None):
    """Code `data` and return it. A decoder passes as many zeros."""
    cdef uint32_t count = data.shape[0], i
    cdef MixByteModel model = MixByteModel(coder, effort)
    cdef Buffer memory = Buffer()
    cdef uint32_t* symbols = <uint32_t*>memory.reset(count, sizeof(uint32_t))
    with nogil:
        for i in range(count):
            symbols[i] = data[i]
        model.code(symbols, count)
        for i in range(count):
            (<uint8_t*>memory.data)[i] = <uint8_t>symbols[i]
    return memory.data[:count]
