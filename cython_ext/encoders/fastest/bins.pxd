from libc.stdint cimport uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport highest_bit
from ...codecs.fastest.side cimport Alphabet

cdef enum:
    LOG_BITS = 11

cdef double LOG2S[(1 << LOG_BITS) + 1]


cdef struct Binning:
    # Bins that suit some values. They are unions of buckets, which grow as floats' steps do.
    Alphabet alphabet
    uint32_t* counts       # by bin
    uint32_t* offsets      # by bucket: what turns a value into its code
    uint32_t precision     # leading bits of a value, after the first, that name its bucket
    bint is_exact          # whether each value is its own bucket


# `n_tables` is how many tables each bin will take up a place in.
cdef int fit_bins(
    Arena arena, const uint32_t* values, uint32_t count, uint32_t n_tables, Binning* binning
) except -1 nogil
# Replace each value by its code: the number of its bin, above MOST_WIDTH bits for its place there.
# Both functions pass over the top bit of a value, which is kept.
cdef void code_values(const Binning* binning, uint32_t* values, uint32_t count) noexcept nogil


cdef inline double quick_log2(uint64_t value) noexcept nogil:
    """The same on every machine, and 0 for 0."""
    if value <= 1 << LOG_BITS:
        return LOG2S[value]
    cdef uint32_t shift = highest_bit(value) + 1 - LOG_BITS
    cdef const double* below = LOG2S + (value >> shift)
    cdef double rest = <double>(value & (1ULL << shift) - 1) / (1ULL << shift)
    return shift + below[0] + (below[1] - below[0]) * rest
