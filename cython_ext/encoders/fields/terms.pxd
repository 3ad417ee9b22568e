cimport cython
from libc.stdint cimport uint32_t

from ...codecs.fields.plan cimport MOST_TERMS, Term
from ...runtime.buffer cimport Buffer
from .points cimport FitPoints
from .regression cimport MOST_POINTS, MOST_REGRESSORS
from .sample cimport TargetColumn


cdef struct Formula:
    Term terms[MOST_TERMS]
    uint32_t n_terms
    double cost  # about the bits in an error


@cython.final
cdef class TermSearch:
    """Looks for the terms whose sum comes nearest to a column's numbers."""
    cdef TargetColumn target
    cdef double per_step                # 1 over a typical step between the numbers
    cdef FitPoints points                  # rows that hold numbers
    cdef double amounts[MOST_POINTS]    # theirs
    cdef double errors[MOST_POINTS]     # of the last formula that was tried
    cdef Term regressors[MOST_REGRESSORS]
    cdef uint32_t n_regressors
    cdef Buffer memory, point_memory

    # Give the target's recipe its terms, and a first key if they need one.
    cdef int find_terms(self) except -1 nogil
