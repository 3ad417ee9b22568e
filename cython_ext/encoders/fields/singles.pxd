# Finds 32-bit floats that were printed as doubles, such as 54.369998931884766.

from libc.math cimport fabs, rint
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ...codecs.fields.formats cimport SHORT_SINGLE, SINGLE, power_of_ten, rank_of_single, single_at
from ...codecs.fields.values cimport magnitude_of
from .catalogue cimport Draft, start_draft
from .readings cimport Reading

cdef enum:
    MOST_SHORT = 6  # decimals of a numeral that was rounded to a single


cdef struct Singles:
    # Those among a pool's items.
    uint32_t count, n_decimals, most_digits
    uint32_t n_longest                 # with the most digits that a double needs
    uint32_t n_short[MOST_SHORT + 1]   # that a numeral with so many decimals rounds to


cdef inline double amount_read(const Reading* reading) noexcept nogil:
    return <double>reading.ticks / <double>power_of_ten(reading.decimals)


cdef inline void count_single(Singles* singles, const Reading* reading) noexcept nogil:
    cdef uint64_t ticks = magnitude_of(reading.ticks)
    cdef uint32_t n_digits = 12, decimals
    if ticks < power_of_ten(n_digits - 1) or reading.decimals < 4:
        return
    cdef double amount = fabs(amount_read(reading)), scale
    cdef int64_t rank = rank_of_single(amount)
    if fabs(single_at(rank) - amount) > amount * (0.5 / ticks + 1e-15):
        return
    while ticks >= power_of_ten(n_digits):
        n_digits += 1
    singles.count += 1
    singles.n_decimals += reading.decimals
    singles.most_digits = max(singles.most_digits, n_digits)
    singles.n_longest += n_digits == 17
    for decimals in range(MOST_SHORT + 1):
        scale = power_of_ten(decimals)
        singles.n_short[decimals] += (
            amount * scale < 1 << 22 and rank_of_single(rint(amount * scale) / scale) == rank
        )


cdef inline int64_t draft_single(
    const Singles* singles, const Reading* reading, bint may_be_short, Draft* draft
) noexcept nogil:
    """Return the number. It is left to the caller to see whether the draft prints it."""
    cdef uint32_t decimals = 1
    while decimals <= MOST_SHORT and 5 * singles.n_short[decimals] < 4 * singles.count:
        decimals += 1
    start_draft(draft, SINGLE, reading.pattern, reading.size)
    if singles.most_digits < 16 or 5 * singles.n_longest > 4 * singles.count:
        draft.format.width = singles.most_digits
    if may_be_short and decimals <= MOST_SHORT and fabs(amount_read(reading)) < 1e9:
        draft.format.kind, draft.format.decimals = SHORT_SINGLE, decimals
        return <int64_t>rint(amount_read(reading) * power_of_ten(decimals))
    draft.format.decimals = max(singles.n_decimals // singles.count, 10U) - 9
    return rank_of_single(amount_read(reading))
