# Cumulative weights for the range coder, as in a Fenwick tree, but sparse and over the hex digits
# of a key. Each large table has one. A node holds the running sums of its sixteen branches'
# weights.
# A branch with one entry is a leaf at any level.
#
# The sums of a node never decrease from one lane to the next: a weight that grows is added to
# a run of lanes, which rounding cannot reorder, and one that shrinks has its path summed anew.

cimport cython
from libc.stdint cimport uint32_t

from ..counting.tables cimport TableEntry
from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from ..runtime.journal cimport Journal
from ..runtime.vectors cimport RAMP, add_scaled
from .choices cimport LANE_BITS, LANES

cdef enum:
    LEAF = 1  # a branch is 0 if empty, 2 * place + LEAF for an entry, or 2 * index for a node


cdef struct TreeNode:
    double sums[LANES]
    uint32_t branches[LANES]


cdef struct SumTree:
    uint32_t top   # a branch
    uint32_t size  # it holds this many of its table's first entries
    int height     # its keys have this many digits
    bint needs_weights  # only its shape is right: whoever comes to it first must weigh it


@cython.final
cdef class SumTrees:
    cdef Buffer nodes
    cdef Buffer trees
    cdef bint weighted  # an entry weighs its `coded_weight`, or else 1
    cdef Journal journal  # or None
    cdef size_t n_kept    # the nodes that are older than the journal

    cdef inline TreeNode* node(self, uint32_t branch) noexcept nogil:
        return <TreeNode*>self.nodes.data + (branch >> 1)

    cdef inline double total(self, const SumTree* tree) noexcept nogil:
        return self.node(tree.top).sums[LANES - 1]

    # The tree of a table, at least `height` digits tall. Valid until the next call.
    cdef SumTree* tree(self, size_t table, int height) except NULL nogil
    # Add the next entry. Its key is its place if `by_place`, and else its symbol.
    cdef int append(self, SumTree* tree, const TableEntry* entries, bint by_place) except -1 nogil

    cdef int use_journal(self, Journal journal) except -1
    # Save to the journal, if there is one, the nodes on the way to a key, or all below a branch.
    cdef int save_path(self, const SumTree* tree, uint32_t key) except -1 nogil
    cdef int save_below(self, uint32_t branch) except -1 nogil

    cdef inline int reweigh(
        self, const SumTree* tree, TableEntry* entries, uint32_t place, uint32_t key, float weight
    ) except -1 nogil:
        cdef double growth = <double>weight - entries[place].coded_weight
        cdef uint32_t branch = tree.top
        cdef int level = tree.height - 1
        if unlikely(self.journal is not None):
            self.save_path(tree, key)
        entries[place].coded_weight = weight
        if growth < 0:
            self.resum_path(branch, entries, key, level)
            return 0
        while growth and not branch & LEAF:
            add_from(self.node(branch).sums, digit(key, level), growth)
            branch = self.node(branch).branches[digit(key, level)]
            level -= 1
        return 0

    cdef void resum_path(
        self, uint32_t branch, const TableEntry* entries, uint32_t key, int level
    ) noexcept nogil
    # Sum a weighted tree anew from a node at this level down, and return its weight.
    cdef double resum(self, uint32_t branch, const TableEntry* entries, int level) noexcept nogil


cdef inline int digit(uint32_t key, int level) noexcept nogil:
    return key >> (LANE_BITS * level) & (LANES - 1)


cdef inline void add_from(double* sums, int lane, double weight) noexcept nogil:
    add_scaled(sums, RAMP + LANES - lane, weight)
