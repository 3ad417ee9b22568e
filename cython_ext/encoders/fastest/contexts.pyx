"""Chooses the contexts of a sequence. One must save more than its table costs."""

from libc.stdint cimport uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from .bins cimport quick_log2

cdef enum:
    ROOT = 0
    MOST_PLANNED = 160  # more would gain little, and their tables take time to read
    LEAST_USES = 24
    TABLE_BITS = 32
    LEVEL_BITS = 7      # for each bin that a table uses: about 3, and the rest for its time

cdef double ZERO_BITS = 0.75  # for each bin, used or not, and likewise mostly for its time


cdef int compare_descending(const void* a, const void* b) noexcept nogil:
    cdef uint64_t first = (<const uint64_t*>a)[0], second = (<const uint64_t*>b)[0]
    return (first < second) - (first > second)


cdef int plan_contexts(
    Arena arena, Alphabet literals, const uint32_t* uses, ContextPlan* plan
) except -1 nogil:
    cdef uint64_t* ranking = <uint64_t*>arena.take(literals.count, sizeof(uint64_t))
    cdef uint32_t n_common = 0, least = LEAST_USES + 7 * literals.count // 4, worth, bin, i
    plan.count = 1
    for i in range(literals.count):
        literals.bins[i].tag += 1
        plan.count = max(plan.count, literals.bins[i].tag + 1U)
        worth = uses[i] >> literals.bins[i].width // 2  # a wide bin says less about what follows
        ranking[n_common] = <uint64_t>worth << 32 | i
        n_common += worth >= least
    plan.n_shared = plan.count
    for i in range(plan.count):
        plan.parents[i] = ROOT
    qsort(ranking, n_common, sizeof(uint64_t), compare_descending)
    for i in range(min(n_common, MOST_PLANNED - plan.count)):
        bin = <uint32_t>ranking[i]
        plan.parents[plan.count], literals.bins[bin].tag = literals.bins[bin].tag, plan.count
        plan.count += 1
    return 0


cdef inline double split_bits(uint32_t part, uint32_t whole) noexcept nogil:
    """What it takes to say which of `whole` things make up the part."""
    return (
        whole * quick_log2(whole) - part * quick_log2(part)
        - (whole - part) * quick_log2(whole - part)
    )


cdef bint pays(const uint32_t* row, const uint32_t* parent, uint32_t n_bins) noexcept nogil:
    """Whether a row is worth taking out of its parent, which includes it."""
    cdef uint32_t part = 0, whole = 0, i
    cdef double cost = TABLE_BITS + ZERO_BITS * n_bins
    for i in range(n_bins):
        part, whole = part + row[i], whole + parent[i]
        if row[i]:
            cost += split_bits(row[i], parent[i]) + LEVEL_BITS
    return split_bits(part, whole) > cost


cdef inline void add_row(uint32_t* to, const uint32_t* row, int sign, size_t n_bins) noexcept nogil:
    cdef size_t i
    for i in range(n_bins):
        to[i] += sign * row[i]


cdef void merge_level(
    uint32_t* rows, uint32_t n_bins, const ContextPlan* plan, uint32_t first, uint32_t last,
    uint8_t* homes,
) noexcept nogil:
    """Add some rows to their parents, and take those out again that pay."""
    cdef uint32_t context
    cdef uint32_t* parent
    for context in range(first, last):
        add_row(rows + plan.parents[context] * n_bins, rows + context * n_bins, 1, n_bins)
    for context in range(first, last):
        parent, homes[context] = rows + plan.parents[context] * n_bins, plan.parents[context]
        if pays(rows + context * n_bins, parent, n_bins):
            add_row(parent, rows + context * n_bins, -1, n_bins)
            homes[context] = context


cdef int merge_contexts(
    Arena arena, Alphabet literals, uint32_t** histogram, uint32_t n_bins, ContextPlan* plan
) except -1 nogil:
    cdef uint32_t* rows = histogram[0]
    cdef uint8_t homes[MOST_CONTEXTS]
    cdef uint32_t n_kept = 1, context, i
    homes[ROOT] = ROOT
    merge_level(rows, n_bins, plan, plan.n_shared, plan.count, homes)
    merge_level(rows, n_bins, plan, 1, plan.n_shared, homes)
    for context in range(plan.count):
        homes[context], plan.numbers[context] = homes[homes[context]], 0
    histogram[0] = <uint32_t*>arena.take(plan.count * n_bins, sizeof(uint32_t))
    memcpy(histogram[0], rows, n_bins * sizeof(uint32_t))
    for i in range(literals.count):
        context = homes[literals.bins[i].tag]
        if context != ROOT and plan.numbers[context] == 0:
            memcpy(
                histogram[0] + n_kept * n_bins, rows + context * n_bins, n_bins * sizeof(uint32_t)
            )
            plan.numbers[context] = n_kept
            n_kept += 1
        literals.bins[i].tag = plan.numbers[context]
    for context in range(plan.count):
        plan.numbers[context] = plan.numbers[homes[context]]
    return n_kept
