"""The hierarchical Pitman-Yor process, with one table for each symbol in each restaurant.

That is Kneser-Ney with one discount, and a strength added to the escape. Unless they are given,
each order above 0 learns both by AdaGrad, from the probabilities that the tokens got.
"""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from ..runtime.journal cimport Journal
from .kneser_ney cimport KneserNey, OrderDiscounts, set_discount
from .schemes cimport MAX_ORDER
from .tables cimport Table, Tables

cdef double DISCOUNT_RATE = 0.1, STRENGTH_RATE = 0.5


@cython.final
cdef class PitmanYor(KneserNey):
    cdef bint learns_strength
    cdef double squares[MAX_ORDER + 1][2]  # the summed squares of each order's two slopes

    def __init__(self, Tables tables, discount=None, strength=None):
        KneserNey.__init__(self, tables, "single" if discount is None else discount)
        self.learns_strength = strength is None
        self.observes_tokens = self.estimated or self.learns_strength
        for order in range(MAX_ORDER + 1):
            self.level(order).strength = 1 if strength is None else strength

    cdef int save(self, Journal journal) except -1:
        journal.save(None, self.squares, sizeof(self.squares))
        return KneserNey.save(self, journal)

    cdef void recount(self, int order, uint64_t before, uint64_t after) noexcept nogil:
        if not order:
            KneserNey.recount(self, order, before, after)

    cdef int observe(
        self, const Table* table, uint64_t count, double own, double passed
    ) except -1 nogil:
        cdef OrderDiscounts* level = self.level(table.order)
        cdef double* squares = self.squares[table.order]
        cdef double earned = passed * table.unseen_mass, slope
        if count:
            earned += own * self.weight(table, count)
        if self.learns_strength:
            slope = passed - earned / (table.seen_mass + table.unseen_mass)
            level.strength = max(level.strength + STRENGTH_RATE * scaled(slope, squares), 0.0)
        if self.estimated:
            slope = passed * table.distinct - (own if count else 0)
            set_discount(level, min(
                max(level.discounts[0] + DISCOUNT_RATE * scaled(slope, squares + 1), 0.01), 0.99))
        return 0


cdef inline double scaled(double slope, double* squares) noexcept nogil:
    squares[0] += slope * slope
    return slope / sqrt(1 + squares[0])
