"""Copies and grows the code tree of a prior, in the same way in the encoder and the decoder."""

cimport cython
from libc.stdint cimport int8_t, uint32_t, uint64_t
from libc.string cimport memmove, memset

from ..runtime.buffer cimport Buffer
from .fixed_tree cimport DEEPEST, LEAF, FixedTree
from .hashing cimport CACHE_LINE

cdef enum:
    LAST_DEPTH = 64


cdef inline uint32_t fresh_link(uint32_t link) noexcept nogil:
    return link if link >= LEAF else UNCOPIED + link


cdef uint32_t quiet_leaf(AdaptedTree tree, uint32_t* hand) noexcept nogil:
    """Turn the ring to a leaf that has not been used of late, so that busy ones stay shallow."""
    cdef OovLeaf* leaf
    while True:
        hand[0] = tree.leaf_of(hand[0]).next
        leaf = tree.leaf_of(hand[0])
        if not leaf.busy and leaf.depth < LAST_DEPTH:
            return hand[0]
        leaf.busy = False


@cython.final
cdef class AdaptedTree:
    def __cinit__(self, FixedTree fixed not None, uint32_t capacity):
        cdef uint32_t root = UNCOPIED
        self.fixed, self.n_fixed, self.n_symbols = fixed, fixed.n_symbols, fixed.n_symbols
        self.node_memory, self.vector_memory = Buffer(), Buffer()
        self.width = fixed.n_features // LANES
        self.leaves, self.hands = Buffer(), Buffer()
        self.grow(max(capacity, 2U * DEEPEST))
        self.copy(&root)

    cdef int grow(self, uint32_t more) except -1 nogil:
        cdef size_t skipped = <char*>self.vectors - self.vector_memory.data
        cdef size_t each = self.width * sizeof(NodeVector), size = self.n_nodes * each
        self.node_memory.size, self.vector_memory.size = (
            self.capacity * sizeof(AdaptedNode), self.capacity * each
        )
        self.node_memory.reserve(more, sizeof(AdaptedNode))
        self.vector_memory.reserve(more, each)
        self.capacity += more
        cdef char* start = self.vector_memory.data
        self.nodes = <AdaptedNode*>self.node_memory.data
        self.vectors = <NodeVector*>memmove(
            start + (-<size_t>start & (CACHE_LINE - 1)), start + skipped, size
        )
        return 0

    cdef uint32_t copy(self, uint32_t* link) noexcept nogil:
        cdef size_t source = link[0] - UNCOPIED, part, i
        cdef const uint32_t* links = &self.fixed.links[2 * source]
        cdef AdaptedNode* node = self.nodes + self.n_nodes
        cdef NodeVector vector
        cdef const int8_t* stored
        node.links[0], node.links[1] = fresh_link(links[0]), fresh_link(links[1])
        node.bias = self.fixed.biases[source] * 32
        node.error_sum = node.history = node.drift = 0
        memset(&vector, 0, sizeof(NodeVector))
        for part in range(self.width):
            if source * self.fixed.n_features < <size_t>self.fixed.vectors.shape[0]:
                stored = &self.fixed.vectors[source * self.fixed.n_features + part * LANES]
                for i in range(LANES):
                    vector.lanes[i] = stored[i] * 128
            self.vectors[self.n_nodes * self.width + part] = vector
        link[0] = self.n_nodes
        self.n_nodes += 1
        return link[0]

    cdef int add(self, uint32_t escape) except -1 nogil:
        cdef uint32_t symbol = self.n_symbols
        cdef OovLeaf* leaf = <OovLeaf*>self.leaves.extend(1, sizeof(OovLeaf))
        self.hands.hold(escape + 1, sizeof(uint32_t))
        self.make_room()
        cdef uint32_t* hand = <uint32_t*>self.hands.data + escape
        cdef uint32_t old = quiet_leaf(self, hand) if hand[0] else escape, depth = 1
        cdef uint64_t path = self.path_of(old)
        cdef uint32_t* link = &self.nodes[0].links[path >> 63]
        while link[0] < LEAF:
            link, depth = &self.nodes[link[0]].links[path << depth >> 63], depth + 1

        cdef AdaptedNode* node = <AdaptedNode*>memset(
            self.nodes + self.n_nodes, 0, sizeof(AdaptedNode)
        )
        memset(self.vectors + self.n_nodes * self.width, 0, self.width * sizeof(NodeVector))
        node.links[0], node.links[1], link[0] = LEAF + old, LEAF + symbol, self.n_nodes
        self.n_nodes += 1
        leaf[0] = OovLeaf(path | 1ULL << (63 - depth), symbol, depth + 1, False)
        if old != escape:
            leaf.next = self.leaf_of(old).next
            self.leaf_of(old).next, self.leaf_of(old).depth = symbol, leaf.depth
        hand[0], self.n_symbols = symbol, symbol + 1
        return symbol
