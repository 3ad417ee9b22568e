# Decisions whose logit is a sum of terms, each of which learns more slowly the more it is used.
# Changing a constant here changes the format.
#
# A term is Q22 nats, with the number of its uses in its low byte. All zeros is the starting state.
# It is unsigned so that an overflow is defined.

from libc.stdint cimport int32_t, uint32_t

from ...mixing.bit_coder cimport DECODING, BitCoder, code_with_error
from ...mixing.logits cimport p0_table, step_of

cdef enum:
    MOST_TERMS = 6
    MOST_USES = 255
    TELLING_ERROR = 1 << 12  # Q15. A use with less is not counted, so sure terms stay quick


cdef struct TermSchedule:
    const int32_t* p0
    int32_t rates[MOST_USES + 1]  # Q14, by the number of uses


cdef inline void start_schedule(
    TermSchedule* schedule, int32_t scale, int32_t delay, int32_t least
) noexcept nogil:
    cdef int32_t uses
    schedule.p0 = p0_table()
    for uses in range(MOST_USES):
        schedule.rates[uses] = least + scale // (uses + delay)
    schedule.rates[MOST_USES] = least


cdef inline uint32_t code_by_terms(
    BitCoder coder, const TermSchedule* schedule, uint32_t** rows, int n_rows, size_t node,
    uint32_t bit,
) noexcept nogil:
    """Code a bit under the term at `node` of each row."""
    cdef uint32_t[MOST_TERMS] terms
    cdef uint32_t total = 0, uses
    cdef int i
    for i in range(n_rows):
        terms[i] = rows[i][node]
        total += terms[i]
    cdef int32_t p0 = schedule.p0[step_of(<int32_t>total >> 6)]
    cdef int32_t error = code_with_error(coder, coder.direction == DECODING, p0, &bit) >> 9
    cdef bint is_telling = <uint32_t>(error + TELLING_ERROR) > 2 * TELLING_ERROR
    for i in range(n_rows):
        uses = terms[i] & MOST_USES
        rows[i][node] = terms[i] + ((uses < MOST_USES) & is_telling) + (
            <uint32_t>((error * schedule.rates[uses] + (1 << 14)) >> 15) << 8
        )
    return bit
