"""The model of DNA: short contexts, and a match with earlier bases on either strand."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder
from ...mixing.hashing cimport aligned_table, combine, table_bits
from ...runtime.buffer cimport Buffer
from ...runtime.hints cimport prefetch
from .terms cimport code_by_terms, start_schedule

cdef enum:
    SEED = 12            # bases that must agree for a match to be found
    SEED_MASK = (1 << 2 * SEED) - 1
    FETCH_DELAY = 2      # bases between a seed and the look at its entry
    SURE_LENGTH = 24     # a match that has agreed for so long gives way to no other
    MOST_MISSES = 8      # of the latest 16 bases
    LONG_ORDER = 16
    MOST_COUNT = 15

cdef uint8_t[256] N_ONES
cdef uint8_t[65] LENGTH_LEVELS
cdef int value
for value in range(256):
    N_ONES[value] = bin(value).count("1")
for value in range(65):
    LENGTH_LEVELS[value] = sum([value >= edge for edge in (1, 2, 4, 8, 14, 16, 18, 21, 25, 32, 64)])


cdef inline uint32_t n_misses(const BaseMatch* match) noexcept nogil:
    return N_ONES[match.misses & 0xFF] + N_ONES[match.misses >> 8 & 0xFF]


cdef inline uint32_t count_pair(uint32_t counts, uint32_t node) noexcept nogil:
    """How often a context has seen the two outcomes of a decision, in five bits each."""
    if node == 1:
        counts = (counts & 0x0F0F) + (counts >> 4 & 0x0F0F)
        return counts & 0x1F | counts >> 8 << 5
    counts >>= 8 * (node & 1)
    return counts & 0xF | (counts >> 4 & 0xF) << 5


cdef inline void count_base(uint16_t* counts, uint32_t base) noexcept nogil:
    """A base whose count is full halves those of the others."""
    cdef uint32_t own = MOST_COUNT << 4 * base
    if counts[0] & own == own:
        counts[0] = counts[0] >> 1 & 0x7777 | own
    else:
        counts[0] += 1 << 4 * base


cdef inline uint16_t* middle_line(BaseModel model, uint64_t older) noexcept nogil:
    """The 16 contexts that add two bases to `older`."""
    return model.middle_counts + (older << 4 & (1U << model.count_bits) - 1)


cdef inline uint16_t* long_line(BaseModel model, uint64_t older) noexcept nogil:
    cdef uint32_t hash = combine(0, older & (1U << 2 * (LONG_ORDER - 2)) - 1)
    return model.long_counts + (hash >> 36 - model.count_bits << 4)


cdef void try_match(BaseModel model, uint32_t place) noexcept nogil:
    """Follow the seed that ended at `place`, if it agrees for longer than the match has."""
    cdef const uint8_t* history = model.history
    cdef uint32_t last = model.n_bases - 1, length = 0, position = place + FETCH_DELAY
    while length < min(position, 64U) and (
        history[position - 1 - length] == history[last - length]
    ):
        length += 1
    if length >= SEED and length > model.match.length:
        model.match = BaseMatch(position, 1, length, 0)
    elif length < SEED and place > SEED + FETCH_DELAY + 1:
        position, length = place - SEED - FETCH_DELAY - 1, 0
        while length < min(last - position, 64U) and (
            history[position + 1 + length] == 3 - history[last - length]
        ):
            length += 1
        if length >= SEED and length > model.match.length:
            model.match = BaseMatch(position, -1, length, 0)


cdef inline void follow(BaseModel model, uint32_t base, bint is_hit) noexcept nogil:
    cdef BaseMatch* match = &model.match
    cdef uint32_t hash
    model.history[model.n_bases] = base
    model.n_bases += 1
    model.recent = model.recent << 2 | base
    model.opposite = model.opposite >> 2 | (3 - base) << 2 * (SEED - 1)
    if match.position:
        match.position += match.step
        match.length = min(match.length + 1, 64U) if is_hit else 0
        match.misses = match.misses << 1 | (not is_hit)
        if not is_hit and n_misses(match) >= MOST_MISSES or match.position == 0:
            match[0] = BaseMatch(0, 0, 0, 0)
    if model.pending and model.n_bases == model.pending_at + FETCH_DELAY:
        if match.length < SURE_LENGTH and model.pending[0]:
            try_match(model, model.pending[0])
        model.pending[0], model.pending = model.pending_at, NULL
    # Both strands hash alike. The hash picks the seeds that are used, so that copies agree on them.
    hash = combine(0, min(<uint32_t>model.recent & SEED_MASK, model.opposite))
    if not model.pending and hash & 0x300 <= (0x100 if model.has_counts else 0):
        model.pending, model.pending_at = model.index + (hash >> model.index_shift), model.n_bases
        prefetch(model.pending)


@cython.final
cdef class BaseModel:
    def __cinit__(self, BitCoder coder not None, bint has_counts):
        self.coder, self.has_counts = coder, has_counts
        self.history_memory, self.index_memory = Buffer(), Buffer()
        self.middle_memory, self.long_memory = Buffer(), Buffer()
        start_schedule(&self.schedule, 120000, 20, 130)

    cdef int start(self, size_t most_bases) except -1 nogil:
        cdef int index_bits = table_bits(most_bases // 4, 8, 22)
        self.history = <uint8_t*>self.history_memory.reset(most_bases + 1, 1)
        self.index = <uint32_t*>aligned_table(self.index_memory, sizeof(uint32_t) << index_bits)
        self.index_shift = 32 - index_bits
        self.count_bits = table_bits(2 * most_bases, 12, 22) & ~1
        cdef size_t size = sizeof(uint16_t) << self.count_bits
        if self.has_counts:
            self.middle_counts = <uint16_t*>aligned_table(self.middle_memory, size)
            self.long_counts = <uint16_t*>aligned_table(self.long_memory, size)
        return 0

    cdef uint32_t code(self, uint32_t base) noexcept nogil:
        cdef BaseMatch* match = &self.match
        cdef uint32_t expected = self.history[match.position] ^ (3 if match.step < 0 else 0)
        cdef uint32_t state = 0, node = 1, agreement
        cdef uint32_t* rows[4]
        cdef uint16_t* middle
        cdef uint16_t* longest
        cdef int shift
        if match.position:
            state = 1 + 8 * LENGTH_LEVELS[match.length] + min(n_misses(match), 7U)
        rows[0] = self.by_short[self.recent & (1 << 2 * SHORT_ORDER) - 1]
        rows[1] = self.by_match[state][expected]
        if self.has_counts:
            middle = middle_line(self, self.recent >> 4) + (self.recent & 15)
            longest = long_line(self, self.recent >> 4) + (self.recent & 15)
            prefetch(middle_line(self, self.recent))
            prefetch(long_line(self, self.recent))
            agreement = (state != 0) + (match.length >= LONG_ORDER)
            for shift in reversed(range(2)):
                rows[2] = self.by_middle[count_pair(middle[0], node)]
                rows[3] = self.by_long[agreement][count_pair(longest[0], node)]
                node += node + code_by_terms(
                    self.coder, &self.schedule, rows, 4, node, base >> shift & 1
                )
            count_base(middle, node & 3)
            count_base(longest, node & 3)
        else:
            for shift in reversed(range(2)):
                node += node + code_by_terms(
                    self.coder, &self.schedule, rows, 2, node, base >> shift & 1
                )
        follow(self, node & 3, node & 3 == expected)
        return node & 3
