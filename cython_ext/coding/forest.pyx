"""Trees that outlast a stream, so that short texts do not each build those of a trained model."""

cimport cython
from libc.float cimport FLT_MAX
from libc.stdint cimport uint32_t, uint64_t

from ..counting.engine cimport Engine
from ..counting.tables cimport ROOT, SCANNED, Table, TableEntry
from ..runtime.buffer cimport Buffer
from ..runtime.journal cimport Journal
from .count_order cimport CountOrder, Ranking
from .sum_trees cimport SumTree, SumTrees

# Floats whose total is below so many times the least of them have exact sums, in any order.
cdef double EXACT_RANGE = 1 << (53 - 24)

cdef enum:
    LOW_COUNTS = 16  # most entries have a count below this


cdef struct MissedTree:
    uint32_t index
    uint64_t limit  # of a tree of members; 0 for one of weights


@cython.final
cdef class Forest:
    """It serves streams that start while the engine's counts are those that it was made with."""

    def __init__(self, Engine engine not None):
        self.engine, self.tables, self.tokens = engine, engine.tables, engine.tokens
        self.weights, self.members, self.missed = SumTrees(True), SumTrees(False), Buffer()
        self.order = CountOrder() if engine.rule.is_volatile and not engine.scheme.chained else None

    def build_missed(self):
        """Build for good the trees that marked streams had to. The engine must not be marked."""
        use_journal(self, None)
        self.engine.rule.enter()
        try:
            while self.missed.size:
                self.missed.size -= sizeof(MissedTree)
                build_tree(self, (<MissedTree*>(self.missed.data + self.missed.size))[0])
        finally:
            self.engine.rule.leave()

    cdef int follow_journal(self) except -1:
        return use_journal(self, self.tables.journal)

    cdef int save_weights(
        self, uint32_t index, const SumTree* tree, uint32_t first
    ) except -1 nogil:
        cdef Table* table = self.tables.get(index)
        note_if_missed(self, tree, MissedTree(index, 0))
        if first < tree.size:
            self.weights.save_below(tree.top)
        return self.tables.journal.save(
            self.tables.pool, self.tables.entries(table) + first,
            (table.distinct - first) * sizeof(TableEntry))

    cdef void fill_weights(self, const Table* table, SumTree* tree) noexcept nogil:
        # The journal needs none of this, since a rewind makes the tree need weights again.
        cdef TableEntry* entries = self.tables.entries(table)
        cdef float[LOW_COUNTS] of_count
        cdef float least = FLT_MAX
        cdef uint64_t count
        cdef uint32_t place
        for count in range(1, LOW_COUNTS):
            of_count[count] = self.count_weight(table, count)
            least = min(least, of_count[count])
        for place in range(tree.size):
            count = entries[place].count
            if count < LOW_COUNTS:
                entries[place].coded_weight = of_count[count]
            else:
                entries[place].coded_weight = self.count_weight(table, count)
                least = min(least, entries[place].coded_weight)
        tree.needs_weights = False
        if self.weights.resum(tree.top, entries, tree.height - 1) >= least * EXACT_RANGE:
            tree.size = tree.height = 0

    cdef SumTree* member_tree(self, uint32_t index, uint64_t limit) except NULL nogil:
        cdef Table* table = self.tables.get(index)
        cdef SumTree* tree = self.members.tree(index, digits(limit))
        note_if_missed(self, tree, MissedTree(index, limit))
        while tree.size < table.distinct:
            self.members.append(tree, self.tables.entries(table), False)
        return tree


cdef int use_journal(Forest self, Journal journal) except -1:
    self.weights.use_journal(journal)
    self.members.use_journal(journal)
    if self.order is not None:
        self.order.use_journal(journal)
    return 0


cdef inline int note_if_missed(Forest self, const SumTree* tree, MissedTree miss) except -1 nogil:
    if tree.size == 0 and self.weights.journal is not None:
        (<MissedTree*>self.missed.extend(1, sizeof(MissedTree)))[0] = miss
    return 0


cdef int build_tree(Forest self, MissedTree miss) except -1:
    """The very tree that a stream would build on first coming to the table."""
    if miss.index >= len(self.tables) or self.tables.get(miss.index).distinct <= SCANNED:
        return 0  # it was the stream that filled this table
    cdef Table* table = self.tables.get(miss.index)
    cdef uint64_t known = self.tables.get(ROOT).distinct
    cdef Ranking* ranking
    if miss.limit:
        self.member_tree(miss.index, miss.limit if miss.index == ROOT else known)
        return 0
    if self.engine.rule.shares_statistics and miss.index != ROOT:
        # Its weights depend on what a stream has counted before it comes here.
        if not self.weights.tree(miss.index, digits(known)).needs_weights:
            self.weight_tree(miss.index, digits(known), False, &ranking).needs_weights = True
        return 0
    if table.tokens >= table.stale_at:
        if self.engine.scheme.chained:
            return 0  # its weights may depend on what the rule learns from a stream before then
        self.engine.rule.refresh(table)
    self.weight_tree(miss.index, digits(known), False, &ranking)
    return 0
