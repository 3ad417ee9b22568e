"""Grows the code tree, in the same way in the encoder and the decoder."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bit_coder cimport BitCoder, code_small, fail
from .buffer cimport Buffer
from .code_plan cimport CLASS_WIDTH, N_CLASSES, CodePlan, Placement


cdef int take_vacancy(
    Buffer nodes, Vacancies* vacancies, int depth, Vacancy* taken
) except -1 nogil:
    """Take a vacancy `depth` levels into a subtree, splitting a higher one if need be."""
    cdef int level = depth
    cdef uint32_t node
    while level >= 0 and not vacancies.depths >> level & 1:
        level -= 1
    if level < 0 or vacancies.at[level].depth + depth - level > MAX_DEPTH:
        fail("its code tree is impossible")
    taken[0] = vacancies.at[level]
    vacancies.depths ^= 1ULL << level
    while level < depth:
        level += 1
        node = <uint32_t>(nodes.size // sizeof(Node))
        nodes.extend(1, sizeof(Node))
        (<Node*>nodes.data)[taken.node].links[taken.side] = node
        taken[0] = Vacancy(taken.path, node, 0, taken.depth + 1)
        vacancies.at[level] = Vacancy(taken.path | 1ULL << (64 - taken.depth), node, 1, taken.depth)
        vacancies.depths |= 1ULL << level
    return 0


@cython.final
cdef class CodeTree:
    def __cinit__(self, CodePlan plan, uint32_t n_symbols, bint has_classes):
        self.plan, self.escape, self.has_classes = plan, n_symbols, has_classes
        self.nodes, self.codes = Buffer(), Buffer()
        self.nodes.reset(1, sizeof(Node))
        self.codes.reset(n_symbols + 1, sizeof(Code))
        self.for_classes.depths = 1

    cdef int add(self, BitCoder coder, uint32_t symbol, uint8_t class_before) except -1 nogil:
        cdef Code* codes = <Code*>self.codes.data
        cdef Placement placement = Placement(0, 0)
        cdef uint32_t class_depth = 0, rank, group = 0
        cdef Vacancy leaf
        if self.plan is not None:
            placement = (<Placement*>self.plan.placements.data)[symbol]
            class_depth = self.plan.class_depths[placement.group]
        rank = code_small(coder, self.rank_tallies, RANK_WIDTH, placement.rank)
        if rank == 0:
            if symbol == self.escape:
                fail("it has no escape")
            codes[symbol].group = codes[self.escape].group
            return 0
        if self.has_classes:
            group = code_small(
                coder, self.class_tallies[class_before], CLASS_WIDTH, placement.group
            )
        if not self.opened_classes >> group & 1:
            if self.has_classes:
                class_depth = coder.code_below(class_depth, N_CLASSES - 1)
            take_vacancy(self.nodes, &self.for_classes, class_depth, self.in_class[group].at)
            self.in_class[group].depths = 1
            self.opened_classes |= 1U << group
        take_vacancy(self.nodes, &self.in_class[group], rank - 1, &leaf)
        (<Node*>self.nodes.data)[leaf.node].links[leaf.side] = LEAF + symbol
        codes[symbol] = Code(leaf.path | 1ULL << (63 - leaf.depth), group)
        return 0
