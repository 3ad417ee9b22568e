"""The contexts of a block of bytes: text, markup, tables and binary records."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder
from ...mixing.code_tree cimport CodeTree
from ...mixing.deep_model cimport DeepModel
from ...mixing.effort cimport Effort
from ...mixing.hashing cimport combine
from ...mixing.match_model cimport MatchModel, follow_match, match_strength, start_match_model
from ...mixing.tree_model cimport code_of
from ...runtime.buffer cimport Buffer

cdef enum:
    NEWLINE = 10


cdef struct TextState:
    uint32_t words[3]    # hashes, newest first; the first is 0 between words
    uint32_t line        # where this line starts
    uint32_t above       # the position in this column of the line before
    uint32_t head        # a hash of the line's first word
    uint32_t kinds       # of the latest runs of bytes, in four bits each
    uint32_t marks       # the latest bytes that are neither letters, digits nor spaces
    uint32_t nesting     # the open brackets and quotes, innermost lowest
    uint32_t field       # commas and tabs in this line


cdef inline void pass_byte(TextState* text, uint32_t byte, uint32_t i) noexcept nogil:
    cdef bint letter = (byte | 0x20) - 0x61 < 26 or byte >= 0x80, digit = byte - 0x30 < 10
    cdef uint32_t kind = (
        1 + (byte < 0x61) + 2 * (byte >= 0xC0) if letter else 4 if digit
        else 5 if byte == 32 else 6 if byte == NEWLINE else 7 + byte % 9
    )
    if kind != text.kinds & 15:
        text.kinds = text.kinds << 4 | kind
    if letter or digit:
        text.words[0] = combine(text.words[0], byte | 0x20 * (byte < 0x80))
    elif text.words[0] and byte:
        if not text.head:
            text.head = text.words[0]
        text.words[2], text.words[1], text.words[0] = text.words[1], text.words[0], 0
    if not (letter or digit or byte == 32):
        text.marks = text.marks << 8 | byte
    if byte == text.nesting & 0xFF:
        text.nesting >>= 8
    elif byte in b'([{<"':
        text.nesting = text.nesting << 8 | (byte if byte == 34 else byte + 1 + (byte != 40))
    text.field += byte in b",\t" and text.nesting & 0xFF != 34
    text.above += 1
    if byte == NEWLINE:
        text.above, text.line, text.head, text.field = text.line, i + 1, 0, 0
        if text.nesting & 0xFF in b'">':
            text.nesting >>= 8


@cython.final
cdef class DeepByteModel:
    cdef DeepModel symbols
    cdef MatchModel matches[2]
    cdef Buffer match_memory, short_match_memory
    cdef uint32_t stride  # the size of a binary record; 0 for text
    cdef uint64_t recent  # the latest bytes, newest in the low bits
    cdef uint32_t rolling  # a hash of the last 11 or so
    cdef TextState text
    cdef uint32_t after_one[256]  # the bytes that last followed each byte
    cdef uint32_t after_two[1 << 16]

    def __cinit__(self, BitCoder coder, Effort effort, uint32_t stride):
        cdef CodeTree tree = CodeTree(coder, 256, effort.class_rounds)
        self.symbols = DeepModel(coder, tree, effort.n_contexts, False)
        self.match_memory, self.short_match_memory, self.stride = Buffer(), Buffer(), stride

    cdef inline void set_contexts(self, const uint32_t* data, uint32_t i) noexcept nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        cdef uint32_t four = <uint32_t>self.recent, earlier = self.recent >> 32, one = four & 0xFF
        contexts[0] = combine(0, one)
        contexts[1] = combine(0, four & 0xFFFF)
        contexts[2] = combine(0, four & 0xFFFFFF)
        contexts[8] = combine(0, four)
        contexts[9] = combine(earlier & 0xFF, four)
        contexts[10] = combine(earlier & 0xFFFF, four)
        contexts[11] = combine(earlier, four)
        contexts[12] = combine(one, self.after_one[one] & 0xFFFF)
        contexts[13] = combine(one, self.after_two[four & 0xFFFF] & 0xFFFF)
        if self.stride:
            self.set_record_contexts(data, i)
        else:
            self.set_text_contexts(data, i)
        self.symbols.expected = data[self.matches[0].position]
        self.symbols.strength = match_strength(self.matches)
        self.symbols.second_expected = data[self.matches[1].position]
        self.symbols.second_strength = match_strength(self.matches + 1)
        self.symbols.selectors[0] = one

    cdef inline void set_text_contexts(self, const uint32_t* data, uint32_t i) noexcept nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        cdef const TextState* text = &self.text
        cdef uint32_t one = self.recent & 0xFF, column = min(i - text.line, 255U)
        cdef uint32_t above = data[text.above] if text.line else 0
        cdef uint32_t word = combine(text.words[0], one)
        contexts[3] = word
        contexts[4] = combine(0, text.kinds & 0xFFFFF)
        contexts[5] = combine(text.nesting & 0xFF, 16 * text.field + (text.kinds & 15))
        contexts[6] = combine(0, text.words[1])
        contexts[7] = combine(column, text.kinds & 15)
        contexts[14] = combine(text.words[1], word)
        contexts[15] = combine(text.words[2], word)
        contexts[16] = combine(contexts[14], text.words[2])
        contexts[17] = combine(above, one + 256 * column)
        contexts[18] = combine(text.marks & 0xFFFFFF, word)
        contexts[19] = combine(text.head + text.field, word)
        self.symbols.selectors[1] = text.kinds & 0xFF

    cdef inline void set_record_contexts(self, const uint32_t* data, uint32_t i) noexcept nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        cdef uint32_t stride = self.stride, four = <uint32_t>self.recent, column = i % stride
        cdef uint32_t above = data[i - stride] if i >= stride else 0
        cdef uint32_t higher = data[i - 2 * stride] if i // 2 >= stride else 0
        cdef uint32_t aside = data[i - stride - 1] if i > stride else 0
        contexts[3] = combine(column, 0)
        contexts[4] = combine(column, above)
        contexts[5] = combine(column, four & 0xFF)
        contexts[6] = combine(column, four & 0xFF00)
        contexts[7] = combine(column, higher)
        contexts[14] = combine(column, above << 8 | higher)
        contexts[15] = combine(column, above << 8 | four & 0xFF)
        contexts[16] = combine(column, (above + four - aside) & 0xFF)
        contexts[17] = combine(column, four & 0xFFFF0000U)
        contexts[18] = combine(column, (above >> 4) << 16 | (aside << 8) | four & 0xFF)
        contexts[19] = combine(column, four & 0xF0F0F0F0U)
        self.symbols.selectors[1] = column & 0xFF

    cdef inline void move_past(self, const uint32_t* data, uint32_t i) noexcept nogil:
        cdef uint32_t byte = data[i], two = self.recent & 0xFFFF
        self.after_one[two & 0xFF] = self.after_one[two & 0xFF] << 8 | byte
        self.after_two[two] = self.after_two[two] << 8 | byte
        self.recent, self.rolling = self.recent << 8 | byte, self.rolling * 24 + byte
        pass_byte(&self.text, byte, i)
        self.symbols.last_class = code_of(self.symbols, byte).group
        follow_match(self.matches, data, i + 1, combine(0, self.rolling), 31)
        follow_match(self.matches + 1, data, i + 1, combine(0, <uint32_t>self.recent), 8)


def code_bytes(
    BitCoder coder not None, const uint8_t[::1] data not None, Effort effort not None,
    uint32_t stride,
):
    """Code `data` and return it. A decoder passes as many zeros."""
    cdef uint32_t count = data.shape[0], i
    cdef DeepByteModel model = DeepByteModel(coder, effort, stride)
    cdef Buffer memory = Buffer()
    cdef uint32_t* symbols = <uint32_t*>memory.reset(count, sizeof(uint32_t))
    with nogil:
        for i in range(count):
            symbols[i] = data[i]
        model.symbols.start(symbols, count, effort.line_bits(2 * <size_t>count, 10))
        start_match_model(model.matches, model.match_memory, count, effort.most_match_bits)
        start_match_model(
            model.matches + 1, model.short_match_memory, count, effort.most_match_bits
        )
        for i in range(count):
            model.set_contexts(symbols, i)
            symbols[i] = model.symbols.code(symbols[i])
            model.move_past(symbols, i)
        for i in range(count):
            (<uint8_t*>memory.data)[i] = <uint8_t>symbols[i]
    return memory.data[:count]
