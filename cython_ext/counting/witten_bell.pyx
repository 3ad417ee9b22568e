"""Witten and Bell's rule: a context escapes once for each different symbol that it has seen."""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from .rule cimport CountRule
from .tables cimport Table, Tables


@cython.final
cdef class WittenBell(CountRule):
    def __init__(self, Tables tables, str update_exclusion="off"):
        CountRule.__init__(self, tables)
        self.counts_all = update_exclusion == "off"

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        table.seen_mass = <int64_t>table.tokens
        table.unseen_mass = table.distinct if table.order or self.tables.unseen(table) else 0
