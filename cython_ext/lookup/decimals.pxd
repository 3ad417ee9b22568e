from libc.math cimport fabs
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdio cimport snprintf

cdef enum:
    LONGEST_DECIMAL = 32


cdef inline char* put_decimal(char* out, double value, int places) noexcept nogil:
    """Write `value` with up to 9 `places` after the point, ten times as fast as printf.

    Returns the end.
    """
    cdef double scaled = fabs(value)
    cdef uint64_t unit = 1, power = 10
    cdef int size = 1
    for _ in range(places):
        scaled *= 10
        unit *= 10
    if not scaled < 1e18:
        return out + snprintf(out, LONGEST_DECIMAL, "%.*e", places, value)
    cdef uint64_t rest = <uint64_t><int64_t>(scaled + 0.5)
    if value < 0 and rest:
        out[0] = c"-"
        out += 1
    power *= unit
    while rest >= power:
        size, power = size + 1, power * 10
    if places:
        rest = put_digits(out + size + 1, places, rest)
        out[size] = c"."
    put_digits(out, size, rest)
    return out + size + (places and places + 1)


cdef inline uint64_t put_digits(char* out, int size, uint64_t number) noexcept nogil:
    """Write the last `size` digits, two for each long division, and return the others."""
    cdef uint32_t pair
    while size >= 2:
        size, pair, number = size - 2, number % 100, number // 100
        out[size], out[size + 1] = c"0" + pair // 10, c"0" + pair % 10
    if size:
        out[0], number = c"0" + number % 10, number // 10
    return number
