"""A prefix code for bytes, fixed before the text begins, in which similar bytes share a path."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

cdef bytes ALIKE = (
    b"0123456789-/:.,;\t|\r\n \"'()[]{}<>=_aeiouyhrlnmwstdcgkpbfvzxjqAEIOUYHRLNMWSTDCGKPBFVZXJQ"
)
cdef bytes ORDER = ALIKE + bytes(range(256)).translate(None, ALIKE)
cdef const uint8_t* order = ORDER


cdef struct ByteTreeBuilder:
    ByteTree* tree
    uint32_t before[257]  # the weight of the bytes that come earlier in `order`
    uint16_t n_nodes


cdef uint16_t grow(
    ByteTreeBuilder* builder, int first, int end, uint64_t path, int depth
) noexcept nogil:
    """Split a range of `order` where its weight is most nearly halved. Returns its link.

    Two levels at least halve a weight, so no path has more than 50 decisions.
    """
    if end - first == 1:
        builder.tree.paths[order[first]] = path
        return LEAF + order[first]
    cdef const uint32_t* before = builder.before
    cdef uint16_t node = builder.n_nodes
    cdef int cut = first + 1
    builder.n_nodes += 1
    while cut + 1 < end and before[cut] + before[cut + 1] < before[first] + before[end]:
        cut += 1
    builder.tree.links[node][0] = grow(builder, first, cut, path, depth + 1)
    builder.tree.links[node][1] = grow(builder, cut, end, path | 1ULL << (63 - depth), depth + 1)
    return node


cdef void grow_byte_tree(ByteTree* tree, const uint16_t* weights) noexcept nogil:
    cdef ByteTreeBuilder builder
    cdef int i
    builder.tree, builder.n_nodes, builder.before[0] = tree, 0, 0
    for i in range(256):
        builder.before[i + 1] = builder.before[i] + weights[order[i]] + 1
    grow(&builder, 0, 256, 0, 0)
