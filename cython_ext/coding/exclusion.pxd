# Codes a token as PPM does: an escape from each context that lacks it, and then a choice among
# the symbols that no longer context has seen.

from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..counting.engine cimport TokenLookup
from ..counting.tables cimport ABSENT, ROOT, Table, TableEntry
from .choices cimport LANE_BITS, LANES, Choices, choose_bit, choose_once
from .forest cimport Forest
from .sum_trees cimport LEAF, SumTree, TreeNode, digit


cdef inline int choose_excluding(
    Forest forest, Choices* choices, const SumTree* trees, const TokenLookup* lookup,
    int64_t* number,
) except -1 nogil:
    """Whether some table of the path holds the token. If so this sets its `number`, to ABSENT if
    the stream is damaged. Only an encoder has a `lookup`.
    """
    cdef Table* longer = NULL
    cdef Table* table
    cdef double total
    cdef int64_t place
    cdef int k
    for k in range(forest.engine.scheme.length - 1, -1, -1):
        table = forest.tables.get(forest.engine.scheme.path[k])
        place = lookup.places[k] if choices.encoder else 0
        if table.distinct > (longer.distinct if longer else 0):
            total = table.seen_mass + table.unseen_mass
            if longer:
                total -= forest.engine.rule.excluded(table, longer, trees[k].height)
            if not (table.unseen_mass
                    and choose_bit(choices, table.unseen_mass / total, place == ABSENT)):
                break
        longer = table if table.distinct else NULL
    else:
        return False
    if trees[k].size:
        place = choose_in_tree(forest, choices, trees + k, table, longer, number[0])
    else:
        place = choose_in_list(forest, choices, table, longer, place)
    if place != ABSENT and table != forest.tables.get(ROOT):
        place = forest.tables.entries(table)[place].symbol
    number[0] = place
    return True


cdef inline int64_t choose_in_list(
    Forest forest, Choices* choices, const Table* table, const Table* longer, int64_t place
) noexcept nogil:
    cdef const TableEntry* entries = forest.tables.entries(table)
    cdef bint is_root = table == forest.tables.get(ROOT)
    cdef double[LANES] sums
    cdef double total = 0
    cdef uint32_t i
    if table.distinct == 1:
        return 0
    for i in range(LANES):
        if i < table.distinct and (longer == NULL or forest.tables.find(
                longer, i if is_root else entries[i].symbol) == ABSENT):
            total += forest.engine.rule.weight(table, entries[i].count)
        sums[i] = total
    place = choose_once(choices, sums, place)
    return place if place < table.distinct else ABSENT


cdef inline int64_t choose_in_tree(
    Forest forest, Choices* choices, const SumTree* tree, const Table* table, const Table* longer,
    uint32_t key
) noexcept nogil:
    cdef uint32_t branch = tree.top
    cdef TreeNode* node
    cdef const double* offered
    cdef double[LANES] sums, taken
    cdef uint64_t prefix = 0
    cdef int level = tree.height - 1, lane, i
    while branch and not branch & LEAF:
        node = forest.weights.node(branch)
        offered = node.sums
        if longer:
            offered = sums
            forest.engine.rule.excluded_by_digit(table, longer, prefix, level, taken)
            # The tree rounds very large weights, so it may hold less than is taken from it.
            sums[0] = max(node.sums[0] - taken[0], 0.0)
            for i in range(1, LANES):
                sums[i] = sums[i - 1] + max(node.sums[i] - node.sums[i - 1] - taken[i], 0.0)
        lane = choose_once(choices, offered, digit(key, level))
        branch, prefix, level = node.branches[lane], prefix << LANE_BITS | lane, level - 1
    return <int64_t>(branch >> 1) if branch else <int64_t>ABSENT
