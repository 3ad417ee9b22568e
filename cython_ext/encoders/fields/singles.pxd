# Finds 32-bit floats that were printed with more digits than they hold: 54.369999, or
# 54.369998931884766.

from libc.math cimport fabs, rint
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ...codecs.fields.formats cimport (
    MOST_DECIMALS,
    SHORT_SINGLE,
    SINGLE,
    count_digits,
    power_of_ten,
    rank_of_single,
    single_at,
)
from ...codecs.fields.values cimport magnitude_of
from .catalogue cimport Candidate, start_candidate
from .parsed_numbers cimport ParsedNumber

cdef enum:
    LEAST_DIGITS = 7
    TELLING_DIGITS = 12  # with fewer, any number is near a single
    MOST_SHORT = 6       # decimals of a numeral that was rounded to a single


cdef struct Singles:
    # Those among a pool's items.
    uint32_t count, n_decimals, most_digits, most_decimals
    uint32_t n_longest                 # with the most digits that a double needs
    uint32_t n_short[MOST_SHORT + 1]   # that a numeral with so many decimals rounds to


cdef inline double amount_read(const ParsedNumber* parsed) noexcept nogil:
    return <double>parsed.ticks / <double>power_of_ten(parsed.decimals)


cdef inline void count_single(Singles* singles, const ParsedNumber* parsed) noexcept nogil:
    cdef uint64_t ticks = magnitude_of(parsed.ticks)
    if ticks < power_of_ten(LEAST_DIGITS - 1) or parsed.decimals < 3 or parsed.exponent:
        return
    cdef double amount = fabs(amount_read(parsed)), scale
    cdef int64_t rank = rank_of_single(amount)
    if fabs(single_at(rank) - amount) > amount * (0.5 / ticks + 1e-15):
        return
    cdef uint32_t n_digits = count_digits(ticks), fewest = MOST_DECIMALS, decimals
    for decimals in reversed(range(MOST_SHORT + 1)):
        scale = power_of_ten(decimals)
        if amount * scale < 1 << 22 and rank_of_single(rint(amount * scale) / scale) == rank:
            fewest = decimals
    if n_digits < TELLING_DIGITS and (
        fewest + 2 > parsed.decimals or ticks % power_of_ten(parsed.decimals - fewest) == 0
    ):
        return
    singles.count += 1
    singles.n_decimals += parsed.decimals
    singles.most_digits = max(singles.most_digits, n_digits)
    singles.most_decimals = max(singles.most_decimals, parsed.decimals)
    singles.n_longest += n_digits == 17
    for decimals in range(fewest, MOST_SHORT + 1):
        singles.n_short[decimals] += amount * power_of_ten(decimals) < 1 << 22


cdef inline int64_t propose_single(
    const Singles* singles, const ParsedNumber* parsed, bint may_be_short, Candidate* candidate
) noexcept nogil:
    """Return the number. It is left to the caller to see whether the candidate prints it."""
    cdef uint32_t decimals = 1
    while decimals <= MOST_SHORT and 5 * singles.n_short[decimals] < 4 * singles.count:
        decimals += 1
    start_candidate(candidate, SINGLE, parsed.pattern, parsed.size)
    if singles.most_digits < 16 or 5 * singles.n_longest > 4 * singles.count:
        candidate.format.width = singles.most_digits
    candidate.format.most_decimals = MOST_DECIMALS
    # They may be cut at a decimal, and not at a digit.
    if singles.most_digits < TELLING_DIGITS or candidate.format.width and (
        2 * singles.n_decimals > singles.count * (2 * singles.most_decimals - 1)
    ):
        candidate.format.most_decimals = max(singles.most_decimals, decimals)
    if may_be_short and decimals <= MOST_SHORT and fabs(amount_read(parsed)) < 1e9:
        candidate.format.kind, candidate.format.decimals = SHORT_SINGLE, decimals
        return <int64_t>rint(amount_read(parsed) * power_of_ten(decimals))
    candidate.format.decimals = max(singles.n_decimals // singles.count, 10U) - 9
    return rank_of_single(amount_read(parsed))
