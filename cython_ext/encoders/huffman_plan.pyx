"""Chooses the shape of a code tree, by Huffman's method."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort

from ..mixing.bit_coder cimport BitCoder
from ..mixing.code_plan cimport N_CLASSES, CodePlan, Placement
from ..runtime.buffer cimport Buffer
from .word_classes cimport assign_classes


cdef struct Subtree:
    uint64_t weight
    uint32_t parent
    uint32_t depth


cdef int compare_keys(const void* a, const void* b) noexcept nogil:
    cdef uint64_t left = (<const uint64_t*>a)[0], right = (<const uint64_t*>b)[0]
    return (left > right) - (left < right)


cdef void grow_huffman_tree(uint64_t* keys, size_t n, Subtree* trees) noexcept nogil:
    """Sort n > 0 keys, each weight << 32 | symbol, and give keys[i] its trees[i].depth."""
    cdef size_t leaf = 0, joined = n, i, lightest
    qsort(keys, n, sizeof(uint64_t), compare_keys)
    for i in range(n):
        trees[i].weight = keys[i] >> 32
    for i in range(n, 2 * n - 1):
        trees[i].weight = 0
        for _ in range(2):
            if leaf < n and (joined == i or trees[leaf].weight <= trees[joined].weight):
                lightest, leaf = leaf, leaf + 1
            else:
                lightest, joined = joined, joined + 1
            trees[i].weight += trees[lightest].weight
            trees[lightest].parent = <uint32_t>i
    trees[2 * n - 2].depth = 0
    for i in reversed(range(2 * n - 2)):
        trees[i].depth = trees[trees[i].parent].depth + 1


@cython.final
cdef class HuffmanPlan(CodePlan):
    cdef int fit(
        self, const uint32_t* symbols, size_t count, int class_rounds, BitCoder coder
    ) except -1 nogil:
        with gil:
            uses, classes, keys, trees = Buffer(), Buffer(), Buffer(), Buffer()
            with nogil:
                count_uses(symbols, count, self.n_symbols, uses)
                classes.reset(self.n_symbols + 1, sizeof(uint8_t))
                if class_rounds:
                    assign_classes(symbols, count, <uint32_t*>uses.data, self.n_symbols,
                                   class_rounds, <uint8_t*>classes.data, coder)
                place(self, <uint32_t*>uses.data, <uint8_t*>classes.data, keys, trees)
        return 0


cdef int count_uses(
    const uint32_t* symbols, size_t count, uint32_t escape, Buffer memory
) except -1 nogil:
    """How often each code is used: a symbol's first occurrence uses the escape's."""
    cdef uint32_t* uses = <uint32_t*>memory.reset(escape + 1, sizeof(uint32_t))
    cdef size_t i
    for i in range(count):
        uses[symbols[i]] += 1
    for i in range(escape):
        if uses[i]:
            uses[i] -= 1
            uses[escape] += 1
    uses[escape] = max(uses[escape], 1U)
    return 0


cdef int place(
    CodePlan plan, const uint32_t* uses, const uint8_t* classes, Buffer key_memory, Buffer memory
) except -1 nogil:
    cdef size_t n_codes = plan.n_symbols + 1, n_classes = 0, n, i, group
    cdef Placement* placements = <Placement*>plan.placements.reset(n_codes, sizeof(Placement))
    cdef uint64_t[N_CLASSES] class_keys
    cdef uint64_t* keys
    cdef Subtree* trees
    key_memory.reserve(n_codes, sizeof(uint64_t))
    memory.reserve(2 * (n_codes + N_CLASSES), sizeof(Subtree))
    keys, trees = <uint64_t*>key_memory.data, <Subtree*>memory.data
    for group in range(N_CLASSES):
        n = 0
        for i in range(n_codes):
            if classes[i] == group and uses[i]:
                keys[n] = <uint64_t>uses[i] << 32 | i
                n += 1
        if n:
            grow_huffman_tree(keys, n, trees)
            for i in range(n):
                placements[<uint32_t>keys[i]] = Placement(group, 1 + trees[i].depth)
            class_keys[n_classes] = trees[2 * n - 2].weight << 32 | group
            n_classes += 1
    grow_huffman_tree(class_keys, n_classes, trees)
    for i in range(n_classes):
        plan.class_depths[<uint32_t>class_keys[i]] = trees[i].depth
    return 0
