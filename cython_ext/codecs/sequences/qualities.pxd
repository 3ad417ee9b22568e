cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from .terms cimport MOST_TERMS, TermSchedule

cdef enum:
    LEAST_SCORE = 33  # the bytes from ! to ~
    N_SCORES = 94


@cython.final
cdef class QualityModel:
    """Predicts the scores that say how sure a sequencer is of each base."""
    cdef BitCoder coder
    cdef TermSchedule schedule
    cdef bint is_full
    # The scores in use are numbered by rank. Node n of the tree decides whether the rank is over n.
    cdef uint32_t n_ranks
    cdef uint8_t ranks[256]
    cdef uint8_t scores[N_SCORES]
    cdef uint8_t root
    cdef uint8_t links[N_SCORES][2]  # to a node, or to LEAF + a rank
    cdef uint8_t levels[N_SCORES]    # a coarser rank, below 16
    cdef Buffer memory
    cdef uint32_t* tables[MOST_TERMS]

    # `counts` says how often each byte is a score. A decoder's are not read.
    cdef int start(self, const uint32_t* counts) except -1 nogil
    # `bases` has as many letters as `line`.
    cdef int code(self, uint8_t* line, const uint8_t* bases, size_t length) except -1 nogil
