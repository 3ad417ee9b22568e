# Binary decisions, each mixed from what several contexts have counted.
#
# A counter is 32 bits: the probability of a 1 in the top 16, then 7 bits to check its context,
# 5 for how often it has been used, and the last 4 outcomes. It gives the mixer two inputs, one
# for the long run and one for the latest outcomes.

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder, code_bit
from ...mixing.gate cimport Gate
from ...runtime.buffer cimport Buffer
from ...runtime.range_coder cimport TOTAL
from ...runtime.vectors cimport Quad
from .plan cimport MOST_KEYS

cdef enum:
    MOST_INPUTS = 8  # counters, two to a Quad
    MOST_QUADS = 4


cdef enum:  # the stages of coding a value. An integer takes two: its length, then its bits
    FIRST_GUESS
    LATER_GUESS
    ROUTE
    RANK
    INDEX = RANK + 2
    ERROR = INDEX + 2
    N_STAGES = ERROR + 2


cdef struct IntRange:
    # What an integer may still be: from `first` to `last`, and not a guess that was wrong.
    uint64_t first, last
    uint32_t n_wrong
    uint64_t wrong[MOST_KEYS]


cdef inline IntRange range_of(uint64_t first, uint64_t last) noexcept nogil:
    cdef IntRange allowed
    allowed.first, allowed.last, allowed.n_wrong = first, last, 0
    return allowed


cdef inline void rule_out(IntRange* allowed, uint64_t number) noexcept nogil:
    if allowed.first <= number <= allowed.last:
        allowed.wrong[allowed.n_wrong] = number
        allowed.n_wrong += 1


cdef struct CounterWeights:
    Quad quads[MOST_QUADS]


cdef struct StageWeights:
    # One column's share of the weights in one stage. All zeros is the starting state.
    CounterWeights weights
    uint32_t n_uses


@cython.final
cdef class CounterMixer:
    # The caller sets these, then calls `select`.
    cdef StageWeights* by_stage  # by stage
    cdef uint32_t n_contexts
    cdef uint32_t contexts[MOST_INPUTS]

    cdef BitCoder coder
    cdef uint32_t gate_odds
    cdef const int32_t* p0_table
    cdef Buffer memory, weight_memory
    cdef uint32_t* counters
    cdef int shift
    cdef uint32_t* selected[MOST_INPUTS]  # by context: the counter of node 0
    cdef uint32_t checks[MOST_INPUTS]
    cdef CounterWeights* shared  # by stage, and by which contexts have seen the decision

    # Select the counters that the contexts keep for one kind of decision, which `salt` names.
    cdef void select(self, uint32_t salt) noexcept nogil
    # The node is below 16, or is on one of the first steps of a length.
    cdef bint code_decision(self, int stage, uint32_t node, bint bit) noexcept nogil
    # Like `code_decision`, but in one cheap step while the bit is nearly always set.
    cdef bint code_gated(self, Gate* gate, uint32_t salt, bint bit) noexcept nogil
    # Code an integer of a range that starts at 0 or 1: its length, starting from `width`, then
    # `depth` bits in the contexts, then the rest as they are. It takes up to 130 steps. Those last
    # bits, or a damaged stream, may give a decoder an integer outside the range.
    cdef uint64_t code_integer(
        self, int stage, uint32_t salt, uint64_t value, IntRange allowed, int width, int depth
    ) noexcept nogil


cdef inline uint64_t code_plain(BitCoder coder, uint64_t value, int n_bits) noexcept nogil:
    """Code the low bits of `value`, unmodelled."""
    cdef uint64_t coded = 0
    while n_bits:
        n_bits -= 1
        coded = coded << 1 | code_bit(coder, TOTAL // 2, value >> n_bits & 1)
    return coded
