cimport cython
from libc.stdint cimport uint32_t

from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable

cdef enum:
    LONGEST_STRING = 255  # of a token or a gap


@cython.final
cdef class ParsedText:
    """A block as gap, token, gap, token..."""
    cdef size_t size  # in bytes
    cdef size_t most_tokens
    cdef size_t most_types
    cdef readonly size_t n_tokens
    cdef uint32_t n_words  # a decoder knows these before it has read the vocabularies
    cdef uint32_t n_spaces
    cdef StringTable words
    cdef StringTable spaces
    cdef Buffer ids    # uint32, into `words`
    cdef Buffer gaps   # uint32, into `spaces`: what comes before each token
    cdef Buffer cases  # uint8
