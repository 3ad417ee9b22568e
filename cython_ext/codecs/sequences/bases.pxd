cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from .terms cimport TermSchedule

cdef enum:
    SHORT_ORDER = 4
    N_MATCH_STATES = 1 + 12 * 8
    N_COUNT_PAIRS = 32 * 32


cdef struct BaseMatch:
    uint32_t position  # of the base that is expected, or 0 for none
    int step           # 1, or -1 along the opposite strand
    uint32_t length    # of the agreement since the last miss
    uint32_t misses    # a bit for each of the latest 16 bases


@cython.final
cdef class BaseModel:
    """Predicts the bases A, C, G and T, as 0 to 3."""
    cdef BitCoder coder
    cdef TermSchedule schedule
    cdef bint has_counts
    cdef Buffer history_memory, index_memory, middle_memory, long_memory
    cdef uint8_t* history
    cdef uint32_t n_bases
    cdef uint64_t recent      # two bits for each base, the newest lowest
    cdef uint32_t opposite    # the latest seed, as the other strand has it
    cdef uint32_t* index      # by seed: the place after it
    cdef uint32_t* pending    # the entry of a seed, which has had time to be fetched
    cdef uint32_t pending_at
    cdef int index_shift
    cdef BaseMatch match
    cdef uint16_t* middle_counts  # by context: four bits for each base
    cdef uint16_t* long_counts
    cdef int count_bits
    cdef uint32_t by_short[1 << 2 * SHORT_ORDER][4]
    cdef uint32_t by_match[N_MATCH_STATES][4][4]
    cdef uint32_t by_middle[N_COUNT_PAIRS][4]
    cdef uint32_t by_long[3][N_COUNT_PAIRS][4]

    cdef int start(self, size_t most_bases) except -1 nogil
    cdef uint32_t code(self, uint32_t base) noexcept nogil
