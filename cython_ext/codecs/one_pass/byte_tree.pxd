from libc.stdint cimport uint16_t, uint32_t, uint64_t

cdef enum:
    LEAF = 256  # a link is a node's index, or LEAF + a byte. The root is node 0


cdef struct ByteTree:
    uint16_t links[LEAF][2]
    uint64_t paths[256]  # the decisions that lead to each byte, from the top bit down


# Any weights give a whole tree, with the heavier bytes nearer its root.
cdef void grow_byte_tree(ByteTree* tree, const uint16_t* weights) noexcept nogil
