# Two ways to turn the bit histories at a decision into a probability. Changing a constant here
# changes the format.
#
# Both look up a learnt logit for each history. `code_weighted` mixes the logits. `code_summed` only
# adds them, in integers, which costs about 1% in size and takes half the time.

from libc.stdint cimport int32_t, uint32_t

from ..runtime.hints cimport unlikely
from ..runtime.range_coder cimport TOTAL
from ..runtime.vectors cimport Quad
from .bit_coder cimport BitCoder, code_with_error
from .histories cimport N_HISTORIES, SLOT_LEVELS, HistoryTables
from .mixer cimport (
    N_ODDS,
    ODDS_PER_NAT,
    HistoryLogits,
    look_up_logits,
    mix,
    spread,
    update_logits,
    update_weights,
)

cdef enum:
    NODE_INPUT = 0   # the node's own history
    GUESS_INPUT = 1  # see guess_input
    FIRST_CONTEXT = 2
    N_TERMS = 4      # the inputs of `code_summed`
    N_INPUTS = 8     # the most for `code_weighted`
    FRACTION_BITS = 8  # of the integer logits
    CONFIDENT = 8      # a history above this has seen three bits or more


cdef struct MixerWeights:
    Quad quads[2]


cdef struct HistoryMixer:
    # For `code_weighted`. An input's weight is the sum of the node's and one from each set here.
    HistoryLogits logits[N_INPUTS]
    MixerWeights by_level[SLOT_LEVELS][8]  # and by which of the inputs 1 to 3 have seen anything
    MixerWeights by_history[N_HISTORIES]   # of context 1
    # For `code_summed`: by input, the confidence of another input, and history.
    int32_t terms[N_TERMS][3][N_HISTORIES]


cdef inline void start_mixer(
    HistoryMixer* mixer, const HistoryTables* tables, int n_inputs
) noexcept nogil:
    """The mixer must be zeroed."""
    cdef double[3 * N_TERMS] term_weights = [
        0.8, 0.55, 0.35, 0.4, 0.4, 0.4, 0.8, 0.55, 0.35, 0.6, 0.6, 0.6
    ]
    cdef Quad weights = spread(<float>(1.8 * ODDS_PER_NAT / n_inputs))
    cdef int i, history, level, seen
    cdef double scale
    for i in range(N_INPUTS):
        for history in range(1, N_HISTORIES):
            mixer.logits[i].of[history] = (
                2 * (history & 1) - 1 if i == GUESS_INPUT else tables.logits[history]
            )
    for i in range(N_TERMS * 3):
        scale = term_weights[i] * (ODDS_PER_NAT << FRACTION_BITS)
        for history in range(N_HISTORIES):
            mixer.terms[i // 3][i % 3][history] = <int32_t>(
                mixer.logits[i // 3].of[history] * scale
            )
    for level in range(SLOT_LEVELS):
        for seen in range(8):
            for i in range(2):
                mixer.by_level[level][seen].quads[i] = weights


cdef inline uint32_t code_weighted(
    HistoryMixer* mixer, const size_t* histories, int n_inputs, int level, MixerWeights* by_node,
    BitCoder coder, bint decoding, const int32_t* p0_table, uint32_t bit,
) noexcept nogil:
    cdef size_t seen = (histories[1] != 0) + 2 * (histories[2] != 0) + 4 * (histories[3] != 0)
    cdef Quad* sets[3]
    sets[0] = by_node.quads
    sets[1] = mixer.by_history[histories[FIRST_CONTEXT + 1]].quads
    sets[2] = mixer.by_level[level][seen].quads
    cdef Quad[2] inputs, weights
    look_up_logits(mixer.logits, histories, n_inputs, inputs, 2)
    cdef int32_t p0 = p0_table[mix(sets, 3, inputs, 2, weights)]
    cdef float error = code_with_error(coder, decoding, p0, &bit)
    update_weights(sets, 3, inputs, 2, error * <float>(0.0025 * ODDS_PER_NAT / TOTAL))
    cdef float logit_step = error * <float>(0.065 / ODDS_PER_NAT / TOTAL)
    update_logits(mixer.logits, histories, n_inputs, inputs, weights, logit_step)
    return bit


cdef inline size_t confidence(size_t history) noexcept nogil:
    return (history != 0) + (history > CONFIDENT)


cdef inline uint32_t code_summed(
    HistoryMixer* mixer, const size_t* histories, int32_t* bias,
    BitCoder coder, bint decoding, const int32_t* p0_table, uint32_t bit,
) noexcept nogil:
    cdef size_t low = confidence(histories[2]), high = confidence(histories[3])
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

    step = code_with_error(coder, decoding, p0_table[odds], &bit) + TOTAL + (1 << 14)
    step = (step >> 15) - (TOTAL >> 15)  # the error over 2^15, rounded
    for i in range(N_TERMS + 1):
        terms[i][0] = <int32_t>(values[i] + step)
    return bit
