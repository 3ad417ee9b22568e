"""The mixer's starting state and its table of probabilities."""

from libc.stdint cimport int32_t

from ..runtime.portable_math cimport exp
from ..runtime.range_coder cimport TOTAL
from .histories cimport N_HISTORIES, SLOT_LEVELS, HistoryTables

cdef double TOTAL_WEIGHT = 1.8
# The starting weights of `add`, in the order of Mixer.terms.
cdef double[12] TERM_WEIGHTS = [
    0.8, 0.55, 0.35, 0.4, 0.4, 0.4, 0.8, 0.55, 0.35, 0.6, 0.6, 0.6
]

cdef int32_t[N_ODDS] ZERO_SIZES
cdef int odds
for odds in range(N_ODDS):
    ZERO_SIZES[odds] = <int32_t>(TOTAL / (1.0 + exp((odds - N_ODDS / 2.0) / ODDS_PER_NAT)))


cdef const int32_t* zero_sizes() noexcept nogil:
    return ZERO_SIZES


cdef void start_mixer(Mixer* mixer, const HistoryTables* tables, int n_inputs) noexcept nogil:
    cdef Quad weights = spread(<float>(TOTAL_WEIGHT * ODDS_PER_NAT / n_inputs))
    cdef int i, history, level, seen
    cdef double scale
    for i in range(N_INPUTS):
        for history in range(1, N_HISTORIES):
            mixer.logits[i][history] = (
                2 * (history & 1) - 1 if i == GUESS_INPUT else tables.logits[history]
            )
    for i in range(N_TERMS * 3):
        scale = TERM_WEIGHTS[i] * (ODDS_PER_NAT << FRACTION_BITS)
        for history in range(N_HISTORIES):
            mixer.terms[i // 3][i % 3][history] = <int32_t>(mixer.logits[i // 3][history] * scale)
    for level in range(SLOT_LEVELS):
        for seen in range(8):
            for i in range(2):
                mixer.by_level[level][seen].quads[i] = weights
