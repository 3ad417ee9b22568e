# The symbols of a prior: marks, then escapes, then its words from the commonest down.

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ..words.parsed_text cimport SHORT_STRING, Spelling

cpdef enum:
    # A mark is one symbol however it is typed. Its form, like a word's case, is left to layout.
    PARAGRAPH = 0  # has no bytes, no gap and no form
    OPEN_DOUBLE = 1
    CLOSE_DOUBLE = 2
    OPEN_SINGLE = 3
    CLOSE_SINGLE = 4
    APOSTROPHE = 5
    DASH = 6
    ELLIPSIS = 7
    N_MARKS = 8
    # An escape stands for one class of the words that the prior lacks, which are a text's own
    # words.
    NAME = 8
    ACRONYM = 9
    SIGN = 10
    PLURAL = 11
    PAST = 12
    PARTICIPLE = 13
    ADVERB = 14
    ADJECTIVE = 15
    OTHER = 16
    FIRST_WORD = 17
    N_ESCAPES = FIRST_WORD - N_MARKS

cpdef enum:
    N_FORMS = 3
    PADDING = SHORT_STRING  # bytes after the last spelling


cdef Spelling mark_spelling(uint32_t mark, uint32_t form) noexcept nogil


@cython.final
cdef class PriorVocabulary:
    cdef readonly uint32_t n_symbols
    cdef const uint8_t[::1] text
    cdef const uint32_t[::1] starts         # in `text`, by symbol, and then the end
    cdef const uint16_t[::1] alphabetical   # the symbols, in the order of their spellings
    # The symbol that was found last, by a hash of its spelling. It is only a hint, so threads
    # may race for it.
    cdef uint16_t hints[1 << 16]

    cdef inline Spelling spelling(self, uint32_t symbol) noexcept nogil:
        cdef uint32_t start = self.starts[symbol]
        return Spelling(&self.text[start], self.starts[symbol + 1] - start)

    # The word's symbol, or 0.
    cdef uint32_t find(self, Spelling word) noexcept nogil
