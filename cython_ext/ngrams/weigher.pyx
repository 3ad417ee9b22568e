"""Turns the counts of each context into weights and an escape, by one of the core's rules."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..counting.engine cimport Engine
from ..counting.schemes cimport MAX_ORDER
from ..counting.tables cimport ROOT, Table, Tables
from ..lsa.pooling cimport Part, kind_of, parts_for
from ..runtime.int_map cimport IntMap, scatter
from .banded_pooling cimport Pooling, at_stake, band_of, handed_share
from .counter cimport PRUNED, CountedNgram

cdef size_t SMALL = 16  # a profile with no more symbols than this is likely to come again


@cython.final
cdef class Weigher:
    def __init__(self, Engine engine not None):
        """Takes over the rule of an engine, which can then predict no more."""
        self.rule = engine.rule
        forget(self)

    @property
    def pools(self):
        return self.rule.observes_tokens and not self.rule.shares_statistics

    def __len__(self):
        """The number of profiles that it remembers."""
        return self.known.size

    cdef const Table* table(
        self, const CountedNgram* counted, size_t n, int which
    ) except NULL nogil:
        cdef uint64_t key = 0
        cdef size_t index = ROOT, used = self.rule.tables.pool.size, i
        if n <= SMALL:
            for i in range(n):
                key += scatter(counted[i].counts[which])
            index = self.known.get(key)
            if index:
                return self.rule.tables.get(index)
            index = self.known.size + 1
            self.known.add(key, index)
            self.rule.tables.ensure(index + 1)
        cdef Table* table = self.rule.tables.get(index)
        table.tokens, table.distinct, table.capacity_bits, table.order = 0, 0, 0, self.order
        for i in range(n):
            if counted[i].counts[which]:
                self.rule.tables.add(
                    table, self.rule.tables.insert(table, i), counted[i].counts[which])
        if table.tokens:
            self.rule.refresh(table)
        if index == ROOT:  # its entries stay where they are until the next table takes their room
            self.rule.tables.pool.size = used
        return table

    def weigh(self, const uint32_t[::1] sizes not None, const uint32_t[:, ::1] ngrams not None,
              int order, uint8_t[::1] pooling, float[::1] weights not None,
              float[::1] escapes not None):
        """Contexts of `order` words have `sizes` of the `ngrams` each. What is pruned or, with
        `pooling`, handed down goes to the escape, so each context's figures sum to 1.
        """
        cdef Pooling* pooled = NULL if pooling is None or not order else <Pooling*>&pooling[0]
        cdef size_t first = 0
        cdef Py_ssize_t context
        check_sizes(sizes, ngrams.shape[0])
        if weights.shape[0] != ngrams.shape[0] or escapes.shape[0] != sizes.shape[0]:
            raise ValueError("the arrays differ in length")
        if order != self.order and not self.pools:  # or the rule would pool a second time
            self.order = order
            forget(self)
        self.rule.enter()
        try:
            with nogil:
                for context in range(sizes.shape[0]):
                    escapes[context] = 1
                    if sizes[context]:
                        escapes[context] = weigh_context(
                            self, <const CountedNgram*>&ngrams[first, 0], sizes[context], order,
                            pooled, &weights[first])
                    first += sizes[context]
        finally:
            self.rule.leave()


def count_counts(Engine engine not None, const uint32_t[:, ::1] ngrams not None, int order):
    """Give a rule that shares statistics the counts of n-grams with `order` words of context."""
    cdef Py_ssize_t i
    if not 0 <= order <= MAX_ORDER:
        raise ValueError("the order is out of range")
    for i in range(ngrams.shape[0]):
        engine.rule.recount(order, 0, (<const CountedNgram*>&ngrams[i, 0]).counts[0])


cdef int forget(Weigher self) except -1:
    self.rule.tables, self.known = Tables(self.rule.tables.alphabet), IntMap()
    return 0


cdef inline double weigh_context(
    Weigher self, const CountedNgram* counted, size_t n, int order, Pooling* pooling, float* weights
) except -1 nogil:
    cdef const Table* table = self.table(counted, n, 0)
    cdef double escape = table.unseen_mass, scale = 1 / (table.seen_mass + table.unseen_mass)
    cdef double weight, kept
    cdef uint32_t count
    cdef size_t i
    cdef const Part* parts
    for i in range(n):
        count = counted[i].counts[0]
        weight = kept = self.rule.weight(table, count) if count else 0
        if counted[i].word & PRUNED:
            kept = 0
        elif pooling != NULL and table.unseen_mass:
            parts = parts_for(pooling.parts[band_of(pooling, counted[i].word)], order, table.tokens)
            kept -= handed_share(parts + kind_of(count)) * at_stake(self.rule, table, count)
            kept = max(kept, weight / 16)
        weights[i] = kept * scale
        escape += weight - kept
    return escape * scale
