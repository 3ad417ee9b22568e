cimport cython
from libc.stdint cimport uint32_t

from ...mixing.effort cimport Effort
from ...mixing.gate cimport Gate
from ...mixing.match_model cimport MatchModel
from ...mixing.symbol_model cimport SymbolModel
from ...runtime.buffer cimport Buffer

cdef enum:
    LONGEST_RUN = 63
    N_AGREEMENTS = 9  # how long a match agrees with the guess, if one does


cdef struct Successor:
    uint32_t token  # what came after some context
    uint32_t run    # and about how many times in a row


@cython.final
cdef class MixTokenModel:
    """The `mix` predictor: the contexts of a stream of token ids."""
    cdef SymbolModel symbols
    cdef Effort effort
    cdef uint32_t gate_odds
    cdef MatchModel match
    cdef Buffer match_memory
    cdef Buffer successors  # by token: the token that last came after it
    cdef Buffer pair_memory
    cdef Successor* pairs   # by hash of two tokens
    cdef int pair_shift
    cdef uint32_t last     # in contexts, the escape stands for every token that occurs once
    cdef uint32_t pair     # the hash of the last two tokens
    cdef uint32_t classes  # of the latest tokens, newest in the low bits
    cdef Gate gates[LONGEST_RUN + 1][N_AGREEMENTS]

    cdef int start(self, const uint32_t* ids, size_t count) except -1 nogil
    # Code ids[position], having coded those before it, and write it there.
    cdef int code(self, uint32_t* ids, uint32_t position) except -1 nogil
    # The first and last steps of `code`, for looking at predictions without learning.
    cdef void set_contexts(self, const uint32_t* ids) noexcept nogil
    cdef void move_past(self, uint32_t token) noexcept nogil
