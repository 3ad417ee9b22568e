from libc.stdint cimport uint8_t, uint32_t

from ...codecs.fastest.arena cimport Arena

cdef enum:
    COST_SCALE = 8  # costs count eighths of a bit


cdef struct Copy:
    uint32_t start
    uint32_t length
    uint32_t distance


cdef struct CopyList:
    Copy* copies  # followed by an empty one at the sequence's end
    uint32_t count


cdef struct CopySearch:
    const uint8_t* costs  # of an element as a literal, by its value shifted right
    uint32_t shift
    uint32_t span         # elements in a hash: 2, 4, 6 or 12. With 0, there is no search
    bint recalls          # whether to try the latest occurrence of each element


# The SLACK after `values` must hold zeros.
cdef int find_copies(
    Arena arena, const uint32_t* values, uint32_t count, CopySearch search, CopyList* found
) except -1 nogil
