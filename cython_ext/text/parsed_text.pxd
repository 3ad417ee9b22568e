cimport cython

from .buffer cimport Buffer
from .vocabulary cimport Vocabulary

cdef enum:
    LONGEST_STRING = 255  # of a token or a gap


@cython.final
cdef class ParsedText:
    """A block as gap, token, gap, token... Each token has at least one byte."""
    cdef readonly size_t size  # in bytes
    cdef readonly size_t n_tokens
    cdef Vocabulary words
    cdef Vocabulary spaces
    cdef Buffer ids    # uint32, into `words`
    cdef Buffer gaps   # uint32, into `spaces`: what comes before each token
    cdef Buffer cases  # uint8
