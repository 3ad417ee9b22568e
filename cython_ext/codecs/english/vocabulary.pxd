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

cdef enum:
    SLOT_BITS = 17
    MOST_PROBES = 1024


cdef Spelling mark_spelling(uint32_t mark, uint32_t form) noexcept nogil


@cython.final
cdef class PriorVocabulary:
    cdef readonly uint32_t n_symbols
    cdef const uint8_t[::1] text
    cdef const uint32_t[::1] starts         # in `text`, by symbol, and then the end
    cdef uint16_t slots[(1 << SLOT_BITS) + MOST_PROBES]  # the words, by a hash of their spellings

    cdef inline Spelling spelling(self, uint32_t symbol) noexcept nogil:
        cdef uint32_t start = self.starts[symbol]
        return Spelling(&self.text[start], self.starts[symbol + 1] - start)

    # The word's symbol, or 0.
    cdef uint32_t find(self, Spelling word) noexcept nogil
