# A mixer of 16 bit histories that can also predict without learning. It then writes nothing to its
# weights, so any number of threads may share them.

from libc.stdint cimport uint32_t

from ...mixing.mixer cimport (
    ODDS_PER_NAT,
    HistoryLogits,
    look_up_logits,
    mix,
    update_logits,
    update_weights,
)
from ...runtime.range_coder cimport TOTAL
from ...runtime.vectors cimport Quad
from .line_state cimport N_CONTEXTS, N_FIELDS

cdef enum:
    FIRST_GUESS = N_CONTEXTS  # the inputs are the contexts' histories, and then two guesses
    N_INPUTS = 16
    N_QUADS = 4
    HIT_NODE = 256  # it and the next are decisions outside the tree
    N_SELECTORS = 4
    # Where each selector's sets of weights start.
    BY_SEEN = HIT_NODE + 2
    BY_GUESS = BY_SEEN + 128
    BY_FIELD = BY_GUESS + 2 * 3 * 18
    N_SETS = BY_FIELD + 2 * N_FIELDS


cdef struct OnePassWeights:
    HistoryLogits logits[2][N_INPUTS]  # by whether the decision is one of the tree's
    Quad sets[N_SETS][N_QUADS]         # an input's weight is the sum over the chosen sets


cdef struct MixerState:
    # One decision. The caller fills in the histories.
    size_t histories[N_INPUTS]
    HistoryLogits* logits
    Quad* sets[N_SELECTORS]
    Quad inputs[N_QUADS]
    Quad weights[N_QUADS]


cdef inline void choose_sets(
    OnePassWeights* weights, MixerState* mixer, uint32_t node, uint32_t field
) noexcept nogil:
    cdef const size_t* histories = mixer.histories
    cdef uint32_t seen = (
        (histories[2] != 0) + 2 * (histories[4] != 0) + 4 * (histories[6] != 0)
        + 8 * (histories[8] != 0) + 16 * (histories[9] != 0) + 32 * (histories[12] != 0)
    )
    cdef uint32_t known_guess = (histories[FIRST_GUESS] + 7) // 8
    cdef uint32_t recent_guess = min((histories[FIRST_GUESS + 1] + 7) // 8, 2U)
    cdef uint32_t in_tree = node < HIT_NODE
    mixer.logits = weights.logits[in_tree]
    mixer.sets[0] = weights.sets[node]
    mixer.sets[1] = weights.sets[BY_SEEN + 2 * seen + in_tree]
    mixer.sets[2] = weights.sets[BY_GUESS + 2 * (3 * known_guess + recent_guess) + in_tree]
    mixer.sets[3] = weights.sets[BY_FIELD + 2 * field + in_tree]


cdef inline uint32_t predict(MixerState* mixer) noexcept nogil:
    """The log-odds of a 1, as an index of `p0_table`."""
    look_up_logits(mixer.logits, mixer.histories, N_INPUTS, mixer.inputs, N_QUADS)
    return mix(mixer.sets, N_SELECTORS, mixer.inputs, N_QUADS, mixer.weights)


cdef inline void update(MixerState* mixer, float error) noexcept nogil:
    """`error` is the bit less its probability, times TOTAL."""
    cdef float weight_step = error * <float>(0.002 * ODDS_PER_NAT / TOTAL)
    cdef float logit_step = error * <float>(0.06 / ODDS_PER_NAT / TOTAL)
    update_weights(mixer.sets, N_SELECTORS, mixer.inputs, N_QUADS, weight_step)
    update_logits(mixer.logits, mixer.histories, N_INPUTS, mixer.inputs, mixer.weights, logit_step)
