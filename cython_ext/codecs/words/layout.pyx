"""Codes white space and letter case.

Both come after the tokens and may look ahead, so a line end costs little when the next word
would not have fitted. Most are so predictable that they pass a gate and skip the mixer.
"""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ...mixing.bit_coder cimport BitCoder, tick
from ...mixing.code_tree cimport CodeTree
from ...mixing.effort cimport Effort
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport combine
from ...mixing.symbol_model cimport MOST_CONTEXTS
from ...mixing.tree_model cimport TreeModel
from ...runtime.buffer cimport Buffer
from ...runtime.range_coder cimport TOTAL
from ...runtime.string_table cimport StringTable
from .letter_case cimport N_CASES, starts_small
from .parsed_text cimport ParsedText

cdef enum:
    GATE_BITS = 13
    WIDEST = 255   # columns beyond this are not told apart
    LOOKAHEAD = 4  # tokens that may have to fit on the line together
    NEWLINE = 10
    WORD = 0       # the kind of a token is one of these, or else 3 + its id
    NUMBER = 1
    IDEOGRAPH = 2


cdef struct StringShape:
    # What layout needs to know of a token or a gap.
    uint32_t kind
    uint8_t width      # in characters, after its last line break
    uint8_t breaks     # the number of line breaks in it
    uint8_t has_case
    uint8_t cases      # its latest cases, each plus 1 in two bits
    uint8_t joins_left      # whether it came straight after the token before it, last time
    uint8_t joins_right      # likewise for the token after it


cdef struct UsualSymbol:
    uint32_t symbol  # the usual one in some context
    Gate gate


cdef int measure_shapes(StringTable vocabulary, Buffer memory) except -1 nogil:
    cdef StringShape* shape = <StringShape*>memory.reset(vocabulary.size, sizeof(StringShape))
    cdef const uint8_t* string
    cdef uint32_t id, size, i
    for id in range(vocabulary.size):
        string, size = vocabulary.spelling(id), vocabulary.size_of(id)
        for i in range(size):
            shape.width = 0 if string[i] == NEWLINE else shape.width + (string[i] & 0xC0 != 0x80)
            shape.breaks += string[i] == NEWLINE
        shape.has_case = starts_small(string, size)
        shape.kind = kind_of(string[0], size, id) if size else WORD
        shape += 1
    return 0


cdef inline uint32_t kind_of(uint8_t first, uint32_t size, uint32_t id) noexcept nogil:
    if <uint8_t>(first - 0x30) < 10:
        return NUMBER
    if size == 3 and 0xE4 <= first <= 0xED:
        return IDEOGRAPH
    if <uint8_t>((first | 0x20) - 0x61) < 26 or (first > 0xC2 and (first < 0xE2 or size > 3)):
        return WORD
    return 3 + id


cdef inline bint code_usual(LayoutModel layout, UsualSymbol* usual, uint32_t symbol) noexcept nogil:
    """Whether the gate coded the symbol as the usual one."""
    return is_open(&usual.gate, layout.effort.gate_odds) and code_hit(
        layout.coder, &usual.gate, symbol == usual.symbol
    )


cdef inline void update_usual(UsualSymbol* usual, uint32_t symbol) noexcept nogil:
    if symbol != usual.symbol and usual.gate.p_hit < TOTAL // 2:
        usual[0] = UsualSymbol(symbol, Gate(0, 0))
    update_gate(&usual.gate, symbol == usual.symbol)


