# Finds long decimals that are quotients of short integers, such as 0.645161290322581 for 20 / 31.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from ...codecs.fields.formats cimport (
    MOST_DECIMALS,
    QUOTIENT,
    Quotient,
    count_digits,
    simplest_quotient,
)
from ...codecs.fields.values cimport magnitude_of
from .catalogue cimport Sketch, start_sketch
from .readings cimport Reading, round_to

cdef enum:
    LEAST_DIGITS = 11
    SURE_DIGITS = 15  # those after them may be a double's own
    LEAST_SAVED = 3   # digits. Any number is one digit or so from some quotient


cdef inline uint32_t decimals_needed(const Reading* reading) noexcept nogil:
    """The few that single out its quotient, or 0 if it is not one."""
    cdef uint32_t n_digits = count_digits(magnitude_of(reading.ticks))
    cdef int sure = reading.decimals + min(SURE_DIGITS - <int>n_digits, 0)
    if n_digits < LEAST_DIGITS or sure <= LEAST_SAVED:
        return 0
    cdef uint64_t over = simplest_quotient(magnitude_of(round_to(reading, sure)), sure).over
    if over == 1 or over >> 31:
        return 0
    # Quotients with no larger divisors are over 1 / over^2 away, and often ten times as far.
    cdef int decimals = count_digits(over * over)
    if decimals > sure - LEAST_SAVED + 1:
        return 0
    cdef Quotient rough = simplest_quotient(
        magnitude_of(round_to(reading, decimals - 1)), decimals - 1
    )
    return decimals - (decimals > 1 and rough.over == over)


cdef inline bint sketch_quotient(
    const Reading* reading, uint32_t n_digits, Sketch* sketch, int64_t* number
) noexcept nogil:
    """`n_digits` is the most in the pool. It is left to the caller to see whether it prints."""
    cdef uint32_t decimals = decimals_needed(reading)
    start_sketch(sketch, QUOTIENT, reading.pattern, reading.size)
    sketch.format.decimals, sketch.format.width = decimals, n_digits * (n_digits <= SURE_DIGITS)
    sketch.format.most_decimals, sketch.format.exponent = MOST_DECIMALS, reading.exponent
    number[0] = round_to(reading, decimals)
    return decimals > 0
