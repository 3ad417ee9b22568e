"""The model of FASTQ's quality scores. Its tree keeps their order, so near scores learn as one."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder, code_bit, fail, tick
from ...runtime.buffer cimport Buffer
from ...runtime.range_coder cimport TOTAL
from .terms cimport code_by_terms, start_schedule

cdef enum:
    LEAF = 128
    N_LEVELS = 16
    N_PLACES = 320
    CONTEXTS_PER_TABLE = 4096


cdef int code_tree(
    QualityModel model, const uint64_t* below, uint32_t first, uint32_t last
) except -1 nogil:
    """The link to the tree of some ranks. `below` counts the scores under each rank."""
    cdef uint32_t node = first
    tick(model.coder)
    if first == last:
        return LEAF + first
    while node + 1 < last and below[node + 1] + below[node + 2] < below[first] + below[last + 1]:
        node += 1
    node = first + model.coder.code_below(node - first, last - first - 1)
    model.links[node][0] = code_tree(model, below, first, node)
    model.links[node][1] = code_tree(model, below, node + 1, last)
    return node


cdef inline uint32_t code_rank(
    QualityModel model, const uint32_t* contexts, int n_contexts, uint32_t rank
) noexcept nogil:
    cdef uint32_t* rows[MOST_TERMS]
    cdef uint32_t link = model.root
    cdef int i
    for i in range(n_contexts):
        rows[i] = model.tables[i] + contexts[i] * model.n_ranks
    while link < LEAF:
        link = model.links[link][
            code_by_terms(model.coder, &model.schedule, rows, n_contexts, link, rank > link)
        ]
    return link - LEAF


cdef inline uint32_t letter_code(uint8_t letter) noexcept nogil:
    """Two bits that tell A, C, G and T apart, and a third for N and what is not a letter."""
    return letter >> 1 & 3 | 4 * (letter & 0x48 != 0x40)


@cython.final
cdef class QualityModel:
    def __cinit__(self, BitCoder coder not None, bint is_full):
        self.coder, self.is_full, self.memory = coder, is_full, Buffer()
        if is_full:
            start_schedule(&self.schedule, 32000, 32, 50)
        else:
            start_schedule(&self.schedule, 60000, 24, 100)

    cdef int start(self, const uint32_t* counts) except -1 nogil:
        cdef uint64_t[N_SCORES + 1] below
        cdef uint32_t score, rank, i
        below[0] = 0
        tick(self.coder)
        for score in range(LEAST_SCORE, LEAST_SCORE + N_SCORES):
            if code_bit(self.coder, TOTAL // 2, counts[score] != 0):
                self.ranks[score], self.scores[self.n_ranks] = self.n_ranks, score
                below[self.n_ranks + 1] = below[self.n_ranks] + counts[score]
                self.n_ranks += 1
        if self.n_ranks == 0:
            fail("its qualities have no scores")
        self.root = code_tree(self, below, 0, self.n_ranks - 1)
        for rank in range(self.n_ranks):
            self.levels[rank] = rank * N_LEVELS // self.n_ranks
        cdef size_t size = CONTEXTS_PER_TABLE * self.n_ranks
        self.memory.reset((MOST_TERMS if self.is_full else 3) * size, sizeof(uint32_t))
        for i in range(MOST_TERMS if self.is_full else 3):
            self.tables[i] = <uint32_t*>self.memory.data + i * size
        return 0

    cdef int code(self, uint8_t* line, const uint8_t* bases, size_t length) except -1 nogil:
        cdef uint32_t[MOST_TERMS] contexts
        cdef uint32_t last = 0, second = 0, third = 0, rank, level, top = 0
        cdef uint32_t quick_mean = 0, slow_mean = 0, spread = 0  # in 256ths of a level
        cdef uint32_t letters = letter_code(bases[0]) & 3, place
        cdef uint32_t scale = 256 * N_LEVELS // self.n_ranks
        cdef const uint8_t* levels = self.levels
        cdef size_t i
        for i in range(length):
            tick(self.coder)
            letters = letters << 2 | letter_code(bases[min(i + 1, length - 1)]) & 3
            place = i if i < 256 else min(256 + i // 256, N_PLACES - 1)
            contexts[0] = last * 32 + (levels[second] << 1 | (second == last))
            contexts[1] = (slow_mean >> 7) * 32 + (quick_mean >> 7)
            contexts[2] = place * 8 + letter_code(bases[i]) if length <= 1000 else letters & 0xFF
            if self.is_full:
                contexts[3] = min(spread >> 6, 15U) << 8 | levels[third] << 4 | levels[last]
                contexts[4] = letters & 0x3FF | (levels[last] >> 2) << 10
                contexts[5] = top * 32 + (slow_mean >> 7)
                rank = code_rank(self, contexts, MOST_TERMS, self.ranks[line[i]])
            else:
                rank = code_rank(self, contexts, 3, self.ranks[line[i]])
            line[i], level = self.scores[rank], rank * scale
            if i == 0:
                quick_mean = slow_mean = level
            quick_mean, slow_mean = (3 * quick_mean + level) // 4, (23 * slow_mean + level) // 24
            spread = (7 * spread + (max(rank, last) - min(rank, last)) * scale) // 8
            top = max(top, rank) if i % 8 else max(rank, last, second, third)
            last, second, third = rank, last, second
        return 0
