"""Counters, their mixer, and integers as decisions. Changing a constant changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint16_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport DECODING, BitCoder, code_with_error
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport aligned_table, combine
from ...mixing.mixer cimport ODDS_PER_NAT, mix, p0_table, spread, update_weights
from ...runtime.buffer cimport Buffer
from ...runtime.hints cimport prefetch
from ...runtime.portable_math cimport log
from ...runtime.range_coder cimport TOTAL
from ...runtime.vectors cimport Quad, quad, quad_multiply

cdef enum:
    N_STATES = 1 << 9  # of a counter: its uses and last outcomes
    MOST_USES = 31
    CHECK_MASK = 0x7F * N_STATES
    UNUSED = 0x8000 << 16
    LOGIT_BITS = 11
    N_RATES = 1024
    SPARE_COUNTERS = 160  # past the table, for the nodes of the longest length
    NODE_BITS = 4


cdef struct CounterState:
    float confidence    # in the probability
    float recency  # a logit from the last outcomes
    int32_t rate   # of learning, out of 2^15
    uint16_t after[2]


cdef CounterState[N_STATES] STATES
cdef float[1 << LOGIT_BITS] LOGITS
cdef float[N_RATES] RATES  # of a column's weights, by their uses
cdef float SHARED_RATE = 0.003 * ODDS_PER_NAT / TOTAL
cdef CounterWeights[MOST_QUADS + 1] START  # a set that never changes, by the number of Quads


cdef void fill_tables() noexcept:
    cdef int state, uses, bit, i, j
    cdef double recency
    for state in range(N_STATES):
        uses, recency = state >> 4, 0
        for i in range(min(uses, 4)):
            recency += (2 * (state >> i & 1) - 1) / (1.0 + 0.5 * i)
        STATES[state].confidence = <float>(uses / (uses + 0.7))
        STATES[state].recency = <float>(0.7 * recency)
        STATES[state].rate = <int32_t>(32768 / (60 if uses == MOST_USES else uses + 1.3))
        for bit in range(2):
            STATES[state].after[bit] = min(uses + 1, <int>MOST_USES) << 4 | (2 * state + bit) & 15
    for i in range(1 << LOGIT_BITS):
        LOGITS[i] = <float>log((i + 0.5) / ((1 << LOGIT_BITS) - i - 0.5))
    for i in range(N_RATES):
        RATES[i] = <float>((0.004 + 0.04 / (1 + i / 50.0)) * ODDS_PER_NAT / TOTAL)
    for i in range(1, MOST_QUADS + 1):
        for j in range(i):
            START[i].quads[j] = quad_multiply(
                quad(0.6, 0.25, 0.6, 0.25), spread(<float>ODDS_PER_NAT / i)
            )


fill_tables()


cdef inline bint code_mixed(
    CounterMixer self, int stage, uint32_t node, uint32_t bit, int n
) noexcept nogil:
    """A constant `n` unrolls the loops. It is even, and at least the number of contexts."""
    cdef uint32_t[MOST_INPUTS] counters
    cdef float[2 * MOST_INPUTS] logits
    cdef Quad[MOST_QUADS] inputs, weights
    cdef const CounterState* state
    cdef uint32_t counter, step, seen = 0
    cdef int i
    for i in range(n):
        counter = self.selected[i][node]
        if counter & CHECK_MASK != self.checks[i]:
            counter = UNUSED | self.checks[i] & CHECK_MASK
        counters[i] = counter
        state = STATES + counter % N_STATES
        logits[2 * i] = LOGITS[counter >> (32 - LOGIT_BITS)] * state.confidence
        logits[2 * i + 1] = state.recency
        seen |= (counter % N_STATES != 0) << i

    cdef StageWeights* column = self.by_stage + stage
    cdef Quad* sets[3]
    sets[0] = column.weights.quads
    sets[1] = self.shared[stage << 6 | seen >> 2 if n == 8 else stage << 6 | seen].quads
    sets[2] = START[n // 2].quads
    for i in range(n // 2):
        inputs[i] = quad(logits[4 * i], logits[4 * i + 1], logits[4 * i + 2], logits[4 * i + 3])
    cdef int32_t p0 = self.p0_table[mix(sets, 3, inputs, n // 2, weights)]
    cdef float error = code_with_error(self.coder, self.coder.direction == DECODING, p0, &bit)
    update_weights(sets, 1, inputs, n // 2, error * RATES[column.n_uses])
    update_weights(sets + 1, 1, inputs, n // 2, error * SHARED_RATE)
    cdef uint32_t ones = -bit
    column.n_uses += column.n_uses < N_RATES - 1
    for i in range(n):
        counter = counters[i]
        state = STATES + counter % N_STATES
        step = (((counter ^ ones) >> 16) * state.rate >> 15) << 16
        counter -= (step ^ ones) - ones  # up for a 1 and down for a 0, with no branch
        self.selected[i][node] = counter & ~(N_STATES - 1) | state.after[bit]
    return bit


cdef inline bint is_ruled_out(const IntRange* allowed, uint64_t number) noexcept nogil:
    cdef uint32_t i
    for i in range(allowed.n_wrong):
        if allowed.wrong[i] == number:
            return True
    return False


cdef inline bint code_at_least(
    CounterMixer self, int stage, uint32_t node, IntRange* allowed, uint64_t value, uint64_t mark
) noexcept nogil:
    """Code whether the value is `mark` or more, unless the range settles it. Then narrow that."""
    if mark > allowed.last:
        return False
    cdef bint bit
    if mark == allowed.last and is_ruled_out(allowed, mark):
        bit = False
    elif mark == allowed.first + 1 and is_ruled_out(allowed, allowed.first):
        bit = True
    else:
        bit = self.code_decision(stage, node, value >= mark)
    allowed.first, allowed.last = mark if bit else allowed.first, allowed.last if bit else mark - 1
    return bit


@cython.final
cdef class CounterMixer:
    def __cinit__(self, BitCoder coder, int counter_bits, uint32_t gate_odds):
        self.coder, self.gate_odds, self.p0_table = coder, gate_odds, p0_table()
        self.memory, self.weight_memory = Buffer(), Buffer()
        self.counters = <uint32_t*>aligned_table(
            self.memory, sizeof(uint32_t) * ((1 << counter_bits) + 2 * SPARE_COUNTERS)
        ) + SPARE_COUNTERS
        self.shift = 32 - counter_bits
        self.shared = <CounterWeights*>aligned_table(
            self.weight_memory, sizeof(CounterWeights) * N_STAGES << 6
        )

    cdef void select(self, uint32_t salt) noexcept nogil:
        cdef uint32_t hash, i
        for i in range(self.n_contexts):
            hash = combine(self.contexts[i], salt)
            self.selected[i] = self.counters + (hash >> self.shift)
            self.checks[i] = hash * N_STATES & CHECK_MASK
            prefetch(self.selected[i])
        for i in range(self.n_contexts, min(self.n_contexts + 2, <uint32_t>MOST_INPUTS)):
            # An input with no context has a counter apart, whose check never holds.
            self.selected[i], self.checks[i] = self.counters - SPARE_COUNTERS, 1

    cdef bint code_decision(self, int stage, uint32_t node, bint bit) noexcept nogil:
        if self.n_contexts <= 2:
            return code_mixed(self, stage, node, bit, 2)
        if self.n_contexts <= 4:
            return code_mixed(self, stage, node, bit, 4)
        if self.n_contexts <= 6:
            return code_mixed(self, stage, node, bit, 6)
        return code_mixed(self, stage, node, bit, 8)

    cdef bint code_gated(self, Gate* gate, uint32_t salt, bint bit) noexcept nogil:
        if is_open(gate, self.gate_odds):
            bit = code_hit(self.coder, gate, bit)
        else:
            self.select(salt)
            bit = self.code_decision(ROUTE, 0, bit)
        update_gate(gate, bit)
        return bit

    cdef uint64_t code_integer(
        self, int stage, uint32_t salt, uint64_t value, IntRange allowed, int width, int depth
    ) noexcept nogil:
        cdef int least = allowed.first, length = max(width, least), shift, last
        cdef uint32_t node = 1
        cdef uint64_t coded = 1
        self.select(salt)
        if length < 64 and code_at_least(self, stage, 0, &allowed, value, 1ULL << length):
            length += 1
            while length < 64 and code_at_least(self, stage, node, &allowed, value, 1ULL << length):
                length, node = length + 1, node + 2
        else:
            while length > least and not code_at_least(
                self, stage, node + 1, &allowed, value, 1ULL << (length - 1)
            ):
                length, node = length - 1, node + 2
        if length == 0:
            return 0
        shift, last, node = length - 1, max(length - 1 - depth, 0), 1 << NODE_BITS
        while shift > last:
            if node >> NODE_BITS:
                self.select(combine(salt + length, <uint32_t>coded))
                node = 1
            shift -= 1
            node = 2 * node + code_at_least(
                self, stage + 1, node, &allowed, value, (2 * coded + 1) << shift
            )
            coded = 2 * coded + (node & 1)
        return coded << shift | code_plain(self.coder, value, shift)
