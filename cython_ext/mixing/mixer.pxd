# Logistic mixing, as in PAQ: a weighted sum of logits is squashed into a probability, and the
# weights follow the gradient of the decision's cost. Changing a constant here changes the format.
#
# Where PAQ selects one set of weights by a context, these mixers select several and add them up.
# Callers pass constant sizes, so that the loops unroll. Floats are only added and multiplied, in a
# fixed order, so every machine gets the same bits.

from libc.stdint cimport int32_t, uint32_t

from ..runtime.hints cimport unlikely
from ..runtime.vectors cimport Quad, quad, quad_add, quad_lane, quad_multiply, quad_sum, rounded
from .histories cimport N_HISTORIES

cdef enum:
    N_ODDS = 4096
    ODDS_PER_NAT = 160


# What each bit history has come to mean, as a logit. It does the work of PAQ's StateMap.
cdef struct HistoryLogits:
    float of[N_HISTORIES]


# PAQ's squash function: the probability of a 0, times TOTAL, by the log-odds of a 1.
cdef const int32_t* p0_table() noexcept nogil


cdef inline uint32_t guess_input(uint32_t strength, bint bit) noexcept nogil:
    """The "history" that stands for a guess at the bit."""
    return 2 * strength - (bit & (strength != 0))


cdef inline Quad spread(float value) noexcept nogil:
    return quad(value, value, value, value)


cdef inline uint32_t mix(
    Quad** sets, int n_sets, const Quad* inputs, int n_quads, Quad* weights
) noexcept nogil:
    """The log-odds of a 1, as an index of `p0_table` even if a weight is infinite.

    The sums of the sets are left in `weights`.
    """
    cdef Quad products = spread(0), weight, product
    cdef int i, j
    for i in range(n_quads):
        weight = sets[0][i]
        for j in range(1, n_sets):
            weight = quad_add(weight, sets[j][i])
        product, weights[i] = quad_multiply(weight, inputs[i]), weight
        products = quad_add(products, product) if i else product
    cdef float logit = quad_sum(products)
    cdef uint32_t odds = rounded(logit) + N_ODDS // 2
    if unlikely(odds >= N_ODDS):
        return N_ODDS - 1 if logit > 0 else 0
    return odds


cdef inline void update_weights(
    Quad** sets, int n_sets, const Quad* inputs, int n_quads, float step
) noexcept nogil:
    """`step` is the decision's error times the learning rate."""
    cdef Quad change
    cdef int i, j
    for i in range(n_quads):
        change = quad_multiply(inputs[i], spread(step))
        for j in range(n_sets):
            sets[j][i] = quad_add(sets[j][i], change)


cdef inline void look_up_logits(
    const HistoryLogits* tables, const size_t* histories, int n_inputs, Quad* inputs, int n_quads
) noexcept nogil:
    """Each input has a table of its own. The lanes past `n_inputs` are zero."""
    cdef float[4] lanes
    cdef int which, i, j
    for i in range(n_quads):
        for j in range(4):
            which = 4 * i + j
            lanes[j] = tables[which].of[histories[which]] if which < n_inputs else <float>0
        inputs[i] = quad(lanes[0], lanes[1], lanes[2], lanes[3])


cdef inline void update_logits(
    HistoryLogits* tables, const size_t* histories, int n_inputs, const Quad* inputs,
    const Quad* weights, float step,
) noexcept nogil:
    """The gradient also reaches the logits that `look_up_logits` gave."""
    cdef Quad logits
    cdef int i, j
    for i in range((n_inputs + 3) // 4):
        logits = quad_add(inputs[i], quad_multiply(weights[i], spread(step)))
        for j in range(4):
            if 4 * i + j < n_inputs:
                tables[4 * i + j].of[histories[4 * i + j]] = quad_lane(logits, j)
