"""Interpolated Kneser-Ney, with Chen and Goodman's three discounts or with one.

A chain already has the continuation counts. The discounts of each order follow its counts of
counts, token by token.
"""

from libc.stdint cimport int64_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.journal cimport Journal
from .rule cimport CountRule, expire_after
from .schemes cimport MAX_ORDER
from .tables cimport Table, Tables

cdef int DRIFT_SHIFT = 5
cdef double LEAST_DISCOUNT = 1e-9  # less is 0 but for rounding


cdef class KneserNey(CountRule):
    def __init__(self, Tables tables, discount="modified"):
        """`discount` is "modified", "single" or a number."""
        CountRule.__init__(self, tables)
        self.shares_statistics, self.levels = True, Buffer()
        self.modified, self.estimated = discount == "modified", isinstance(discount, str)
        self.levels.reset(MAX_ORDER + 1, sizeof(OrderDiscounts))
        for order in range(MAX_ORDER + 1):
            set_discount(self.level(order), 0.5 if self.estimated else discount)

    cdef int save(self, Journal journal) except -1:
        return journal.save(self.levels, self.levels.data, self.levels.size)

    cdef void recount(self, int order, uint64_t before, uint64_t after) noexcept nogil:
        cdef OrderDiscounts* level = self.level(order)
        if before > 4 or not self.estimated:
            return
        level.sizes[before] -= 1  # the first and the last are never read
        level.sizes[min(after, 5U)] += 1
        cdef double n1 = <int64_t>level.sizes[1], n2 = <int64_t>level.sizes[2]
        cdef double n3 = <int64_t>level.sizes[3], n4 = <int64_t>level.sizes[4]
        cdef double single = n1 / (n1 + 2 * n2) if n1 and n2 else 0.5
        set_discount(level, single)
        if not self.modified:
            return
        if n1 and n2 and n3:
            level.discounts[1] = 2 - 3 * single * n3 / n2
            level.discounts[2] = 3 - 4 * single * n4 / n3
            if min(level.discounts[1], level.discounts[2]) > LEAST_DISCOUNT:
                return
        level.discounts[0], level.discounts[1], level.discounts[2] = 0.5, 1, 1.5  # as KenLM's

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        cdef double own = <int64_t>count - self.level(table.order).discounts[min(count, 3U) - 1]
        return own if table.order else own + freed(self, table) / <int64_t>self.tables.alphabet

    cdef int refresh(self, Table* table) except -1 nogil:
        self.step(table, 0)
        expire_after(table, DRIFT_SHIFT)
        return 0

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        table.unseen_mass = freed(self, table)
        if not table.order:  # the uniform law comes next, and the seen symbols have their part
            table.unseen_mass *= self.tables.unseen(table) / <int64_t>self.tables.alphabet
        table.seen_mass = (
            <int64_t>table.tokens + self.level(table.order).strength - table.unseen_mass)


cdef inline double freed(KneserNey self, const Table* table) noexcept nogil:
    """The mass that goes to the shorter context."""
    cdef const OrderDiscounts* level = self.level(table.order)
    if not self.modified:
        return level.strength + level.discounts[0] * table.distinct
    cdef double ones = self.tables.class_size(table, 1), twos = self.tables.class_size(table, 2)
    return (level.discounts[0] * ones + level.discounts[1] * twos
            + level.discounts[2] * (table.distinct - ones - twos))
