# Choices among weighted options, for encoder and decoder alike: each function takes the
# answer (which a decoder ignores) and returns it.
#
# Choices narrow one interval of [0, TOTAL), which goes to the range coder as a single step once
# it is too small to divide finely. The range coder wastes a little on every step, so likely
# choices that share one cost almost nothing.

from libc.stdint cimport int32_t

from .range_coder cimport (
    TOTAL, DecoderState, EncoderState, decode_step, encode_step, peek_quantile
)

cdef enum:
    LANES = 16
    LANE_BITS = 4
    LEAST_SIZE = 1 << 17


cdef struct Choices:
    EncoderState* encoder  # exactly one of these is set
    DecoderState* decoder
    int32_t start
    int32_t size
    int32_t target  # when decoding, the stream's quantile less `start`


cdef inline void begin_step(Choices* choices) noexcept nogil:
    choices.start, choices.size = 0, TOTAL
    choices.target = peek_quantile(choices.decoder) if choices.decoder else 0


cdef inline void end_step(Choices* choices) noexcept nogil:
    if choices.decoder:
        decode_step(choices.decoder, choices.start, choices.size)
    else:
        encode_step(choices.encoder, choices.start, choices.size)
    begin_step(choices)


cdef inline void narrow(Choices* choices, int32_t low, int32_t high) noexcept nogil:
    choices.start += low
    choices.target -= low
    choices.size = high - low
    if choices.size < LEAST_SIZE:
        end_step(choices)


cdef inline bint choose_bit(Choices* choices, double p_one, bint bit) noexcept nogil:
    if not 0 < p_one < 1:
        p_one = 1 if p_one >= 1 else 0
    cdef int32_t split = 1 + <int32_t>(p_one * (choices.size - 2))
    if choices.decoder:
        bit = choices.target < split
    if bit:
        narrow(choices, 0, split)
    else:
        narrow(choices, split, choices.size)
    return bit


cdef inline int choose_lane(Choices* choices, const double* sums, int lane) noexcept nogil:
    """One of LANES options, from the running sums of their weights.

    Lane j ends at floor(sums[j] * scale) + j + 1, so none is ever empty.
    """
    cdef double total = sums[LANES - 1]
    cdef double scale = (choices.size - LANES) / total if total > 1e-290 else 0
    cdef int j
    if choices.decoder:
        lane = 0
        for j in range(LANES - 1):
            lane += <int32_t>(sums[j] * scale) + j < choices.target
    narrow(
        choices,
        <int32_t>(sums[lane - 1] * scale) + lane if lane else 0,
        <int32_t>(sums[lane] * scale) + lane + 1 if lane < LANES - 1 else choices.size)
    return lane
