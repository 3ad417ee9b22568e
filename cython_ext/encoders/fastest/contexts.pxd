from libc.stdint cimport uint8_t, uint32_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.sequence cimport MOST_CONTEXTS
from ...codecs.fastest.side cimport Alphabet


cdef struct ContextPlan:
    # A tree of contexts: the root, the classes of bins, and the commonest bins by themselves.
    uint32_t count
    uint32_t n_shared  # the root and the classes, which come first
    uint8_t parents[MOST_CONTEXTS]
    uint8_t numbers[MOST_CONTEXTS]  # in the payload, once those that do not pay are merged


# The bins' tags are their classes at first, and then their places in the plan.
cdef int plan_contexts(
    Arena arena, Alphabet literals, const uint32_t* uses, ContextPlan* plan
) except -1 nogil
# Merge the rows of `histogram`, and return how many are left. They become the bins' tags.
cdef int merge_contexts(
    Arena arena, Alphabet literals, uint32_t** histogram, uint32_t n_bins, ContextPlan* plan
) except -1 nogil
# Sort by `qsort`, the largest first.
cdef int compare_descending(const void* a, const void* b) noexcept nogil