@cython.final
cdef class LayoutModel:
    cdef BitCoder coder
    cdef Effort effort
    cdef TreeModel gap_model
    cdef TreeModel case_model
    cdef Buffer token_memory, gap_memory, case_memory
    cdef StringShape* tokens
    cdef StringShape* spaces
    cdef const uint32_t* ids
    cdef size_t n_tokens
    cdef uint32_t column
    cdef uint32_t recent_gaps   # a byte each, newest lowest
    cdef uint32_t recent_cases  # two bits each
    cdef uint32_t last_break    # the gap that began this line
    cdef uint32_t break_before  # and the line before it
    cdef uint32_t line_head     # the first token on this line
    cdef uint32_t last_width    # of the line before
    cdef uint16_t break_rates[WIDEST + 1]  # by the column that the next word would reach
    cdef UsualSymbol usual_gaps[1 << GATE_BITS]
    cdef UsualSymbol usual_cases[1 << GATE_BITS]

    def __cinit__(self, BitCoder coder, ParsedText text, Effort effort):
        cdef int n_contexts = effort.n_contexts
        self.coder, self.effort = coder, effort
        self.gap_model = effort.model(coder, CodeTree(coder, text.spaces.size, 0), n_contexts, True)
        self.case_model = effort.model(coder, CodeTree(coder, N_CASES, 0), n_contexts, False)
        self.token_memory, self.gap_memory, self.case_memory = Buffer(), Buffer(), Buffer()
        self.ids, self.n_tokens = <uint32_t*>text.ids.data, text.n_tokens

    cdef int start(self, ParsedText text) except -1 nogil:
        cdef int line_bits = self.effort.line_bits(self.n_tokens, 6)
        cdef uint32_t* cases = <uint32_t*>self.case_memory.reset(self.n_tokens, sizeof(uint32_t))
        cdef size_t n = 0, i
        measure_shapes(text.words, self.token_memory)
        measure_shapes(text.spaces, self.gap_memory)
        self.tokens = <StringShape*>self.token_memory.data
        self.spaces = <StringShape*>self.gap_memory.data
        self.gap_model.start(<uint32_t*>text.gaps.data, self.n_tokens, line_bits)
        for i in range(self.n_tokens):
            cases[n] = text.cases.data[i]
            n += self.tokens[self.ids[i]].has_case
        return self.case_model.start(cases, n, line_bits)

    cdef inline uint32_t id_at(self, size_t i) noexcept nogil:
        return self.ids[i] if i < self.n_tokens else 0  # also when i has wrapped below zero

    cdef inline uint32_t reach(self, size_t i) noexcept nogil:
        """The column at which token i would end, with those that follow it without a space."""
        cdef StringShape* shape = self.tokens + self.ids[i]
        cdef StringShape* following
        cdef uint32_t column = self.column + shape.width
        cdef size_t ahead
        for ahead in range(i + 1, min(i + LOOKAHEAD, self.n_tokens)):
            following = self.tokens + self.ids[ahead]
            if not (shape.joins_right | following.joins_left):
                break
            column += following.width
            shape = following
        return min(column, <uint32_t>WIDEST)

    cdef inline int code_gap(self, size_t i, uint32_t gap) except -1 nogil:
        cdef uint32_t left = self.id_at(i - 1), right = self.ids[i], reach = self.reach(i)
        cdef uint32_t kinds = combine(self.tokens[left].kind, self.tokens[right].kind)
        cdef uint32_t rate = self.break_rates[reach]
        cdef uint32_t crowding = (rate > 1 << 9) + (rate > 1 << 14) + (rate > 3 << 14)
        cdef uint32_t* contexts = self.gap_model.contexts
        cdef UsualSymbol* usual = self.usual_gaps + ((kinds >> (32 - GATE_BITS)) ^ crowding)
        if code_usual(self, usual, gap):
            gap = usual.symbol
        else:
            contexts[0] = combine(kinds + crowding, self.last_break)
            contexts[1] = combine(combine(left, right), crowding)
            if self.effort.n_contexts >= MOST_CONTEXTS:
                contexts[2] = combine(
                    reach, self.tokens[left].joins_right | self.tokens[right].joins_left
                )
                contexts[3] = combine(combine(right, self.id_at(i + 1)), self.id_at(i + 2))
                contexts[4] = combine(combine(left, self.id_at(i - 2)),
                                      (self.recent_gaps & 0xFF) + 256 * crowding)
                contexts[5] = combine(combine(self.line_head, self.last_break),
                                      self.tokens[left].kind + (self.break_before << 20))
            self.gap_model.expected = self.last_break
            self.gap_model.strength = 1 + (rate >> 12) + 16 * (reach > self.last_width)
            gap = self.gap_model.code(gap)
        update_usual(usual, gap)
        self.pass_gap(left, right, gap, reach)
        return gap

    cdef inline void pass_gap(
        self, uint32_t left, uint32_t right, uint32_t gap, uint32_t reach
    ) noexcept nogil:
        cdef StringShape* space = self.spaces + gap
        cdef bint empty = space.width == 0 and space.breaks == 0
        cdef uint32_t rate = self.break_rates[reach]
        if not empty or self.tokens[right].kind == IDEOGRAPH:
            self.break_rates[reach] = rate - (rate >> 5) + (2047 if space.breaks else 0)
        if space.breaks:
            self.break_before, self.last_break = self.last_break, gap
            self.line_head, self.last_width, self.column = right, self.column, 0
        else:
            self.tokens[right].joins_left = empty and self.tokens[right].kind > IDEOGRAPH
            self.tokens[left].joins_right = empty and self.tokens[right].kind <= NUMBER
        self.column += space.width + self.tokens[right].width
        self.recent_gaps = self.recent_gaps << 8 | <uint8_t>gap

    cdef inline int code_case(self, size_t i, uint32_t gap, uint32_t case) except -1 nogil:
        cdef uint32_t left = self.id_at(i - 1), word = self.ids[i]
        cdef StringShape* shape = self.tokens + word
        cdef uint32_t setting = combine(self.tokens[left].kind, min(self.spaces[gap].breaks, 2)
                                        + 4 * (self.spaces[gap].width != 0))
        cdef uint32_t* contexts = self.case_model.contexts
        cdef UsualSymbol* usual = self.usual_cases + (
            combine(setting, shape.cases << 2 | self.recent_cases & 3) >> (32 - GATE_BITS)
        )
        if code_usual(self, usual, case):
            case = usual.symbol
        else:
            contexts[0] = combine(setting, shape.cases << 4 | self.recent_cases & 15)
            contexts[1] = combine(combine(word, left), self.recent_cases & 3)
            if self.effort.n_contexts >= MOST_CONTEXTS:
                contexts[2] = combine(word, self.tokens[left].kind == WORD)
                contexts[3] = combine(word, self.id_at(i + 1))
                contexts[4] = combine(combine(left, self.id_at(i - 2)), gap)
                contexts[5] = combine(self.recent_cases & 0xFFF, combine(
                    self.tokens[self.id_at(i + 1)].kind, self.tokens[self.id_at(i + 1)].cases & 3
                ))
            case = self.case_model.code(case)
        update_usual(usual, case)
        if case == 0 or self.tokens[left].kind == WORD or shape.cases == 0:
            shape.cases = shape.cases << 2 | (case + 1)  # a capital after a stop says little
        self.recent_cases = self.recent_cases << 2 | case
        return case


def code_layout(
    BitCoder coder not None, ParsedText text not None, Effort effort not None, size_t n_free=0
):
    """Code the gaps and cases of a text whose tokens and vocabularies are known.

    A coder that measures is not charged for the first `n_free` tokens, which only train the model.
    """
    cdef double before = coder.bits
    cdef LayoutModel layout = LayoutModel(coder, text, effort)
    cdef uint32_t* gaps = <uint32_t*>text.gaps.data
    cdef uint8_t* cases = <uint8_t*>text.cases.data
    cdef size_t i
    with nogil:
        layout.start(text)
        for i in range(text.n_tokens):
            tick(coder)
            gaps[i] = layout.code_gap(i, gaps[i])
            if layout.tokens[layout.ids[i]].has_case:
                cases[i] = layout.code_case(i, gaps[i], cases[i])
            if i < n_free:
                coder.bits = before
