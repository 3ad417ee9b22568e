"""The rules that keep their masses up to date in constant time."""

cimport cython
from libc.stdint cimport int64_t, uint64_t

from .rule cimport CountRule, expire_after
from .tables cimport Table, Tables

cdef int DRIFT_SHIFT = 5


@cython.final
cdef class AddConstant(CountRule):
    cdef double beta

    def __init__(self, Tables tables, double beta):
        CountRule.__init__(self, tables)
        self.beta = beta

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return <int64_t>count + self.beta

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        table.seen_mass = <int64_t>table.tokens + self.beta * table.distinct
        table.unseen_mass = self.beta * self.tables.unseen(table)


@cython.final
cdef class BraessSauer(CountRule):
    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return 2 if count == 1 else <int64_t>count + 0.75

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        table.seen_mass = (<int64_t>table.tokens + 0.75 * table.distinct
                           + 0.25 * self.tables.class_size(table, 1))
        table.unseen_mass = 0.5 * self.tables.unseen(table)


@cython.final
cdef class Ristad(CountRule):
    """The natural law of succession, divided through by n + 1 - s."""

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return <int64_t>count + 1

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        cdef double n = <int64_t>table.tokens, s = table.distinct
        table.seen_mass = n + s
        table.unseen_mass = s * (s + 1) / (n + 1 - s) if self.tables.unseen(table) else 0


@cython.final
cdef class AbsoluteDiscount(CountRule):
    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return <int64_t>count - table.unseen_mass / table.distinct

    cdef int refresh(self, Table* table) except -1 nogil:
        self.step(table, 0)
        expire_after(table, DRIFT_SHIFT)
        return 0

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        cdef double singletons = max(self.tables.class_size(table, 1), 1U)
        table.unseen_mass = min(singletons, 0.9 * table.distinct)
        if not self.tables.unseen(table):
            table.unseen_mass = 0
        table.seen_mass = <int64_t>table.tokens - table.unseen_mass


@cython.final
cdef class GoodTuring(CountRule):
    """The Orlitsky-Suresh hybrid: Good-Turing for a count whose next class is well filled."""

    def __init__(self, Tables tables):
        CountRule.__init__(self, tables)
        self.is_volatile = True

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        cdef int64_t r = count, above = self.tables.class_size(table, count + 1)
        if r > above:
            return r
        return <double>((above + 1) * (r + 1)) / self.tables.class_size(table, count)

    cdef int refresh(self, Table* table) except -1 nogil:
        cdef int64_t r = 1, total = table.tokens
        while r <= table.distinct and r * r <= <int64_t>table.tokens:
            total += excess(
                r, self.tables.class_size(table, r), self.tables.class_size(table, r + 1))
            r += 1
        table.seen_mass = total
        self.weigh_unseen(table)
        expire_after(table, DRIFT_SHIFT)
        return 0

    cdef uint64_t volatile_counts(self, const Table* table) noexcept nogil:
        cdef uint64_t r = 1, last = 1
        while r <= table.distinct and r * r <= 2 * table.tokens:
            if 4 * <uint64_t>self.tables.class_size(table, r) >= 3 * r:
                last = r
            r += 1
        return last + last // 8 + 2

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        # One symbol left class r for class r + 1, which changes the mass of r - 1, r and r + 1.
        cdef int64_t r = count - 1, change = 1
        cdef int64_t own = self.tables.class_size(table, r) if r else 0
        cdef int64_t new = self.tables.class_size(table, r + 1), below
        cdef int64_t above = self.tables.class_size(table, r + 2)
        if r <= max(own + 2, new, above):
            change += excess(r + 1, new, above) - excess(r + 1, new - 1, above)
            if r >= 1:
                change += excess(r, own, new) - excess(r, own + 1, new - 1)
            if r >= 2:
                below = self.tables.class_size(table, r - 1)
                change += excess(r - 1, below, own) - excess(r - 1, below, own + 1)
        table.seen_mass += change
        self.weigh_unseen(table)

    cdef inline void weigh_unseen(self, Table* table) noexcept nogil:
        table.unseen_mass = self.tables.class_size(table, 1) + 1 if self.tables.unseen(table) else 0


cdef inline int64_t excess(int64_t r, int64_t size, int64_t above) noexcept nogil:
    """What Good-Turing adds to the plain mass of the `size` symbols seen r times."""
    return (above + 1) * (r + 1) - size * r if size > 0 and r <= above else 0
