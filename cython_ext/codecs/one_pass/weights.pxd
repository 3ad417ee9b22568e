# A mixer of 16 histories, in the manner of mixing/mixer.pxd, that can also predict without
# learning. Then nothing is written, and any number of threads may share it.

from libc.stdint cimport uint32_t

from ...mixing.histories cimport N_HISTORIES
from ...mixing.mixer cimport N_ODDS, ODDS_PER_NAT, spread
from ...runtime.range_coder cimport TOTAL
from ...runtime.vectors cimport Quad, quad, quad_add, quad_lane, quad_multiply, quad_sum, rounded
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


cdef struct Weights:
    float logits[2][N_INPUTS][N_HISTORIES]  # by whether the decision is one of the tree's
    Quad sets[N_SETS][N_QUADS]              # an input's weight is the sum over the chosen sets


cdef struct Blend:
    # One decision. The caller fills in the histories.
    uint32_t histories[N_INPUTS]
    bint in_tree
    uint32_t chosen[N_SELECTORS]
    Quad inputs[N_QUADS]
    Quad weights[N_QUADS]


cdef inline void choose_sets(Blend* blend, uint32_t node, uint32_t field) noexcept nogil:
    cdef const uint32_t* histories = blend.histories
    cdef uint32_t seen = (
        (histories[2] != 0) + 2 * (histories[4] != 0) + 4 * (histories[6] != 0)
        + 8 * (histories[8] != 0) + 16 * (histories[9] != 0) + 32 * (histories[12] != 0)
    )
    cdef uint32_t known_guess = (histories[FIRST_GUESS] + 7) // 8
    cdef uint32_t recent_guess = min((histories[FIRST_GUESS + 1] + 7) // 8, 2U)
    blend.in_tree = node < HIT_NODE
    blend.chosen[0] = node
    blend.chosen[1] = BY_SEEN + 2 * seen + blend.in_tree
    blend.chosen[2] = BY_GUESS + 2 * (3 * known_guess + recent_guess) + blend.in_tree
    blend.chosen[3] = BY_FIELD + 2 * field + blend.in_tree


cdef inline uint32_t odds_of(const Weights* weights, Blend* blend) noexcept nogil:
    """The log-odds of a 1, as an index of mixer.zero_sizes, whatever the weights hold."""
    cdef float[4] logits
    cdef Quad products = spread(0), weight
    cdef int i, j
    for i in range(N_QUADS):
        for j in range(4):
            logits[j] = weights.logits[blend.in_tree][4 * i + j][blend.histories[4 * i + j]]
        weight = weights.sets[blend.chosen[0]][i]
        for j in range(1, N_SELECTORS):
            weight = quad_add(weight, weights.sets[blend.chosen[j]][i])
        blend.inputs[i], blend.weights[i] = quad(logits[0], logits[1], logits[2], logits[3]), weight
        products = quad_add(products, quad_multiply(weight, blend.inputs[i]))
    cdef float total = quad_sum(products)
    cdef uint32_t odds = rounded(total) + N_ODDS // 2
    return odds if odds < N_ODDS else N_ODDS - 1 if total > 0 else 0


cdef inline void descend(Weights* weights, const Blend* blend, float error) noexcept nogil:
    """A step of gradient descent. `error` is the bit less its probability, times TOTAL."""
    cdef Quad weight_step = spread(error * <float>(0.002 * ODDS_PER_NAT / TOTAL))
    cdef Quad logit_step = spread(error * <float>(0.06 / ODDS_PER_NAT / TOTAL))
    cdef Quad change, logits
    cdef Quad* weight
    cdef int i, j
    for i in range(N_QUADS):
        change = quad_multiply(blend.inputs[i], weight_step)
        for j in range(N_SELECTORS):
            weight = &weights.sets[blend.chosen[j]][i]
            weight[0] = quad_add(weight[0], change)
        logits = quad_add(blend.inputs[i], quad_multiply(blend.weights[i], logit_step))
        for j in range(4 * i, 4 * i + 4):
            weights.logits[blend.in_tree][j][blend.histories[j]] = quad_lane(logits, j % 4)
