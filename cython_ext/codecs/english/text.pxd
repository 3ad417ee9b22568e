cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from ..words.parsed_text cimport Spelling, string_at
from .vocabulary cimport N_MARKS, PriorVocabulary, mark_spelling

cdef enum:
    NO_GAP = 0  # every text has these two gaps
    SPACE = 1
    FIRST_OWN_GAP = 2


@cython.final
cdef class EnglishText:
    """A block as tokens of a vocabulary, each with the gap before it and its form."""
    cdef PriorVocabulary vocabulary
    cdef readonly size_t size  # in bytes, at most
    cdef readonly size_t n_tokens
    cdef Buffer tokens         # uint32: a symbol, or n_symbols + the number of an own word
    cdef Buffer gaps           # uint32, into `spaces`
    cdef Buffer forms          # uint8
    cdef StringTable own       # the words that the vocabulary lacks, by first appearance
    cdef Buffer escapes        # uint8 by own word
    cdef StringTable spaces    # by first appearance

    cdef int add_word(self, Spelling word, uint8_t escape) except -1 nogil

    cdef inline Spelling spelling(self, uint32_t token, uint32_t form) noexcept nogil:
        """A word's spelling is the same in every form."""
        if token < N_MARKS:
            return mark_spelling(token, form)
        if token < self.vocabulary.n_symbols:
            return self.vocabulary.spelling(token)
        return string_at(self.own, token - self.vocabulary.n_symbols)

    cdef inline uint32_t symbol_of(self, uint32_t token) noexcept nogil:
        """An own word's symbol is its escape."""
        cdef uint32_t n_symbols = self.vocabulary.n_symbols
        return token if token < n_symbols else <uint8_t>self.escapes.data[token - n_symbols]
