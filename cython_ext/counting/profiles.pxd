# A profile, as the core passes it around, and the knots on which it can be coarsened.

from libc.stdint cimport uint64_t

from ..runtime.portable_math cimport floor_log2


cdef struct CountClass:
    uint64_t count
    double size  # how many symbols have this count; fractional once coarsened


cdef struct CountProfile:
    const CountClass* classes  # ascending, with positive counts and sizes
    size_t n_classes
    double tokens
    double distinct
    double unseen


# Knots are the counts with at most `bits` significant bits after the first: all of the small
# ones, then 2^bits in each octave. With 2 bits they are 0, 1, ..., 8, 10, 12, 14, 16, 20, ...

cdef inline size_t knot_below(uint64_t count, int bits) noexcept nogil:
    """The number of the last knot that is at most `count`."""
    cdef int shift = max(floor_log2(count | 1) - bits, 0)
    return (<size_t>shift << bits) + (count >> shift)


cdef inline uint64_t knot_count(size_t knot, int bits) noexcept nogil:
    cdef int shift = max(<int>(knot >> bits) - 1, 0)
    return <uint64_t>(knot - (<size_t>shift << bits)) << shift


cdef inline double share_above(uint64_t count, int bits) noexcept nogil:
    """How far `count` lies from the knot below it towards the next, from 0 to 1."""
    cdef uint64_t spacing = <uint64_t>1 << max(floor_log2(count | 1) - bits, 0)
    return <double><long long>(count & (spacing - 1)) / <double><long long>spacing
