# exp and log from IEEE + - * / alone, in a fixed order. Unlike libm's, they give the same
# bits on every machine, which a decoder needs. Each is good to a few units in the last place.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy


cdef inline double from_bits(uint64_t bits) noexcept nogil:
    cdef double value = 0
    memcpy(&value, &bits, sizeof(double))
    return value


cdef inline uint64_t to_bits(double value) noexcept nogil:
    cdef uint64_t bits = 0
    memcpy(&bits, &value, sizeof(double))
    return bits


cdef inline int floor_log2(uint64_t value) noexcept nogil:
    """For 1 <= value <= 2^53."""
    return <int>(to_bits(<double><int64_t>value) >> 52) - 1023


cdef inline double small_expm1(double x) noexcept nogil:
    """Taylor's series, for |x| <= 0.35."""
    cdef double x2 = x * x, x4 = x2 * x2
    cdef double low = (0.5 + x * (1 / 6.0)) + x2 * (1 / 24.0 + x * (1 / 120.0))
    cdef double middle = (1 / 720.0 + x * (1 / 5040.0)) + x2 * (1 / 40320.0 + x * (1 / 362880.0))
    cdef double high = ((1 / 3628800.0 + x * (1 / 39916800.0))
                        + x2 * (1 / 479001600.0 + x * (1 / 6227020800.0)))
    return x + x2 * (low + x4 * (middle + x4 * high))


cdef inline double exp(double x) noexcept nogil:
    """Saturates beyond |x| = 700, so the result is always positive and finite."""
    x = x if x > -700.0 else -700.0
    x = x if x < 700.0 else 700.0
    # Adding 1.5 * 2^52 rounds to an integer, and leaves it in the low bits.
    cdef double shifted = x * 1.4426950408889634 + 6755399441055744.0
    cdef double twos = shifted - 6755399441055744.0
    cdef double rest = (x - twos * 0.6931471803691238) - twos * 1.9082149292705877e-10
    return (1.0 + small_expm1(rest)) * from_bits((to_bits(shifted) + 1023) << 52)


cdef inline double expm1(double x) noexcept nogil:
    return small_expm1(x) if -0.35 < x < 0.35 else exp(x) - 1.0


cdef inline double log(double x) noexcept nogil:
    """For positive, normal x."""
    # x = 2^twos * mantissa, with the mantissa within a factor of sqrt(2) of 1.
    cdef int64_t twos = <int64_t>(to_bits(x * 1.4142135623730951) >> 52) - 1023
    cdef double mantissa = from_bits(to_bits(x) - (<uint64_t>twos << 52))
    cdef double s = (mantissa - 1.0) / (mantissa + 1.0), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4
    cdef double low = (2 / 3.0 + s2 * (2 / 5.0)) + s4 * (2 / 7.0 + s2 * (2 / 9.0))
    cdef double middle = (2 / 11.0 + s2 * (2 / 13.0)) + s4 * (2 / 15.0 + s2 * (2 / 17.0))
    cdef double high = 2 / 19.0 + s2 * (2 / 21.0)
    return twos * 0.6931471805599453 + s * (2.0 + s2 * (low + s8 * (middle + s8 * high)))


cdef inline double log2(double x) noexcept nogil:
    return log(x) * 1.4426950408889634


cdef inline double log1p(double x) noexcept nogil:
    cdef double rounded = 1.0 + x
    return x if rounded == 1.0 else log(rounded) * (x / (rounded - 1.0))
