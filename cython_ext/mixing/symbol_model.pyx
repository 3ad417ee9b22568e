"""The walk down the code tree, which every stream shares, in both directions."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from ..runtime.journal cimport Journal
from .bit_coder cimport DECODING, BitCoder, tick
from .code_tree cimport LEAF, MAX_DEPTH, CodeNode, CodeTree
from .hashing cimport CACHE_LINE
from .histories cimport (
    SLOT_LEVELS,
    claim_slot,
    fill_history_tables,
    key_of,
    line_of,
    prefetch_lines,
    start_slots,
)
from .history_mixer cimport (
    FIRST_CONTEXT,
    GUESS_INPUT,
    N_INPUTS,
    NODE_INPUT,
    HistoryMixer,
    MixerWeights,
    code_summed,
    code_weighted,
    start_mixer,
)
from .mixer cimport guess_input, p0_table
from .tree_model cimport LEARN, READ, WRITE, Role, TreeModel, path_of


cdef struct Walk:
    CodeNode* nodes
    uint32_t link
    uint32_t prefix     # a 1, then the decisions so far
    uint64_t path       # the decisions to come, unless they are being read
    uint64_t guess_path
    uint32_t strength   # of the guess, while the walk follows it


cdef inline void fetch_lines(SymbolModel model, int n_contexts, uint32_t prefix) noexcept nogil:
    prefetch_lines(&model.slots, model.contexts, 0, n_contexts, prefix)


cdef inline void walk_slot(
    SymbolModel model, Walk* walk, Role role, HistoryMixer* mixer, int n_contexts, int n_next,
    bint saving,
) noexcept nogil:
    """Go down four levels, or to a leaf. The next slot will use `n_next` contexts."""
    cdef size_t[N_INPUTS] histories
    cdef uint8_t* slots[MOST_CONTEXTS]
    cdef size_t place = 1
    cdef uint32_t key, bit, guess
    cdef int level, i
    cdef CodeNode* node
    cdef MixerWeights* weights
    for i in range(n_contexts):
        if saving:
            key = key_of(model.contexts[i], i, walk.prefix >> 1)
            model.journal.record(None, line_of(&model.slots, key), CACHE_LINE)
        slots[i] = claim_slot(&model.slots, model.contexts[i], i, walk.prefix)
    for level in range(SLOT_LEVELS):
        if role == READ and level == SLOT_LEVELS - 2:
            fetch_lines(model, n_next, 2 * walk.prefix)
            fetch_lines(model, n_next, 2 * walk.prefix + 1)
        node, weights = walk.nodes + walk.link, <MixerWeights*>model.tree.weights.data + walk.link
        if saving:
            model.journal.record(model.tree.nodes, node, sizeof(CodeNode))
            model.journal.record(model.tree.weights, weights, sizeof(MixerWeights))
        bit, guess = walk.path >> 63, walk.guess_path >> 63
        histories[NODE_INPUT] = node.history
        histories[GUESS_INPUT] = guess_input(walk.strength, guess)
        for i in range(n_contexts):
            histories[FIRST_CONTEXT + i] = slots[i][place]
        if unlikely(node.links[1] == 0):
            bit = 0
        elif role != LEARN and n_contexts == FEW_CONTEXTS:
            bit = code_summed(mixer, histories, &node.bias,
                              model.coder, role == READ, model.p0_table, bit)
        elif role != LEARN:
            bit = code_weighted(mixer, histories, FIRST_CONTEXT + n_contexts, level, weights,
                                model.coder, role == READ, model.p0_table, bit)
        node.history = model.histories.after[histories[NODE_INPUT]][bit]
        for i in range(n_contexts):
            slots[i][place] = model.histories.after[histories[FIRST_CONTEXT + i]][bit]
        walk.link = node.links[bit]
        if walk.link >= LEAF:
            return
        walk.strength &= (bit ^ guess) - 1
        walk.prefix, place = 2 * walk.prefix + bit, 2 * place + bit
        walk.path <<= 1
        walk.guess_path <<= 1


cdef inline uint32_t walk_tree(
    SymbolModel model, Role role, int n_contexts, uint64_t path, bint saving
) noexcept nogil:
    """Go from the root to a leaf, and return its symbol."""
    cdef CodeNode* nodes = <CodeNode*>model.tree.nodes.data
    cdef Walk walk = Walk(
        nodes, nodes[0].links[0], 1, path, path_of(model, model.expected), model.strength
    )
    cdef int n_deep = FEW_CONTEXTS if n_contexts < MOST_CONTEXTS else n_contexts, stage
    fetch_lines(model, n_contexts, 0)
    if role == WRITE:  # it knows the way, so every slot can be on its way at once
        fetch_lines(model, n_contexts, 1 << 3 | path >> 61 if path << 5 else 0)
        fetch_lines(model, n_deep, 1 << 7 | path >> 57 if path << 9 else 0)
        fetch_lines(model, n_deep, 1 << 11 | path >> 53 if path << 13 else 0)
    for stage in range(N_STAGES - 1):
        if walk.link < LEAF:
            walk_slot(model, &walk, role, model.mixers + stage, n_contexts,
                      n_deep if stage else n_contexts, saving)
    while walk.link < LEAF:
        walk_slot(model, &walk, role, model.mixers + N_STAGES - 1, n_deep, n_deep, saving)
    return walk.link - LEAF


cdef inline uint32_t walk_as(SymbolModel model, Role role, uint64_t path) noexcept nogil:
    """Constant arguments give each number of contexts its own unrolled code."""
    if model.n_contexts == FEW_CONTEXTS:
        return walk_tree(model, role, FEW_CONTEXTS, path, False)
    if model.n_contexts == SOME_CONTEXTS:
        return walk_tree(model, role, SOME_CONTEXTS, path, False)
    return walk_tree(model, role, MOST_CONTEXTS, path, False)


cdef int walk_saving(SymbolModel model, Role role, uint32_t symbol) except -1 nogil:
    """The walk under a journal: one piece of code for all cases, which the others never pay for."""
    cdef size_t saves = (MAX_DEPTH + 1) * (MOST_CONTEXTS + 2)
    model.journal.make_room(saves, saves * CACHE_LINE)
    return walk_tree(
        model, role, model.n_contexts, 0 if role == READ else path_of(model, symbol), True)


cdef uint32_t write_symbol(SymbolModel model, uint32_t symbol) noexcept nogil:
    return walk_as(model, WRITE, path_of(model, symbol))


cdef uint32_t read_symbol(SymbolModel model) noexcept nogil:
    return walk_as(model, READ, 0)


@cython.final
cdef class SymbolModel(TreeModel):
    def __cinit__(self, BitCoder coder, CodeTree tree, int n_contexts, bint in_order):
        cdef int stage
        self.memory, self.p0_table = Buffer(), p0_table()
        fill_history_tables(&self.histories)
        for stage in range(N_STAGES):
            start_mixer(self.mixers + stage, &self.histories, FIRST_CONTEXT + n_contexts)

    cdef int start(self, const uint32_t* symbols, size_t count, int line_bits) except -1 nogil:
        self.tree.start(symbols, count)
        return start_slots(&self.slots, self.memory, line_bits)

    cdef int code(self, uint32_t symbol) except -1 nogil:
        tick(self.coder)
        cdef bint decoding = self.coder.direction == DECODING
        cdef uint32_t leaf
        if unlikely(self.journal is not None):
            leaf = walk_saving(self, READ if decoding else WRITE, symbol)
        else:
            leaf = read_symbol(self) if decoding else write_symbol(self, symbol)
        return self.admit(symbol) if leaf == self.tree.escape else leaf

    cdef int learn(self, uint32_t symbol) except -1 nogil:
        if self.journal is None:
            walk_as(self, LEARN, path_of(self, symbol))
        else:
            walk_saving(self, LEARN, symbol)
        return 0

    cdef double cost(self, uint32_t symbol, Journal scratch) except -1:
        cdef Journal journal = self.journal
        self.journal, self.coder.bits = scratch, 0
        try:
            scratch.save(None, self.mixers, sizeof(self.mixers))
            walk_saving(self, WRITE, symbol)
        finally:
            scratch.rewind()
            self.journal = journal
        return self.coder.bits
