from libc.stdint cimport uint8_t, uint32_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.records cimport PART_BITS

cdef enum:
    COST_SCALE = 8  # costs count eighths of a bit
    LONG_SEQUENCE = 1 << 17  # from which on the search gives up a little size for speed
    NO_NEAR_COPIES = 8  # the least caution at which near copies get no search of their own
    NO_COPIES = 40      # the least at which there is no search at all
    COPY_BIT = 31
    RECENT_BIT = 30
    STEP_MASK = (1 << RECENT_BIT) - 1


cdef struct CopyCosts:
    const uint8_t* costs  # of an element as a literal, by `cost_index`
    uint32_t mask
    uint32_t count
    int caution           # bits more that a repeat must be worth to be looked at


cdef struct Copy:
    uint32_t start
    uint32_t length
    uint32_t distance


cdef struct Parse:
    # A step is a literal, a recent literal with RECENT_BIT set, or the last element of a copy with
    # COPY_BIT set.
    uint32_t* steps
    uint32_t n_steps
    Copy* copies
    uint32_t n_copies
    uint32_t* ages  # of the recent literals. Even if there are none, one can be read
    uint32_t n_recent
    uint32_t first_rare  # the least value that may be recent
    uint32_t n_elements


# The steps take the place of the values.
cdef int find_copies(
    Arena arena, uint32_t* values, uint32_t count, CopyCosts costs, Parse* parse
) except -1 nogil


cdef inline uint32_t cost_index(uint32_t value, uint32_t mask) noexcept nogil:
    """The flags of a residual move down, to where the mask keeps them."""
    return (value ^ value >> PART_BITS << 8) & mask
