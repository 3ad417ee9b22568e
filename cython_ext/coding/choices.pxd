# Choices among weighted options, for encoder and decoder alike: each function takes the
# answer (which a decoder ignores) and returns it.
#
# Choices narrow one interval of [0, TOTAL), which goes to the range coder as a single step once
# it is too small to divide finely. The range coder wastes a little on every step, so likely
# choices that share one cost almost nothing.

from libc.stdint cimport int32_t, int64_t, uint64_t

from ..runtime.portable_math cimport to_bits
from ..runtime.range_coder cimport (
    TOTAL, DecoderState, EncoderState, decode_step, encode_step, peek_quantile
)
from ..runtime.vectors cimport RAMP

cdef enum:
    LANES = 16
    LANE_BITS = 4
    LEAST_SIZE = 1 << 17
    FINE_UNITS = 1 << 10  # an option with fewer units than this is noticeably rounded up
    UNKNOWN = -1


cdef struct Choices:
    EncoderState* encoder  # exactly one of these is set
    DecoderState* decoder
    int32_t start
    int32_t size
    int32_t target  # when decoding, the stream's quantile less `start`


# Keep only `share` of an option that was rounded up, in at most 13 steps. A stream then costs
# what its model says, and not what the coder's precision would let it get away with.
cdef void trim(Choices* choices, double share) noexcept nogil
# One of equally likely options, or -1 if there are none.
cdef int64_t choose_uniform(Choices* choices, int64_t options, int64_t option) noexcept nogil


cdef inline void begin_step(Choices* choices) noexcept nogil:
    choices.start, choices.size = 0, TOTAL
    choices.target = peek_quantile(choices.decoder) if choices.decoder else 0


cdef inline void end_step(Choices* choices) noexcept nogil:
    if choices.decoder:
        decode_step(choices.decoder, choices.start, choices.size)
    else:
        encode_step(choices.encoder, choices.start, choices.size)
    begin_step(choices)


cdef inline void end_last_step(Choices* choices) noexcept nogil:
    if choices.size < TOTAL:
        # constriction's batches cannot hold a step that leaves a single unit.
        choices.size = min(choices.size, TOTAL - 2)
        end_step(choices)


cdef inline void narrow(Choices* choices, int32_t low, int32_t high) noexcept nogil:
    choices.start += low
    choices.target -= low
    choices.size = high - low
    if choices.size < LEAST_SIZE:
        end_step(choices)


cdef inline void take(Choices* choices, int32_t low, int32_t high, double units) noexcept nogil:
    """Narrow to an option whose exact size is `units`."""
    narrow(choices, low, high)
    if high - low < FINE_UNITS:
        trim(choices, units / (high - low))


cdef inline bint choose_bit(Choices* choices, double p_one, bint bit) noexcept nogil:
    if not 0 < p_one < 1:
        p_one = 1 if p_one >= 1 else 0
    cdef int32_t split = 1 + <int32_t>(p_one * (choices.size - 2))
    if choices.decoder:
        bit = choices.target < split
    if bit:
        take(choices, 0, split, p_one * choices.size)
    else:
        take(choices, split, choices.size, (1 - p_one) * choices.size)
    return bit


cdef inline int lanes_below(const double* sums, double point) noexcept nogil:
    # Doubles that are not negative sort as their bits do, and integers compare faster.
    cdef uint64_t bits = to_bits(point)
    cdef int lane = 4 * ((to_bits(sums[3]) < bits) + (to_bits(sums[7]) < bits)
                         + (to_bits(sums[11]) < bits))
    sums += lane
    return lane + ((to_bits(sums[0]) < bits) + (to_bits(sums[1]) < bits)
                   + (to_bits(sums[2]) < bits))


cdef inline int choose_lane(
    Choices* choices, const double* sums, int lane, double* point
) noexcept nogil:
    """One of LANES options, from the running sums of their weights.

    Each lane gets one unit more than its share, so none is ever empty. A decoder guesses the
    lane from `point`, roughly where its target falls among the sums, and leaves there the
    point within that lane, or UNKNOWN. Carrying it down a tree spares a wait on each level.
    """
    cdef double total = sums[LANES - 1], below
    cdef double scale = (choices.size - LANES) * (1 / total if total > 1e-290 else 0)
    cdef int32_t low, high
    if choices.decoder:
        if point[0] == UNKNOWN:
            point[0] = choices.target * (total / choices.size)
        lane = lanes_below(sums, point[0])
    while True:
        below = sums[(lane - 1) & (LANES - 1)] * RAMP[LANES - 1 + lane]
        low, high = <int32_t>(below * scale) + lane, <int32_t>(sums[lane] * scale) + lane + 1
        if not choices.decoder or low <= choices.target < high:
            break
        if choices.target < low:
            lane -= 1
        elif lane < LANES - 1:
            lane += 1
        else:
            choices.target = high - 1  # a damaged stream, in the unit that rounding left over
    point[0] -= below
    if high - low < LEAST_SIZE:
        point[0] = UNKNOWN
    take(choices, low, high, (sums[lane] - below) * scale)
    return lane


cdef inline int choose_once(Choices* choices, const double* sums, int lane) noexcept nogil:
    cdef double point = UNKNOWN
    return choose_lane(choices, sums, lane, &point)
