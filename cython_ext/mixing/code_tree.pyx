"""Grows the code tree, in the same way in the encoder and the decoder."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from .bit_coder cimport DECODING, BitCoder, code_small, fail, tick
from .code_plan cimport CLASS_WIDTH, N_CLASSES, Placement
from .history_mixer cimport MixerWeights


cdef int take_vacancy(
    CodeTree tree, Vacancies* vacancies, int depth, Vacancy* taken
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
        node = <uint32_t>(tree.nodes.size // sizeof(CodeNode))
        tree.nodes.extend(1, sizeof(CodeNode))
        tree.weights.extend(1, sizeof(MixerWeights))
        (<CodeNode*>tree.nodes.data)[taken.node].links[taken.side] = node
        taken[0] = Vacancy(taken.path, node, 0, taken.depth + 1)
        vacancies.at[level] = Vacancy(taken.path | 1ULL << (64 - taken.depth), node, 1, taken.depth)
        vacancies.depths |= 1ULL << level
    return 0


@cython.final
cdef class CodeTree:
    def __cinit__(self, BitCoder coder, uint32_t n_symbols, int class_rounds, bint contextual=True):
        self.coder, self.escape = coder, n_symbols
        self.class_rounds, self.contextual = class_rounds, contextual
        self.plan = None if coder.direction == DECODING else coder.planner(n_symbols)
        self.nodes, self.weights, self.codes = Buffer(), Buffer(), Buffer()
        self.weights.reset(1, sizeof(MixerWeights))
        self.nodes.reset(1, sizeof(CodeNode))
        self.codes.reset(n_symbols + 1, sizeof(Code))
        self.for_classes.depths = 1

    cdef int start(self, const uint32_t* symbols, size_t count) except -1 nogil:
        if self.plan is not None:
            self.plan.fit(symbols, count, self.class_rounds, self.coder)
        return self.add(self.escape, 0)

    cdef int add(self, uint32_t symbol, uint8_t class_before) except -1 nogil:
        cdef Code* codes = <Code*>self.codes.data
        cdef Placement placement = Placement(0, 0)
        cdef uint32_t class_depth = 0, rank, group = 0
        cdef Vacancy leaf
        tick(self.coder)
        if self.plan is not None:
            placement = (<Placement*>self.plan.placements.data)[symbol]
            class_depth = self.plan.class_depths[placement.group]
        rank = code_small(self.coder, self.rank_counts, RANK_WIDTH, placement.rank)
        if rank == 0:
            if symbol == self.escape:
                fail("it has no escape")
            codes[symbol].group = codes[self.escape].group
            return 0
        if self.class_rounds:
            group = code_small(self.coder, self.class_counts[class_before * self.contextual],
                               CLASS_WIDTH, placement.group)
        if not self.opened_classes >> group & 1:
            if self.class_rounds:
                class_depth = self.coder.code_below(class_depth, N_CLASSES - 1)
            take_vacancy(self, &self.for_classes, class_depth, self.in_class[group].at)
            self.in_class[group].depths = 1
            self.opened_classes |= 1U << group
        take_vacancy(self, &self.in_class[group], rank - 1, &leaf)
        (<CodeNode*>self.nodes.data)[leaf.node].links[leaf.side] = LEAF + symbol
        codes[symbol] = Code(leaf.path | 1ULL << (63 - leaf.depth), group)
        return 0
