# All that the coder derives from an engine's large tables: a tree of each one's weights, a tree
# of its members, and its ranking. Each is built when a stream first needs it.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..counting.engine cimport Engine
from ..counting.tables cimport ROOT, Table, TableEntry, Tables
from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from ..runtime.portable_math cimport floor_log2
from .choices cimport LANE_BITS
from .count_order cimport CountOrder, Ranking
from .sum_trees cimport SumTree, SumTrees


@cython.final
cdef class Forest:
    cdef Engine engine
    cdef Tables tables
    cdef readonly uint64_t tokens  # that the engine had learned when this was made
    cdef SumTrees weights, members
    cdef CountOrder order  # for a volatile rule, except in a chain, whose sum needs whole trees
    cdef Buffer missed     # the trees that marked streams had to build

    # Have the engine's next rewind take back what happens here from now on.
    cdef int follow_journal(self) except -1
    # Under a journal, call before copying the weights of a table's entries from `first` on.
    cdef int save_weights(self, uint32_t index, const SumTree* tree, uint32_t first) except -1 nogil
    # Give a tree that needs weights those that appending its entries would give now, or empty it.
    cdef void fill_weights(self, const Table* table, SumTree* tree) noexcept nogil
    # The table's tree of members, whose symbols are below `limit`.
    cdef SumTree* member_tree(self, uint32_t index, uint64_t limit) except NULL nogil

    cdef inline float coded_weight(
        self, const Table* table, size_t place, const Ranking* ranking
    ) noexcept nogil:
        cdef uint64_t count = self.tables.entries(table)[place].count
        if ranking and count <= ranking.limit:
            return 0
        return self.count_weight(table, count)

    cdef inline float count_weight(self, const Table* table, uint64_t count) noexcept nogil:
        cdef double weight = self.engine.rule.weight(table, count)
        return <float>(min(weight, 1e30) if weight > 1e-30 else 1e-30)

    # The table's tree, with every entry in it and, if `stale`, every weight copied afresh.
    # Also finds the table's ranking, if it has volatile counts.
    cdef inline SumTree* weight_tree(
        self, uint32_t index, int height, bint stale, Ranking** ranked
    ) except NULL nogil:
        cdef Table* table = self.tables.get(index)
        cdef TableEntry* entries = self.tables.entries(table)
        cdef SumTree* tree = self.weights.tree(index, height)
        cdef Ranking* ranking = NULL
        cdef uint32_t place
        if unlikely(tree.needs_weights):
            self.fill_weights(table, tree)
            tree, stale = self.weights.tree(index, height), False
        if self.order is not None:
            ranking = self.order.ranking(index)
            if stale or ranking.size == ranking.room:
                self.order.sort(
                    ranking, entries, table.distinct, self.engine.rule.volatile_counts(table))
                stale = True
        if unlikely(self.tables.journal is not None):
            self.save_weights(index, tree, 0 if stale else tree.size)
        if stale:
            for place in range(tree.size):
                entries[place].coded_weight = self.coded_weight(table, place, ranking)
            self.weights.resum(tree.top, entries, tree.height - 1)
        while tree.size < table.distinct:
            entries[tree.size].coded_weight = self.coded_weight(table, tree.size, ranking)
            self.weights.append(tree, entries, index == ROOT)
        ranked[0] = ranking
        return tree


cdef inline int digits(uint64_t limit) noexcept nogil:
    """How many digits the keys below `limit` have."""
    return floor_log2((limit - 1) | 1) // LANE_BITS + 1 if limit else 1
