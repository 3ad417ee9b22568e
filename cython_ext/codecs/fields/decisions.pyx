"""Counters, their mixer, and integers as decisions. Changing a constant changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport DECODING, BitCoder
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport aligned_table, combine
from ...mixing.mixer cimport N_ODDS, ODDS_PER_NAT, code_odds, spread, zero_sizes
from ...runtime.buffer cimport Buffer
from ...runtime.hints cimport prefetch, unlikely
from ...runtime.portable_math cimport log
from ...runtime.range_coder cimport TOTAL
from ...runtime.vectors cimport Quad, quad, quad_add, quad_multiply, quad_sum, rounded

cdef enum:
    N_STATES = 1 << 9  # of a counter: its uses and last outcomes
    MOST_USES = 31
    CHECK_MASK = 0x7F * N_STATES
    UNUSED = 0x8000 << 16
    LOGIT_BITS = 11
    N_RATES = 1024
    SPARE_COUNTERS = 160  # past the table, for the nodes of the longest length
    NODE_BITS = 4


cdef struct State:
    float trust    # in the probability
    float recency  # a logit from the last outcomes
    int32_t rate   # of learning, out of 2^15
    uint16_t after[2]


cdef State[N_STATES] STATES
cdef float[1 << LOGIT_BITS] LOGITS
cdef float[N_RATES] RATES  # of a column's weights, by their uses
cdef float SHARED_RATE = 0.003 * ODDS_PER_NAT / TOTAL
cdef Quad[MOST_QUADS + 1] START  # weights, by the number of Quads


cdef void fill_tables() noexcept:
    cdef int state, uses, bit, i
    cdef double recency
    for state in range(N_STATES):
        uses, recency = state >> 4, 0
        for i in range(min(uses, 4)):
            recency += (2 * (state >> i & 1) - 1) / (1.0 + 0.5 * i)
        STATES[state].trust = <float>(uses / (uses + 0.7))
        STATES[state].recency = <float>(0.7 * recency)
        STATES[state].rate = <int32_t>(32768 / (60 if uses == MOST_USES else uses + 1.3))
        for bit in range(2):
            STATES[state].after[bit] = min(uses + 1, <int>MOST_USES) << 4 | (2 * state + bit) & 15
    for i in range(1 << LOGIT_BITS):
        LOGITS[i] = <float>log((i + 0.5) / ((1 << LOGIT_BITS) - i - 0.5))
    for i in range(N_RATES):
        RATES[i] = <float>((0.004 + 0.04 / (1 + i / 50.0)) * ODDS_PER_NAT / TOTAL)
    for i in range(1, MOST_QUADS + 1):
        START[i] = quad_multiply(quad(0.6, 0.25, 0.6, 0.25), spread(<float>ODDS_PER_NAT / i))


fill_tables()


cdef inline bint mix(Decider self, int stage, uint32_t node, uint32_t bit, int n) noexcept nogil:
    """A constant `n` unrolls the loops. It is even, and at least the number of contexts."""
    cdef uint32_t[MOST_INPUTS] counters
    cdef float[2 * MOST_INPUTS] logits
    cdef Quad[MOST_QUADS] inputs
    cdef const State* state
    cdef uint32_t counter, seen = 0, odds
    cdef int i
    for i in range(n):
        counter = self.focused[i][node]
        if counter & CHECK_MASK != self.checks[i]:
            counter = UNUSED | self.checks[i] & CHECK_MASK
        counters[i] = counter
        state = STATES + counter % N_STATES
        logits[2 * i] = LOGITS[counter >> (32 - LOGIT_BITS)] * state.trust
        logits[2 * i + 1] = state.recency
        seen |= (counter % N_STATES != 0) << i

    cdef Learner* learner = self.learners + stage
    cdef Quad* own = learner.weights.quads
    cdef Quad* shared = self.shared[stage << 6 | seen >> 2 if n == 8 else stage << 6 | seen].quads
    cdef Quad total = spread(0), start = START[n // 2]
    for i in range(n // 2):
        inputs[i] = quad(logits[4 * i], logits[4 * i + 1], logits[4 * i + 2], logits[4 * i + 3])
        total = quad_add(
            total, quad_multiply(inputs[i], quad_add(quad_add(own[i], shared[i]), start))
        )
    cdef float logit = quad_sum(total)
    odds = rounded(logit) + N_ODDS // 2
    if unlikely(odds >= N_ODDS):
        odds = N_ODDS - 1 if logit > 0 else 0

    cdef float error = code_odds(
        self.coder, self.coder.direction == DECODING, self.zero_sizes[odds], &bit
    )
    cdef Quad own_step = spread(error * RATES[learner.n_uses])
    cdef Quad shared_step = spread(error * SHARED_RATE)
    learner.n_uses += learner.n_uses < N_RATES - 1
    for i in range(n // 2):
        own[i] = quad_add(own[i], quad_multiply(inputs[i], own_step))
        shared[i] = quad_add(shared[i], quad_multiply(inputs[i], shared_step))
    for i in range(n):
        counter = counters[i]
        state = STATES + counter % N_STATES
        if bit:
            counter += ((~counter >> 16) * state.rate >> 15) << 16
        else:
            counter -= ((counter >> 16) * state.rate >> 15) << 16
        self.focused[i][node] = counter & ~(N_STATES - 1) | state.after[bit]
    return bit


cdef inline bint is_ruled_out(const Span* span, uint64_t number) noexcept nogil:
    cdef uint32_t i
    for i in range(span.n_wrong):
        if span.wrong[i] == number:
            return True
    return False


cdef inline bint reaches(
    Decider self, int stage, uint32_t node, Span* span, uint64_t value, uint64_t mark
) noexcept nogil:
    """Code whether the value is `mark` or more, unless the span tells. Then narrow the span."""
    if mark > span.last:
        return False
    cdef bint bit
    if mark == span.last and is_ruled_out(span, mark):
        bit = False
    elif mark == span.first + 1 and is_ruled_out(span, span.first):
        bit = True
    else:
        bit = self.decide(stage, node, value >= mark)
    span.first, span.last = mark if bit else span.first, span.last if bit else mark - 1
    return bit


@cython.final
cdef class Decider:
    def __cinit__(self, BitCoder coder, int counter_bits, uint32_t gate_odds):
        self.coder, self.gate_odds, self.zero_sizes = coder, gate_odds, zero_sizes()
        self.memory, self.weight_memory = Buffer(), Buffer()
        self.counters = <uint32_t*>aligned_table(
            self.memory, sizeof(uint32_t) * ((1 << counter_bits) + 2 * SPARE_COUNTERS)
        ) + SPARE_COUNTERS
        self.shift = 32 - counter_bits
        self.shared = <Weights*>aligned_table(self.weight_memory, sizeof(Weights) * N_STAGES << 6)

    cdef void focus(self, uint32_t topic) noexcept nogil:
        cdef uint32_t hash, i
        for i in range(self.n_contexts):
            hash = combine(self.contexts[i], topic)
            self.focused[i] = self.counters + (hash >> self.shift)
            self.checks[i] = hash * N_STATES & CHECK_MASK
            prefetch(self.focused[i])
        for i in range(self.n_contexts, min(self.n_contexts + 2, <uint32_t>MOST_INPUTS)):
            # An input with no context has a counter apart, whose check never holds.
            self.focused[i], self.checks[i] = self.counters - SPARE_COUNTERS, 1

    cdef bint decide(self, int stage, uint32_t node, bint bit) noexcept nogil:
        if self.n_contexts <= 2:
            return mix(self, stage, node, bit, 2)
        if self.n_contexts <= 4:
            return mix(self, stage, node, bit, 4)
        if self.n_contexts <= 6:
            return mix(self, stage, node, bit, 6)
        return mix(self, stage, node, bit, 8)

    cdef bint confirm(self, Gate* gate, uint32_t topic, bint bit) noexcept nogil:
        if is_open(gate, self.gate_odds):
            bit = code_hit(self.coder, gate, bit)
        else:
            self.focus(topic)
            bit = self.decide(ROUTE, 0, bit)
        update_gate(gate, bit)
        return bit

    cdef uint64_t code_integer(
        self, int stage, uint32_t topic, uint64_t value, Span span, int width, int depth
    ) noexcept nogil:
        cdef int least = span.first, length = max(width, least), shift, last
        cdef uint32_t node = 1
        cdef uint64_t coded = 1
        self.focus(topic)
        if length < 64 and reaches(self, stage, 0, &span, value, 1ULL << length):
            length += 1
            while length < 64 and reaches(self, stage, node, &span, value, 1ULL << length):
                length, node = length + 1, node + 2
        else:
            while length > least and not reaches(
                self, stage, node + 1, &span, value, 1ULL << (length - 1)
            ):
                length, node = length - 1, node + 2
        if length == 0:
            return 0
        shift, last, node = length - 1, max(length - 1 - depth, 0), 1 << NODE_BITS
        while shift > last:
            if node >> NODE_BITS:
                self.focus(combine(topic + length, <uint32_t>coded))
                node = 1
            shift -= 1
            node = 2 * node + reaches(self, stage + 1, node, &span, value, (2 * coded + 1) << shift)
            coded = 2 * coded + (node & 1)
        return coded << shift | code_plain(self.coder, value, shift)
