cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap

cdef enum:
    N_ORDERS = 5
    N_FOLLOWERS = 4


cdef struct Follower:
    uint32_t token
    float count
    float expected  # the count that the transformer's probabilities add up to


cdef struct FollowerList:
    # The latest tokens that followed one context, the newest first.
    Follower[N_FOLLOWERS] items
    uint32_t size
    uint32_t n_visits
    uint32_t place  # in the history, of the newest


@cython.final
cdef class FollowerTables:
    cdef size_t n_lanes
    cdef Buffer history  # the tokens in the order of coding: by step, and then by lane
    cdef size_t n_tokens
    cdef IntMap index
    cdef Buffer lists
    cdef FollowerList[N_ORDERS] unkept  # for new contexts, once there are too many
    # For the next token
    cdef FollowerList* current[N_ORDERS]
    cdef uint32_t match_place   # of what followed the longest context; 0 if there is none
    cdef size_t match_length

    cdef int look_up(self) except -1 nogil
    # The transformer gave each token the probability weights[token] * scale.
    cdef int update(self, uint32_t token, const float* weights, float scale) except -1 nogil
    cdef inline uint32_t token_at(self, size_t place) noexcept nogil:
        return (<uint32_t*>self.history.data)[place]
    cdef size_t agreement(self, size_t place) noexcept nogil
