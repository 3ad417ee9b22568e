# One text's copy of a fixed tree. A node is copied when a walk first reaches it, so that a short
# text pays only for the nodes that it uses, and the busy ones lie together.
#
# The text's own words get leaves too. A new leaf splits an old one, which stays on the side of 0,
# so a path never changes: it just takes in one more of its trailing zeros.

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from .fixed_tree cimport DEEPEST, FixedTree


cdef extern from "mixing/node_vectors.h" nogil:
    enum:
        LANES

    ctypedef struct NodeVector:
        int16_t* lanes

    int32_t product(const NodeVector* vector, const int16_t* features)
    int32_t stored_product(const int8_t* vector, const int16_t* features)
    void update_vector(NodeVector* vector, const int16_t* features, int16_t step)


cdef enum:
    UNCOPIED = 1 << 29  # a link is a node's index, UNCOPIED + a fixed node's, or LEAF + a symbol


cdef struct AdaptedNode:
    uint32_t links[2]
    uint32_t bias      # Q16; unsigned, so that an overflow is defined
    uint16_t error_sum  # a sum of its errors so far, which slows its learning
    uint8_t history    # of the latest decisions here, in any context
    int8_t drift       # the mean of its latest errors, as a feature for the MLP


cdef struct OovLeaf:
    uint64_t path
    uint32_t next  # in the ring of its escape's leaves
    uint8_t depth
    uint8_t busy   # used since the ring last came round to it


@cython.final
cdef class AdaptedTree:
    cdef FixedTree fixed
    cdef uint32_t n_fixed  # symbols; own words come after them
    cdef uint32_t n_symbols
    cdef uint32_t n_nodes
    cdef AdaptedNode* nodes  # the root is node 0
    cdef NodeVector* vectors
    cdef size_t width  # vectors for each node
    cdef uint32_t capacity
    cdef Buffer node_memory, vector_memory
    cdef Buffer leaves  # OovLeaf by own word
    cdef Buffer hands   # uint32 by escape: the last symbol in its ring, or 0

    cdef int grow(self, uint32_t more) except -1 nogil
    # Copy the node at this UNCOPIED link, and return its index.
    cdef uint32_t copy(self, uint32_t* link) noexcept nogil
    # Give a leaf below `escape`, which has just been walked to, to a new symbol. Return it.
    cdef int add(self, uint32_t escape) except -1 nogil

    cdef inline int make_room(self) except -1 nogil:
        """For one more walk. It may move the nodes."""
        return 0 if self.n_nodes + DEEPEST < self.capacity else self.grow(self.capacity)

    cdef inline void expect(self, uint32_t link, size_t width) noexcept nogil:
        cdef size_t index = link * (link < UNCOPIED), i
        prefetch(self.nodes + index)
        for i in range(width):
            prefetch(self.vectors + index * width + i)

    cdef inline OovLeaf* leaf_of(self, uint32_t symbol) noexcept nogil:
        return <OovLeaf*>self.leaves.data + (symbol - self.n_fixed)

    cdef inline uint64_t path_of(self, uint32_t symbol) noexcept nogil:
        if symbol < self.n_fixed:
            return <uint64_t>(<uint32_t*>self.fixed.paths.data)[symbol] << 32
        return self.leaf_of(symbol).path
