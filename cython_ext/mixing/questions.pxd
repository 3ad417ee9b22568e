# Answers to yes-or-no questions, most of which are nearly certain. What is learnt about them
# carries over from text to text, so a prior holds it.
#
# A question has traits, which mean the same in every text, and contexts, which need not. If its
# first trait has nearly always brought one answer, that is all that is used. Otherwise each trait
# adds a weight to the logit, and each context a term for its history.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.range_coder cimport TOTAL
from .bit_coder cimport BitCoder, code_bit
from .histories cimport N_HISTORIES, HistoryTables

cdef enum:
    N_TRAITS = 6
    N_CONTEXTS = 7
    N_TOPICS = 5    # each has its own terms
    N_LEANINGS = 4  # ranges of the sum of the weights
    HABIT_BITS = 13
    WEIGHT_BITS = 14
    CERTAIN = 1 << 20  # the habit of a question that is always answered yes
    HABIT_MEMORY = 8   # as a power of 2
    FIRM = CERTAIN - CERTAIN // 64  # a habit that is wrong once in 128
    LEAST_SIZE = 1 << 12


cdef struct Lore:
    # All zeros is knowing nothing.
    int32_t habits[1 << HABIT_BITS]  # by the first trait; from -CERTAIN to CERTAIN
    uint32_t weights[1 << WEIGHT_BITS]
    uint32_t terms[N_TOPICS][N_CONTEXTS][N_LEANINGS][N_HISTORIES]


cdef struct Cell:
    uint8_t check
    uint8_t history


@cython.final
cdef class Questions:
    cdef uint32_t traits[N_TRAITS]  # the caller sets these before `weigh`
    cdef uint32_t contexts[N_CONTEXTS]

    cdef BitCoder coder
    cdef bint learning  # whether the lore changes
    cdef Buffer lore_memory, cell_memory
    cdef Lore* lore
    cdef Cell* cells
    cdef int shift
    cdef HistoryTables histories

    # The question is "is it `candidate`?", and `sort` says what such candidates have in common.
    cdef bint weigh(self, int topic, uint32_t sort, uint32_t candidate, bint answer) noexcept nogil

    cdef inline int32_t* habit(self, uint32_t trait, uint32_t sort) noexcept nogil:
        return self.lore.habits + (place_of(trait, sort) >> (32 - HABIT_BITS))

    cdef inline bint follow(self, int32_t habit, bint answer) noexcept nogil:
        """Code the answer by its habit alone."""
        cdef int32_t no_size = (CERTAIN - habit) * (TOTAL // (2 * CERTAIN))
        no_size = min(max(no_size, <int32_t>LEAST_SIZE), TOTAL - LEAST_SIZE)
        return code_bit(self.coder, no_size, answer)

    cdef inline void update(self, int32_t* habit, bint answer) noexcept nogil:
        cdef int32_t change = (2 * answer - 1) * CERTAIN - habit[0]
        if self.learning:
            habit[0] += (change + (1 << HABIT_MEMORY >> 1)) >> HABIT_MEMORY


cdef inline uint32_t place_of(uint32_t trait, uint32_t sort) noexcept nogil:
    return (trait + sort * 0x3D4D51CBU) * 0x9E3779B1U


cdef inline bint is_firm(int32_t habit) noexcept nogil:
    return <uint32_t>(habit + FIRM) > 2U * FIRM
