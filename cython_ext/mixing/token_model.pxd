cimport cython
from libc.stdint cimport uint32_t

from .buffer cimport Buffer
from .matcher cimport Matcher
from .symbol_model cimport SymbolModel


@cython.final
cdef class TokenModel:
    """The `mix` predictor: the contexts of a stream of token ids."""
    cdef SymbolModel symbols
    cdef bint fast
    cdef Matcher matcher
    cdef Buffer match_memory
    cdef Buffer followers       # by token: the token that last came after it
    cdef Buffer pair_memory
    cdef uint32_t* pair_followers  # the same by hash of two tokens
    cdef int pair_shift
    cdef uint32_t recent[3]     # the latest tokens, newest first
    cdef uint32_t classes       # of the latest tokens, newest in the low bits
    cdef uint32_t rare          # the latest rare token

    cdef int start(self, const uint32_t* ids, size_t count) except -1 nogil
    # Code ids[position], having coded those before it. A decoder writes it.
    cdef int code(self, uint32_t* ids, uint32_t position) except -1 nogil
