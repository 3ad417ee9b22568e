cimport cython
from libc.stdint cimport uint32_t

from ..counting.rule cimport CountRule
from ..counting.tables cimport Table
from ..runtime.int_map cimport IntMap
from .counter cimport CountedNgram


@cython.final
cdef class Weigher:
    cdef CountRule rule
    cdef int order     # of its tables, as the rule sees them
    cdef IntMap known  # from a small profile to its table

    # A table with counts number `which`, that the rule has refreshed. Valid until the next call.
    cdef const Table* table(
        self, const CountedNgram* counted, size_t n, int which
    ) except NULL nogil


cdef inline int check_sizes(const uint32_t[::1] sizes, size_t total) except -1:
    cdef Py_ssize_t i
    for i in range(sizes.shape[0]):
        total -= sizes[i]
    if total:
        raise ValueError("the contexts do not add up to the n-grams")
    return 0
