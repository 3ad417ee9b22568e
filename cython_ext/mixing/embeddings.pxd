# A small network that learns as it goes. Each context has a vector, their sum is clipped, and
# each node of the tree reads its logit from that. So alike contexts come to share what they see.

cimport cython
from libc.stdint cimport uint32_t

from ..runtime.buffer cimport Buffer

cdef enum:
    WIDTH = 24
    N_EMBEDDED = 8  # contexts, at most


cdef struct Embedding:
    float lanes[WIDTH]
    float rate  # 0 until it is first used
    float bias  # of a node


@cython.final
cdef class Embeddings:
    cdef Buffer context_memory
    cdef Buffer node_memory
    cdef Embedding* by_context
    cdef int shift
    cdef int n_chosen
    cdef Embedding* chosen[N_EMBEDDED]
    cdef float hidden[WIDTH]
    cdef float gradient[WIDTH]  # the gradient so far, for `hidden`
    cdef Embedding* node

    cdef int start(self, int n_contexts, int bits) except -1 nogil
    cdef int begin_symbol(self, const uint32_t* contexts, size_t n_nodes) except -1 nogil
    cdef float predict(self, uint32_t node) noexcept nogil
    # `error` is the bit less its probability.
    cdef void learn(self, float error) noexcept nogil
    cdef void end_symbol(self) noexcept nogil
