"""What many contexts have seen. Changing a constant here changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy, memset

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from ..runtime.portable_math cimport exp
from .hashing cimport CACHE_LINE
from .histories cimport (
    N_HISTORIES,
    claim_slot,
    fill_history_tables,
    key_of,
    line_of,
    prefetch_lines,
    start_slots,
)

cdef enum:
    MOST_COUNT = 255  # a counter is a probability above a count. A line is a key and 15 of them
    FEWER_COUNTER_BITS = 2

cdef float LAST_RATE = 0.001
cdef float[MOST_COUNT + 1] RATES, CONFIDENCE
cdef int count
for count in range(MOST_COUNT + 1):
    RATES[count], CONFIDENCE[count] = 1 / (count + 2.0), count / (count + 1.5)


cdef inline float stretch(float p1) noexcept nogil:
    """Nearly the log-odds, since a float's bits are nearly its logarithm."""
    cdef float p0 = <float>1 - p1
    cdef int32_t bits1 = 0, bits0 = 0
    memcpy(&bits1, &p1, sizeof(float))
    memcpy(&bits0, &p0, sizeof(float))
    return <float>(bits1 - bits0) * <float>(0.6931471805599453 / 8388608)


cdef inline float p1_of(uint32_t counter) noexcept nogil:
    return <float><int32_t>(counter >> 8 | 1) * <float>(1.0 / 16777216)


cdef inline uint32_t counted(uint32_t counter, float goal, float first) noexcept nogil:
    cdef uint32_t count = counter & MOST_COUNT
    cdef float p1 = p1_of(counter) if count else first
    p1 += (goal - p1) * RATES[count]
    return <uint32_t>(p1 * <float>8388608) << 9 | count + (count < MOST_COUNT)


@cython.final
cdef class ContextMap:
    def __cinit__(self, int n_contexts):
        cdef int stage, i, history
        cdef AdaptiveProbability of_guess, of_context
        self.n_contexts, self.n_inputs = n_contexts, 2 * (N_GUESSES + n_contexts) + N_COUNTED
        self.slot_memory, self.counter_memory = Buffer(), Buffer()
        fill_history_tables(&self.tables)
        for history in range(N_HISTORIES):
            of_guess = AdaptiveProbability(0.25 + 0.5 * (history & 1), 0.125)
            of_context = AdaptiveProbability(
                <float>(1 / (1 + exp(-self.tables.logits[history]))), 0.125
            )
            for stage in range(N_DEPTH_STAGES):
                for i in range(N_GUESSES + n_contexts):
                    self.by_history[stage][i][history] = of_guess if i < N_GUESSES else of_context

    cdef int start(self, int line_bits) except -1 nogil:
        start_slots(&self.slot_table, self.slot_memory, line_bits)
        return start_slots(&self.counter_table, self.counter_memory, line_bits - FEWER_COUNTER_BITS)

    cdef void fetch(self, const uint32_t* contexts, uint32_t prefix) noexcept nogil:
        prefetch_lines(&self.slot_table, contexts, 0, self.n_contexts, prefix)

    cdef void open(self, const uint32_t* contexts, uint32_t prefix) noexcept nogil:
        cdef uint32_t key
        cdef int i
        for i in range(N_COUNTED):
            key = key_of(contexts[i], i, prefix)
            self.counters[i] = <uint32_t*>line_of(&self.counter_table, key)
            prefetch(self.counters[i])
        for i in range(self.n_contexts):
            self.slots[i] = claim_slot(&self.slot_table, contexts[i], i, prefix)
        for i in range(N_COUNTED):
            key = key_of(contexts[i], i, prefix)
            if self.counters[i][0] != key:
                memset(self.counters[i], 0, CACHE_LINE)
                self.counters[i][0] = key

    cdef void gather(self, uint32_t place, int stage, float* inputs) noexcept nogil:
        cdef int count = N_GUESSES + self.n_contexts, i
        cdef float[MOST_HISTORIES] p1s
        cdef uint32_t counter
        for i in range(self.n_contexts):
            self.histories[N_GUESSES + i] = self.slots[i][place]
        for i in range(count):
            self.by_history[stage][i][0].p1 = 0.5  # no history says nothing
            self.chosen[i] = &self.by_history[stage][i][self.histories[i]]
            p1s[i] = self.chosen[i].p1
        for i in range(count):
            inputs[i] = stretch(p1s[i])
            inputs[count + i] = (p1s[i] - <float>0.5) * <float>4
        for i in range(N_COUNTED):
            counter = self.counters[i][place]
            inputs[2 * count + i] = CONFIDENCE[counter & MOST_COUNT] * stretch(p1_of(counter))

    cdef void learn(self, uint32_t place, bint bit, float p1) noexcept nogil:
        # Short of 0 and 1, so that an estimate stays a normal float with finite odds.
        cdef float goal = <float>0.00001 + <float>0.99998 * <float>bit, last_rate = LAST_RATE
        cdef AdaptiveProbability* entry
        cdef int i
        for i in range(N_GUESSES + self.n_contexts):
            entry = self.chosen[i]
            entry.p1 += (goal - entry.p1) * (entry.rate + last_rate)
            entry.rate -= entry.rate * entry.rate
        for i in range(N_COUNTED):  # a new one inherits what all had agreed on
            self.counters[i][place] = counted(self.counters[i][place], goal, p1)
        self.note(place, bit)

    cdef void note(self, uint32_t place, bint bit) noexcept nogil:
        cdef int i
        for i in range(self.n_contexts):
            self.slots[i][place] = self.tables.after[self.slots[i][place]][bit]
