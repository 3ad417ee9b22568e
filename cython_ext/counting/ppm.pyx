"""Prediction by partial matching, with Moffat's escape method C or Howard's method D."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..runtime.journal cimport Journal
from .overlaps cimport Overlaps
from .rule cimport CountRule
from .tables cimport Table, Tables


@cython.final
cdef class Ppm(CountRule):
    cdef double discount
    cdef Overlaps overlaps

    def __init__(self, Tables tables, str escape="d", str update_exclusion="on"):
        CountRule.__init__(self, tables)
        self.discount = 0.5 if escape == "d" else 0
        self.excludes, self.counts_all = True, update_exclusion == "off"
        self.overlaps = Overlaps(tables, self.discount)

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return <int64_t>count - self.discount

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        table.seen_mass = <int64_t>table.tokens - self.discount * table.distinct
        table.unseen_mass = (1 - self.discount) * table.distinct if self.tables.unseen(table) else 0

    cdef int note(self, Table* table, uint32_t number) except -1 nogil:
        return self.overlaps.note(table, number)

    cdef double excluded(self, const Table* table, const Table* longer, int height) except -1 nogil:
        return self.overlaps.total(table, longer, height)

    cdef void excluded_by_digit(
        self, const Table* table, const Table* longer, uint64_t prefix, int level, double* weights
    ) noexcept nogil:
        self.overlaps.by_digit(table, longer, prefix, level, weights)

    cdef int save(self, Journal journal) except -1:
        self.overlaps.is_current = False  # and so again after the rewind
        return journal.save(None, &self.overlaps.is_current, sizeof(bint))
