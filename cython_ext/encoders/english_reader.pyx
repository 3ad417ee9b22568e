"""Turns the lexer's tokens into those of a prior: marks, paragraphs, its words and own words.

A decoder only joins strings, so these choices are not part of the format. But a prior predicts
best what it was trained on, so they should change little. None looks more than a token ahead.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from ..codecs.english.shapes cimport NEWLINE, is_letter
from ..codecs.english.text cimport NO_GAP, SPACE, EnglishText
from ..codecs.english.vocabulary cimport (
    ACRONYM,
    ADJECTIVE,
    ADVERB,
    APOSTROPHE,
    CLOSE_DOUBLE,
    CLOSE_SINGLE,
    DASH,
    N_FORMS,
    N_MARKS,
    NAME,
    OPEN_DOUBLE,
    OPEN_SINGLE,
    OTHER,
    PARAGRAPH,
    PARTICIPLE,
    PAST,
    PLURAL,
    SIGN,
    PriorVocabulary,
    mark_spelling,
)
from ..codecs.words.letter_case cimport AS_SPELLED, CAPITALISED, starts_small
from ..codecs.words.parsed_text cimport ParsedText, Spelling, string_at
from ..mixing.bit_coder cimport BitCoder, tick
from ..runtime.buffer cimport Buffer

from lsazip._core.encoders.lexer import parse

cdef enum:
    OPENERS = 1 << OPEN_DOUBLE | 1 << OPEN_SINGLE  # as sets of marks
    CLOSERS = 1 << CLOSE_DOUBLE | 1 << CLOSE_SINGLE
    BACKTICK_FORM = 2
    HYPHEN_FORM = 2
    NARROWEST_WRAP = 36
    LONGEST_ACRONYM = 4
    N_SUFFIXES = 17


cdef struct Suffix:
    const char* letters
    uint8_t size
    uint8_t escape


cdef Suffix[N_SUFFIXES] SUFFIXES = [
    Suffix("ous", 3, ADJECTIVE), Suffix("less", 4, ADJECTIVE), Suffix("ss", 2, OTHER),
    Suffix("us", 2, OTHER), Suffix("is", 2, OTHER), Suffix("s", 1, PLURAL),
    Suffix("ed", 2, PAST), Suffix("ing", 3, PARTICIPLE), Suffix("ly", 2, ADVERB),
    Suffix("al", 2, ADJECTIVE), Suffix("ic", 2, ADJECTIVE), Suffix("ive", 3, ADJECTIVE),
    Suffix("ble", 3, ADJECTIVE), Suffix("ful", 3, ADJECTIVE), Suffix("ish", 3, ADJECTIVE),
    Suffix("ory", 3, ADJECTIVE), Suffix("est", 3, ADJECTIVE),
]


cdef struct LexerType:
    # One of the lexer's distinct tokens.
    uint32_t token  # 0 until it is needed
    uint8_t marks   # that it may be, as a set of bits
    uint8_t form    # as any of them
    uint8_t size
    uint8_t is_word


cdef LexerType type_of(Spelling string) noexcept nogil:
    cdef LexerType type = LexerType(0, 0, 0, string.size, is_letter(string.start[0]))
    cdef Spelling typed
    cdef int mark, form
    for mark in range(0 if type.is_word else N_MARKS):
        for form in range(N_FORMS):
            typed = mark_spelling(mark, form)
            if typed.size == string.size and memcmp(typed.start, string.start, typed.size) == 0:
                type.marks, type.form = type.marks | 1 << mark, form
    return type


cdef uint8_t escape_of(Spelling word, uint8_t case) noexcept nogil:
    cdef Suffix* suffix
    if not is_letter(word.start[0]):
        return SIGN
    if case != AS_SPELLED:
        return NAME if case == CAPITALISED or word.size > LONGEST_ACRONYM else ACRONYM
    if not starts_small(word.start, word.size):
        return ACRONYM
    for suffix in SUFFIXES[:N_SUFFIXES]:
        if word.size > suffix.size + 1 and memcmp(
            word.start + word.size - suffix.size, suffix.letters, suffix.size
        ) == 0:
            return suffix.escape
    return OTHER


@cython.final
cdef class EnglishReader:
    cdef ParsedText parsed
    cdef EnglishText text
    cdef Buffer type_memory
    cdef LexerType* types
    cdef const uint32_t* ids
    cdef const uint32_t* gaps
    cdef bint causal
    cdef size_t column
    cdef size_t wrap_width        # of the last line that ended within a sentence; 0 if none has
    cdef bint backticks_mark_code  # one has closed, as in Markdown, so they are not quotes

    def __cinit__(self, ParsedText parsed, EnglishText text):
        cdef size_t most = 2 * parsed.n_tokens
        cdef uint32_t id
        self.parsed, self.text, self.type_memory = parsed, text, Buffer()
        self.ids, self.gaps = <uint32_t*>parsed.ids.data, <uint32_t*>parsed.gaps.data
        self.types = <LexerType*>self.type_memory.reset(parsed.words.size, sizeof(LexerType))
        for id in range(parsed.words.size):
            self.types[id] = type_of(string_at(parsed.words, id))
        text.tokens.reserve(most, sizeof(uint32_t))
        text.gaps.reserve(most, sizeof(uint32_t))
        text.forms.reserve(most, sizeof(uint8_t))

    cdef bint starts_paragraph(self, size_t i) noexcept nogil:
        """Move past the gap before token i. A line that merely wraps ends no paragraph."""
        cdef Spelling gap = string_at(self.text.spaces, self.gaps[i])
        cdef Spelling word = string_at(self.parsed.words, self.ids[i])
        cdef size_t width = self.column, n_breaks = 0, at
        for at in range(gap.size):
            n_breaks += gap.start[at] == NEWLINE
            self.column = 0 if gap.start[at] == NEWLINE else self.column + 1
        if n_breaks == 0:
            return False
        cdef bint runs_on = self.parsed.cases.data[i] == AS_SPELLED and starts_small(
            word.start, word.size
        )
        cdef bint full = 5 * (width + word.size) >= 4 * self.wrap_width > 0
        if runs_on and width >= NARROWEST_WRAP and (n_breaks == 1 or full):
            self.wrap_width = width
            return False
        return n_breaks > 1 or not full

    cdef bint follows_an_opener(self, size_t i) noexcept nogil:
        cdef uint32_t before = (<uint32_t*>self.text.tokens.data)[self.text.n_tokens - 1]
        if before < N_MARKS:
            return OPENERS >> before & 1
        return string_at(self.parsed.words, self.ids[i - 1]).start[0] in b"([{="

    cdef uint32_t mark_at(self, size_t i, bint paragraph) noexcept nogil:
        """The mark that token i is, going by its neighbours; or 0."""
        cdef LexerType* type = self.types + self.ids[i]
        cdef bint last = i + 1 == self.parsed.n_tokens
        cdef bint spaced_before = i == 0 or self.gaps[i] != NO_GAP
        cdef bint spaced_after = last or self.gaps[i + 1] != NO_GAP
        cdef bint word_before = not spaced_before and self.types[self.ids[i - 1]].is_word
        cdef bint word_after = not spaced_after and self.types[self.ids[i + 1]].is_word
        if self.causal:  # what usually follows
            word_after = word_before or spaced_before or self.follows_an_opener(i)
            spaced_after = type.marks == 1 << DASH or not word_after
        cdef bint opens = paragraph or (
            not spaced_after if spaced_before else word_after and not word_before
        )
        cdef uint32_t marks = type.marks, mark = 0
        if marks == 1 << DASH and type.form == HYPHEN_FORM:
            return DASH if spaced_before and spaced_after and not paragraph else 0
        if marks & OPENERS and type.form == BACKTICK_FORM:
            self.backticks_mark_code |= word_before
            if self.backticks_mark_code:
                return 0
        if marks >> APOSTROPHE & 1 and word_after and (word_before or not marks & OPENERS):
            return APOSTROPHE
        marks = marks & (OPENERS if opens else CLOSERS) or marks
        while not marks >> mark & 1:
            mark += 1
        return mark

    cdef int token_at(self, size_t i) except -1 nogil:
        """The token of a type that is met for the first time."""
        cdef Spelling word = string_at(self.parsed.words, self.ids[i])
        cdef uint32_t symbol = self.text.vocabulary.find(word)
        return symbol or self.text.add_word(word, escape_of(word, self.parsed.cases.data[i]))

    cdef inline void put(self, uint32_t gap, uint32_t token, uint8_t form) noexcept nogil:
        cdef size_t n = self.text.n_tokens
        (<uint32_t*>self.text.gaps.data)[n], (<uint32_t*>self.text.tokens.data)[n] = gap, token
        self.text.forms.data[n], self.text.n_tokens = form, n + 1

    cdef int read(self, BitCoder coder) except -1 nogil:
        cdef LexerType* type
        cdef uint32_t mark
        cdef bint paragraph
        cdef size_t i
        for i in range(self.parsed.n_tokens):
            tick(coder)
            type, paragraph = self.types + self.ids[i], False
            if self.gaps[i] <= SPACE:
                self.column += self.gaps[i]
            elif self.starts_paragraph(i):
                paragraph = True
                self.put(NO_GAP, PARAGRAPH, 0)
            self.column += type.size
            mark = self.mark_at(i, paragraph) if type.marks else 0
            if mark:
                self.put(self.gaps[i], mark, type.form)
            else:
                type.token = type.token or self.token_at(i)
                self.put(self.gaps[i], type.token, self.parsed.cases.data[i])
        self.text.forms.size = self.text.n_tokens
        self.text.tokens.size = self.text.gaps.size = self.text.n_tokens * sizeof(uint32_t)
        return 0


def read(
    const uint8_t[::1] data not None, PriorVocabulary vocabulary not None, size_t most_tokens,
    size_t most_types, BitCoder coder not None, bint causal=False,
):
    """`data` as an EnglishText, or None if the lexer finds more tokens or types than that.

    If `causal`, what a mark is taken for depends on nothing after it.
    """
    cdef EnglishText text = EnglishText(vocabulary, data.shape[0])
    cdef ParsedText parsed = ParsedText(data.shape[0], most_tokens, most_types)
    parsed.spaces = text.spaces
    if not parse(data, parsed, coder):
        return None
    cdef EnglishReader reader = EnglishReader(parsed, text)
    reader.causal = causal
    with nogil:
        reader.read(coder)
    return text
