# The weight that a table gives to the symbols of the next longer context.
#
# Summing it at every escape takes quadratic time where one context, such as a comma, keeps
# bringing new symbols. So the sum of a large context is kept, and brought up to date from a log
# of what the shorter table has counted since. Weights are whole or half, so every sum is exact,
# and no result depends on what is kept.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap
from .tables cimport Table, Tables


@cython.final
cdef class Overlaps:
    cdef Tables tables
    cdef double discount  # a symbol weighs its count less this
    cdef bint is_current  # or else all that is kept must be forgotten
    cdef IntMap places    # from a longer table to its place in `kept`
    cdef Buffer kept, nodes, log

    # Call before `table` counts the token with this number once more.
    cdef int note(self, Table* table, uint32_t number) except -1 nogil
    # With a `height`, which is the hex digits in a number, `by_digit` may follow.
    cdef double total(self, const Table* table, const Table* longer, int height) except -1 nogil
    # The sixteen parts of it whose numbers go on from `prefix` with each digit at `level`.
    cdef void by_digit(
        self, const Table* table, const Table* longer, uint64_t prefix, int level, double* weights
    ) noexcept nogil
