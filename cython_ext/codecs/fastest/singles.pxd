# Finds the digits of a float of 32 bits, in whole numbers only.

from libc.stdint cimport uint32_t, uint64_t

cdef enum:
    # A single is a mantissa, and above it how much less than MOST_SHIFT that is shifted right.
    MANTISSA_BITS = 23
    MOST_SHIFT = 40
    SPARE_BITS = 30  # from the last bit of a single down to half of the last bit of a double


cdef struct SingleDigits:
    uint64_t whole
    uint64_t fraction
    uint32_t decimals


cdef inline SingleDigits spell_single(uint64_t magnitude, uint32_t least_decimals) noexcept nogil:
    """With the fewest decimals that tell it from all other doubles, as Python prints it."""
    cdef uint32_t shift = MOST_SHIFT - min(magnitude >> MANTISSA_BITS, <uint64_t>MOST_SHIFT)
    cdef uint64_t mantissa = magnitude % (1 << MANTISSA_BITS) | (magnitude > 0) << MANTISSA_BITS
    cdef uint64_t one = 1ULL << shift, rest = mantissa & one - 1, fives = 1, fraction = 0
    cdef uint32_t decimals = 0
    while decimals < least_decimals or min(rest, one - rest) > fives >> SPARE_BITS - decimals:
        fraction = 10 * fraction + (10 * rest >> shift)
        rest, fives, decimals = 10 * rest & one - 1, 5 * fives, decimals + 1
    return SingleDigits(mantissa >> shift, fraction + (2 * rest + fraction % 2 > one), decimals)
