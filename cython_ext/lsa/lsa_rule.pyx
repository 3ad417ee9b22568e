"""The LSA as a refreshed rule."""

cimport cython
from libc.stdint cimport uint64_t

from ..counting.profiles cimport CountProfile, knot_count
from ..counting.refreshed_rule cimport RefreshedRule, Snapshot
from ..counting.tables cimport Table, Tables
from ..runtime.buffer cimport Buffer
from ..runtime.journal cimport Journal
from .kernel cimport MAX_DEPTH
from .pooling cimport (
    KINDS,
    PARTS,
    Part,
    end_round,
    hand_down,
    kind_of,
    parts_for,
    stake,
    start_parts,
)
from .posterior cimport KNOT_BITS, Posterior, borrow_posterior, return_posterior


@cython.final
cdef class LsaRule(RefreshedRule):
    """With `pooled`, the contexts of a chain learn together how much to hand down."""
    cdef int shallowest, deepest
    cdef Posterior posterior  # borrowed between `enter` and `leave`
    cdef Buffer parts
    cdef uint64_t observed, round_end

    def __init__(self, Tables tables, int refresh_shift, int shallowest, int deepest, bint pooled):
        if not 0 <= shallowest <= deepest <= MAX_DEPTH:
            raise ValueError("the depths are out of range")
        # Shallow depths over a wide alphabet give weights like (r + 1)^depth, far from linear.
        finer = 2 if 2 <= deepest <= 8 and tables.alphabet >> deepest else 0
        RefreshedRule.__init__(self, tables, KNOT_BITS + finer, refresh_shift + finer)
        self.shallowest, self.deepest = shallowest, deepest
        self.observes_tokens, self.parts = pooled, Buffer()
        if pooled:
            start_parts(<Part*>self.parts.reset(PARTS, sizeof(Part)))

    cdef int save(self, Journal journal) except -1:
        journal.save(self.parts, self.parts.data, self.parts.size)
        journal.save(None, &self.observed, sizeof(self.observed))
        journal.save(None, &self.round_end, sizeof(self.round_end))
        return RefreshedRule.save(self, journal)

    cdef int enter(self) except -1:
        self.posterior = borrow_posterior()
        return 0

    cdef int leave(self) except -1:
        return_posterior(self.posterior)
        self.posterior = None
        return 0

    cdef int weigh_knots(
        self, const CountProfile* profile, int order, Snapshot* snapshot, size_t n_knots
    ) except -1 nogil:
        cdef double* weights = snapshot.weights
        cdef size_t knot
        self.posterior.fit_quickly(profile, self.shallowest, self.deepest)
        for knot in range(n_knots):
            weights[knot] = self.posterior.weight(knot_count(knot, self.knot_bits))
        # A token adds about weights[2] - weights[1] to the total. A new symbol keeps weights[1]
        # of that, and the unseen get the rest: exact at depth 1, and for a fixed discount.
        snapshot.escape_step = weights[2] - 2 * weights[1]
        if self.observes_tokens and order and profile.unseen:
            hand_down(parts_for(<Part*>self.parts.data, order, <uint64_t>profile.tokens),
                      profile, snapshot, n_knots, self.knot_bits)
        return 0

    cdef int observe(
        self, const Table* table, uint64_t count, double own, double passed
    ) except -1 nogil:
        if not table.unseen_mass:
            return 0
        cdef Part* parts = parts_for(<Part*>self.parts.data, table.order, table.tokens)
        cdef Snapshot* snapshot = self.snapshot(table)
        cdef double* weights = snapshot.weights
        cdef double ones = self.tables.class_size(table, 1), twos = self.tables.class_size(table, 2)
        parts[0].handed += passed * ones * snapshot.notes[0]
        parts[1].handed += passed * twos * snapshot.notes[1]
        parts[2].handed += passed * (table.distinct - ones - twos) * snapshot.notes[2]
        if count:
            parts[kind_of(count)].kept += own * weights[min(count, <uint64_t>KINDS)] * stake(count)
        self.observed += 1
        if self.observed >= self.round_end:
            end_round(<Part*>self.parts.data)
            self.end_generation()
            self.round_end = self.observed + self.observed // 4 + 256
        return 0
