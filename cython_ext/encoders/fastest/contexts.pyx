"""Chooses the contexts of a sequence. One must save more than its table costs."""

from libc.stdint cimport uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from .bins cimport quick_log2

cdef enum:
    LEAST_USES = 24
    ROOT = 0


cdef int compare_descending(const void* a, const void* b) noexcept nogil:
    cdef uint64_t first = (<const uint64_t*>a)[0], second = (<const uint64_t*>b)[0]
    return (first < second) - (first > second)


cdef int plan_contexts(
    Arena arena, Alphabet literals, const uint32_t* uses, ContextPlan* plan
) except -1 nogil:
    cdef uint64_t* ranking = <uint64_t*>arena.take(literals.count, sizeof(uint64_t))
    cdef uint32_t n_common = 0, least = LEAST_USES + literals.count * 4 // 16, i, bin
    plan.count = 1
    for i in range(literals.count):
        literals.bins[i].tag += 1
        plan.count = max(plan.count, literals.bins[i].tag + 1U)
        ranking[n_common] = <uint64_t>(uses[i] >> literals.bins[i].width // 2) << 32 | i
        n_common += ranking[n_common] >> 32 >= least
    for i in range(plan.count):
        plan.parents[i] = ROOT
    qsort(ranking, n_common, sizeof(uint64_t), compare_descending)
    for i in range(min(n_common, <uint32_t>MOST_CONTEXTS - plan.count)):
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
    cdef double cost = 32 + n_bins * 0.25, per = 40 / 10.0
    for i in range(n_bins):
        part, whole = part + row[i], whole + parent[i]
        if row[i]:
            cost += split_bits(row[i], parent[i]) + per
    return split_bits(part, whole) > cost


cdef int merge_contexts(
    Arena arena, Alphabet literals, uint32_t** histogram, uint32_t n_bins, ContextPlan* plan
) except -1 nogil:
    cdef uint32_t* rows = histogram[0]
    cdef uint32_t* row
    cdef uint32_t* parent
    cdef uint8_t homes[MOST_CONTEXTS]
    cdef uint32_t n_kept = 1, context, i
    homes[ROOT] = ROOT
    # Children come after their parents, so going backwards settles them first.
    cdef uint32_t last = plan.count, first
    while last > 1:
        first = last
        while first > 1 and (plan.parents[first - 1] == ROOT) == (plan.parents[last - 1] == ROOT):
            first -= 1
        for context in range(first, last):
            row, parent = rows + context * n_bins, rows + plan.parents[context] * n_bins
            for i in range(n_bins):
                parent[i] += row[i]
        for context in range(first, last):
            row, parent = rows + context * n_bins, rows + plan.parents[context] * n_bins
            homes[context] = plan.parents[context]
            if pays(row, parent, n_bins):
                homes[context] = context
                for i in range(n_bins):
                    parent[i] -= row[i]
        last = first

    cdef uint32_t* kept = <uint32_t*>arena.take(plan.count * n_bins, sizeof(uint32_t))
    memcpy(kept, rows, n_bins * sizeof(uint32_t))
    for context in range(plan.count):
        homes[context], plan.numbers[context] = homes[homes[context]], 0
    for i in range(literals.count):
        context = homes[literals.bins[i].tag]
        if context != ROOT and plan.numbers[context] == 0:
            memcpy(kept + n_kept * n_bins, rows + context * n_bins, n_bins * sizeof(uint32_t))
            plan.numbers[context] = n_kept
            n_kept += 1
        literals.bins[i].tag = plan.numbers[context]
    histogram[0] = kept
    return n_kept
