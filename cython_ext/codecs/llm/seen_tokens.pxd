cimport cython
from libc.stdint cimport uint32_t

from ...runtime.buffer cimport Buffer
from .forecast cimport TokenForecast


@cython.final
cdef class SeenTokens:
    cdef size_t size
    cdef size_t n_coded
    cdef uint32_t* numbers  # by token: its index below, plus one; 0 if it has not occurred

    # By index
    cdef uint32_t* tokens
    cdef uint32_t* places   # in the history, of the latest occurrence
    cdef float* counts
    cdef float* expected    # the count that the transformer's probabilities have added up to since
    cdef float* squares     # of the errors that the vector has learnt from
    cdef Buffer vectors
    cdef float* weights     # the next token's probability, corrected by the counts

    cdef double mass        # their probability before that correction
    cdef size_t width
    cdef float* state       # the transformer's hidden state less its mean, at length 1
    cdef float* mean_state
    cdef Buffer memory

    # Take in the forecast of the next token, and fill `weights`, `mass` and `state`.
    cdef void weigh(self, const TokenForecast* forecast) noexcept nogil
    # How far a seen token has been underrated in states like the present one.
    cdef float affinity(self, uint32_t token) noexcept nogil
    cdef int count(self, uint32_t token) except -1 nogil
    cdef void update_vector(self, uint32_t token, float error) noexcept nogil
