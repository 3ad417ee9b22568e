# Two ways to turn the histories at a decision into a probability. Changing a constant here
# changes the format.
#
# Both look up a learnt logit for each history, and learn by gradient descent on the cost of
# the decision. `weigh` multiplies the logits by learnt weights. `add` only sums them, in
# integers: it costs about 1% in size and takes half the time.
#
# Floats are only added and multiplied, in a fixed order, so every machine gets the same bits.
# Whatever their values, even infinite ones, the odds stay inside the table.

from libc.stdint cimport int32_t, uint32_t

from ..runtime.hints cimport unlikely
from ..runtime.range_coder cimport TOTAL
from ..runtime.vectors cimport Quad, quad, quad_add, quad_lane, quad_multiply, quad_sum, rounded
from .bit_coder cimport BitCoder, read_bit, write_bit
from .histories cimport N_HISTORIES, SLOT_LEVELS, HistoryTables

cdef enum:
    NODE_INPUT = 0   # the node's own history
    GUESS_INPUT = 1  # see guess_input
    FIRST_CONTEXT = 2
    N_TERMS = 4      # the inputs of `add`
    N_INPUTS = 8     # the most for `weigh`
    N_ODDS = 4096
    ODDS_PER_NAT = 160
    FRACTION_BITS = 8  # of the integer logits
    MATURE = 8         # a history above this has seen three bits or more


cdef struct Weights:
    Quad quads[2]


cdef struct Mixer:
    # For `weigh`. An input's weight is the sum of the node's and one from each set here.
    float logits[N_INPUTS][N_HISTORIES]
    Weights by_level[SLOT_LEVELS][8]  # and by which of the inputs 1 to 3 have seen anything
    Weights by_history[N_HISTORIES]   # of context 1
    # For `add`, by input, the maturity of a rival input, and history.
    int32_t terms[N_TERMS][3][N_HISTORIES]


# The range coder's interval for a 0, by the log-odds of a 1.
cdef const int32_t* zero_sizes() noexcept nogil

# The mixer must be zeroed.
cdef void start_mixer(Mixer* mixer, const HistoryTables* tables, int n_inputs) noexcept nogil


cdef inline int32_t code_odds(
    BitCoder coder, bint decoding, int32_t zero_size, uint32_t* bit
) noexcept nogil:
    """Code the bit, and return it minus its probability of being 1, times TOTAL."""
    if decoding:
        bit[0] = read_bit(coder, zero_size)
    else:
        write_bit(coder, zero_size, bit[0])
    return zero_size - <int32_t>(TOTAL & (bit[0] - 1))


cdef inline uint32_t guess_input(uint32_t strength, bint bit) noexcept nogil:
    """The "history" that stands for a guess at the bit."""
    return 2 * strength - (bit & (strength != 0))


cdef inline Quad spread(float value) noexcept nogil:
    return quad(value, value, value, value)


cdef inline uint32_t weigh(
    Mixer* mixer, const size_t* histories, int n_inputs, int level, Weights* by_node,
    BitCoder coder, bint decoding, const int32_t* sizes, uint32_t bit,
) noexcept nogil:
    cdef size_t seen = (histories[1] != 0) + 2 * (histories[2] != 0) + 4 * (histories[3] != 0)
    cdef Quad* own = by_node.quads
    cdef Quad* by_level = mixer.by_level[level][seen].quads
    cdef Quad* by_history = mixer.by_history[histories[FIRST_CONTEXT + 1]].quads
    cdef float[N_INPUTS] logits
    cdef Quad[2] inputs, weights
    cdef Quad change
    cdef int i
    for i in range(N_INPUTS):
        logits[i] = mixer.logits[i][histories[i]] if i < n_inputs else <float>0
    for i in range(2):
        inputs[i] = quad(logits[4 * i], logits[4 * i + 1], logits[4 * i + 2], logits[4 * i + 3])
        weights[i] = quad_add(quad_add(own[i], by_history[i]), by_level[i])
    cdef float total = quad_sum(
        quad_add(quad_multiply(weights[0], inputs[0]), quad_multiply(weights[1], inputs[1]))
    )
    cdef uint32_t odds = rounded(total) + N_ODDS // 2
    if unlikely(odds >= N_ODDS):
        odds = N_ODDS - 1 if total > 0 else 0

    cdef Quad error = spread(<float>code_odds(coder, decoding, sizes[odds], &bit))
    cdef Quad weight_step = quad_multiply(error, spread(<float>(0.0025 * ODDS_PER_NAT / TOTAL)))
    cdef Quad logit_step = quad_multiply(error, spread(<float>(0.065 / ODDS_PER_NAT / TOTAL)))
    for i in range(2):
        change = quad_multiply(inputs[i], weight_step)
        own[i] = quad_add(own[i], change)
        by_level[i] = quad_add(by_level[i], change)
        by_history[i] = quad_add(by_history[i], change)
        inputs[i] = quad_add(inputs[i], quad_multiply(weights[i], logit_step))
    for i in range(n_inputs):
        mixer.logits[i][histories[i]] = quad_lane(inputs[i // 4], i % 4)
    return bit


cdef inline size_t maturity(size_t history) noexcept nogil:
    return (history != 0) + (history > MATURE)


cdef inline uint32_t add(
    Mixer* mixer, const size_t* histories, int32_t* bias,
    BitCoder coder, bint decoding, const int32_t* sizes, uint32_t bit,
) noexcept nogil:
    cdef size_t low = maturity(histories[2]), high = maturity(histories[3])
    cdef int32_t* terms[N_TERMS + 1]
    terms[0] = &mixer.terms[0][low][histories[0]]
    terms[1] = &mixer.terms[1][high][histories[1]]
    terms[2] = &mixer.terms[2][high][histories[2]]
    terms[3] = &mixer.terms[3][histories[GUESS_INPUT] != 0][histories[3]]
    terms[4] = bias
    cdef uint32_t[N_TERMS + 1] values  # unsigned, so that an overflow is defined
    cdef uint32_t total = N_ODDS // 2 << FRACTION_BITS, step
    cdef int i
    for i in range(N_TERMS + 1):
        values[i] = terms[i][0]
        total += values[i]
    cdef uint32_t odds = total >> FRACTION_BITS
    if unlikely(odds >= N_ODDS):
        odds = 0 if total >> 31 else N_ODDS - 1

    step = code_odds(coder, decoding, sizes[odds], &bit) + TOTAL + (1 << 14)
    step = (step >> 15) - (TOTAL >> 15)  # the error over 2^15, rounded
    for i in range(N_TERMS + 1):
        terms[i][0] = <int32_t>(values[i] + step)
    return bit
