# Choose a key digit by digit, from the summed weights of several tables. Large tables take
# part through their trees; small ones, and the leaves met on the way, as loose entries.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..counting.schemes cimport MAX_ORDER
from ..counting.tables cimport ABSENT, SCANNED, TableEntry
from ..runtime.vectors cimport add_scaled
from .choices cimport LANE_BITS, LANES, UNKNOWN, Choices, choose_lane, choose_once
from .sum_trees cimport LEAF, SumTrees, TreeNode, add_from, digit


cdef struct TreeCursor:
    uint32_t branch
    bint by_place
    double scale
    const TableEntry* entries


cdef struct LooseEntry:
    uint32_t key
    double weight


cdef struct Descent:
    int n_cursors
    int n_loose
    TreeCursor cursors[MAX_ORDER + 1]
    LooseEntry loose[(MAX_ORDER + 1) * SCANNED]


cdef inline uint32_t leaf_key(const TreeCursor* cursor, uint32_t leaf) noexcept nogil:
    return leaf >> 1 if cursor.by_place else cursor.entries[leaf >> 1].symbol


cdef inline void sum_lanes(
    const Descent* descent, SumTrees trees, int level, double* sums
) noexcept nogil:
    cdef const TreeCursor* cursor
    cdef int i, j
    for j in range(LANES):
        sums[j] = 0
    for i in range(descent.n_cursors):
        cursor = &descent.cursors[i]
        add_scaled(sums, trees.node(cursor.branch).sums, cursor.scale)
    for i in range(descent.n_loose):
        add_from(sums, digit(descent.loose[i].key, level), descent.loose[i].weight)


cdef inline void enter_lane(Descent* descent, SumTrees trees, int level, int lane) noexcept nogil:
    cdef TreeCursor cursor
    cdef const TableEntry* entry
    cdef int kept = 0, i
    for i in range(descent.n_loose):
        descent.loose[kept] = descent.loose[i]
        kept += digit(descent.loose[i].key, level) == lane
    descent.n_loose, kept = kept, 0
    for i in range(descent.n_cursors):
        cursor = descent.cursors[i]
        cursor.branch = trees.node(cursor.branch).branches[lane]
        if cursor.branch & LEAF:
            entry = cursor.entries + (cursor.branch >> 1)
            descent.loose[descent.n_loose] = LooseEntry(
                leaf_key(&cursor, cursor.branch),
                cursor.scale * (entry.coded_weight if trees.weighted else 1))
            descent.n_loose += 1
        elif cursor.branch:
            descent.cursors[kept] = cursor
            kept += 1
    descent.n_cursors = kept


cdef inline int64_t choose_member(
    Descent* descent, SumTrees trees, Choices* choices, int height, uint32_t key
) noexcept nogil:
    """A key in proportion to its weight. ABSENT if a damaged stream points between keys."""
    cdef double[LANES] sums
    cdef int level = height - 1
    while level >= 0 and descent.n_cursors + descent.n_loose > 1:
        sum_lanes(descent, trees, level, sums)
        enter_lane(descent, trees, level, choose_once(choices, sums, digit(key, level)))
        level -= 1
    if descent.n_cursors == 0:
        return <int64_t>descent.loose[0].key if descent.n_loose else <int64_t>ABSENT
    # One tree is left, and its own sums serve.
    cdef uint32_t branch = descent.cursors[0].branch
    cdef const TreeNode* node
    cdef double point = UNKNOWN
    while branch and not branch & LEAF:
        node = trees.node(branch)
        branch = node.branches[choose_lane(choices, &node.sums[0], digit(key, level), &point)]
        level -= 1
    return <int64_t>leaf_key(&descent.cursors[0], branch) if branch else <int64_t>ABSENT


cdef inline int64_t choose_absent(
    Descent* descent, SumTrees trees, Choices* choices, int height, uint64_t limit, uint32_t key
) noexcept nogil:
    """Any key below `limit` that is not a member, all equally. Members must weigh 1."""
    cdef double[LANES] sums
    cdef int64_t base = 0
    cdef double span, left
    cdef int level, lane, j
    for level in range(height - 1, -1, -1):
        span, left = <int64_t>1 << (LANE_BITS * level), <int64_t>limit - base
        sum_lanes(descent, trees, level, sums)
        for j in range(LANES):
            sums[j] = min(span * (j + 1), left) - sums[j]
        lane = choose_once(choices, sums, digit(key, level))
        enter_lane(descent, trees, level, lane)
        base += <int64_t>lane << (LANE_BITS * level)
        if base >= <int64_t>limit:
            return ABSENT
    return <int64_t>ABSENT if descent.n_loose else base
