"""The base rule: plain counts, with masses in closed form."""

from libc.stdint cimport UINT64_MAX, uint32_t, uint64_t

from ..runtime.journal cimport Journal
from .tables cimport Table, Tables


cdef class CountRule:
    def __init__(self, Tables tables not None):
        self.tables = tables

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return <long long>count

    cdef int refresh(self, Table* table) except -1 nogil:
        self.step(table, 0)
        table.stale_at = UINT64_MAX
        return 0

    cdef uint64_t volatile_counts(self, const Table* table) noexcept nogil:
        return 0

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        table.seen_mass, table.unseen_mass = <long long>table.tokens, 0

    cdef int observe(
        self, const Table* table, uint64_t count, double own, double passed
    ) except -1 nogil:
        return 0

    cdef void recount(self, int order, uint64_t before, uint64_t after) noexcept nogil:
        pass

    cdef int note(self, Table* table, uint32_t number) except -1 nogil:
        return 0

    cdef double excluded(self, const Table* table, const Table* longer, int height) except -1 nogil:
        return 0

    cdef void excluded_by_digit(
        self, const Table* table, const Table* longer, uint64_t prefix, int level, double* weights
    ) noexcept nogil:
        pass

    cdef int save(self, Journal journal) except -1:
        return 0

    cdef int enter(self) except -1:
        return 0

    cdef int leave(self) except -1:
        return 0
