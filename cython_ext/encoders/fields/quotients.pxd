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
from .catalogue cimport Candidate, start_candidate
from .parsed_numbers cimport ParsedNumber, round_to

cdef enum:
    LEAST_DIGITS = 11
    SURE_DIGITS = 15  # those after them may be a double's own
    LEAST_SAVED = 3   # digits. Any number is one digit or so from some quotient


cdef inline uint32_t decimals_needed(const ParsedNumber* parsed) noexcept nogil:
    """The few that single out its quotient, or 0 if it is not one."""
    cdef uint32_t n_digits = count_digits(magnitude_of(parsed.ticks))
    cdef int sure = parsed.decimals + min(SURE_DIGITS - <int>n_digits, 0)
    if n_digits < LEAST_DIGITS or sure <= LEAST_SAVED:
        return 0
    cdef uint64_t over = simplest_quotient(magnitude_of(round_to(parsed, sure)), sure).over
    if over == 1 or over >> 31:
        return 0
    # Quotients with no larger divisors are over 1 / over^2 away, and often ten times as far.
    cdef int decimals = count_digits(over * over)
    if decimals > sure - LEAST_SAVED + 1:
        return 0
    cdef Quotient rough = simplest_quotient(
        magnitude_of(round_to(parsed, decimals - 1)), decimals - 1
    )
    return decimals - (decimals > 1 and rough.over == over)


cdef inline bint propose_quotient(
    const ParsedNumber* parsed, uint32_t n_digits, Candidate* candidate, int64_t* number
) noexcept nogil:
    """`n_digits` is the most in the pool. It is left to the caller to see whether it prints."""
    cdef uint32_t decimals = decimals_needed(parsed)
    start_candidate(candidate, QUOTIENT, parsed.pattern, parsed.size)
    candidate.format.decimals, candidate.format.width = decimals, n_digits * (
        n_digits <= SURE_DIGITS
    )
    candidate.format.most_decimals, candidate.format.exponent = MOST_DECIMALS, parsed.exponent
    number[0] = round_to(parsed, decimals)
    return decimals > 0
