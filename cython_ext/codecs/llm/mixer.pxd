cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from ...transformer.forward cimport MOST_LANES
from .followers cimport N_FOLLOWERS, N_ORDERS, FollowerTables
from .forecast cimport N_LIKELIEST, TokenForecast
from .lines cimport LineHistory
from .scorer cimport N_FEATURES, N_HIDDEN, CandidateScorer
from .seen_tokens cimport SeenTokens
from .token_bytes cimport TokenBytes

cdef enum:
    # The first two choices stand for all tokens that are not candidates.
    OTHER_UNSEEN = 0
    OTHER_SEEN = 1
    FIRST_CANDIDATE = 2
    MOST_CHOICES = FIRST_CANDIDATE + N_LIKELIEST + N_ORDERS * N_FOLLOWERS


@cython.final
cdef class ForecastMixer:
    cdef size_t n_tokens
    cdef size_t n_lanes
    cdef size_t window
    cdef TokenBytes spellings
    cdef CandidateScorer scorer
    cdef FollowerTables followers
    cdef SeenTokens seen
    cdef LineHistory[MOST_LANES] lines
    cdef Buffer spare  # room for the weights of all tokens
    cdef Buffer choice_memory
    cdef uint8_t* choice_of  # by token: its place among the choices, or 0

    cdef size_t n_choices
    cdef uint32_t[MOST_CHOICES] tokens
    cdef float[MOST_CHOICES] priors  # the probabilities before mixing
    cdef float[MOST_CHOICES] mixed
    cdef float[MOST_CHOICES][N_FEATURES] features
    cdef float[MOST_CHOICES][N_HIDDEN] hidden

    # The lanes take turns.
    cdef long code(self, BitCoder coder, TokenForecast* forecast, uint32_t token) except -1 nogil
