"""Growth and upkeep of the sum trees."""

cimport cython
from libc.stdint cimport UINT32_MAX, uint32_t

from ..counting.tables cimport TableEntry
from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from ..runtime.journal cimport Journal
from .choices cimport LANES

cdef float[2] IS_LEAF = [0, 1]


@cython.final
cdef class SumTrees:
    def __init__(self, bint weighted):
        self.nodes, self.trees, self.weighted = Buffer(), Buffer(), weighted
        new_node(self)  # so that no node's branch is 0

    cdef SumTree* tree(self, size_t table, int height) except NULL nogil:
        self.trees.hold(table + 1, sizeof(SumTree))
        cdef SumTree* tree = <SumTree*>self.trees.data + table
        cdef uint32_t top
        if self.journal is not None:
            self.journal.save(self.trees, tree, sizeof(SumTree))
        while tree.height < height:
            top = new_node(self)
            if tree.size:
                self.node(top).branches[0] = tree.top
                add_from(self.node(top).sums, 0, self.node(tree.top).sums[LANES - 1])
                tree.height += 1
            else:
                tree.height = height
            tree.top = top
        return tree

    cdef int append(self, SumTree* tree, const TableEntry* entries, bint by_place) except -1 nogil:
        cdef uint32_t place = tree.size, branch = tree.top, below, other
        cdef uint32_t key = place if by_place else entries[place].symbol
        cdef int level, lane
        if self.journal is not None:
            self.save_path(tree, key)
        for level in range(tree.height - 1, -1, -1):
            lane = digit(key, level)
            add_from(self.node(branch).sums, lane, weight_of(self, 2 * place + LEAF, entries))
            below = self.node(branch).branches[lane]
            if below == 0:
                self.node(branch).branches[lane] = 2 * place + LEAF
                break
            if below & LEAF:
                # Keys differ, so this is not the last level: push the other entry down.
                other, below = below, new_node(self)
                self.node(branch).branches[lane] = below
                lane = digit(other >> 1 if by_place else entries[other >> 1].symbol, level - 1)
                self.node(below).branches[lane] = other
                add_from(self.node(below).sums, lane, weight_of(self, other, entries))
            branch = below
        tree.size += 1
        return 0

    cdef int use_journal(self, Journal journal) except -1:
        self.journal, self.n_kept = journal, self.nodes.size // sizeof(TreeNode)
        return 0 if journal is None else journal.save_size(self.nodes)

    cdef int save_path(self, const SumTree* tree, uint32_t key) except -1 nogil:
        cdef uint32_t branch = tree.top
        cdef int level = tree.height - 1
        while branch and not branch & LEAF:
            save_node(self, branch)
            branch = self.node(branch).branches[digit(key, level)]
            level -= 1
        return 0

    cdef int save_below(self, uint32_t branch) except -1 nogil:
        cdef int lane
        if branch and not branch & LEAF:
            save_node(self, branch)
            for lane in range(LANES):
                self.save_below(self.node(branch).branches[lane])
        return 0

    cdef void resum_path(
        self, uint32_t branch, const TableEntry* entries, uint32_t key, int level
    ) noexcept nogil:
        if not branch & LEAF:
            self.resum_path(self.node(branch).branches[digit(key, level)], entries, key, level - 1)
            sum_node(self, self.node(branch), entries)

    cdef double resum(self, uint32_t branch, const TableEntry* entries, int level) noexcept nogil:
        cdef TreeNode* node = self.node(branch)
        cdef uint32_t[LANES] children
        cdef int n_children = 0, i
        if level == 0:
            return sum_leaves(node, entries)
        for i in range(LANES):
            children[n_children] = node.branches[i]
            n_children += (node.branches[i] != 0) - (node.branches[i] & LEAF)
        for i in range(n_children):
            prefetch(self.node(children[i]).branches)
        for i in range(n_children):
            self.resum(children[i], entries, level - 1)
        return sum_node(self, node, entries)


cdef uint32_t new_node(SumTrees self) except? 0 nogil:
    cdef size_t index = self.nodes.size // sizeof(TreeNode)
    if index == UINT32_MAX // 2:
        raise MemoryError("the model has outgrown its tables")
    self.nodes.extend(1, sizeof(TreeNode))
    return 2 * index


cdef int save_node(SumTrees self, uint32_t branch) except -1 nogil:
    if self.journal is not None and branch >> 1 < self.n_kept:
        self.journal.save(self.nodes, self.node(branch), sizeof(TreeNode))
    return 0


cdef inline double weight_of(
    SumTrees self, uint32_t branch, const TableEntry* entries
) noexcept nogil:
    if branch & LEAF:
        return entries[branch >> 1].coded_weight if self.weighted else 1
    return self.node(branch).sums[LANES - 1]  # node 0, the empty branch, stays all zeros


cdef inline double sum_node(
    SumTrees self, TreeNode* node, const TableEntry* entries
) noexcept nogil:
    cdef double total = 0
    cdef int lane
    for lane in range(LANES):
        total += weight_of(self, node.branches[lane], entries)
        node.sums[lane] = total
    return total


cdef inline double sum_leaves(TreeNode* node, const TableEntry* entries) noexcept nogil:
    """`sum_node` for the last level, which has most nodes, with no jump to guess wrong."""
    cdef double total = 0
    cdef uint32_t branch
    cdef int lane
    for lane in range(LANES):
        branch = node.branches[lane]
        total += entries[branch >> 1].coded_weight * IS_LEAF[branch & LEAF]
        node.sums[lane] = total
    return total
