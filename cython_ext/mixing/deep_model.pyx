"""The walk down the code tree for codecs that spare no effort."""

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from .bit_coder cimport DECODING, BitCoder, code_bit, tick
from .code_tree cimport LEAF, CodeNode, CodeTree
from .context_map cimport N_COUNTED, N_DEPTH_STAGES, N_GUESSES, ContextMap
from .embeddings cimport Embeddings
from .gate cimport Gate, code_hit, is_open, update_gate
from .histories cimport SLOT_LEVELS
from .mixer cimport guess_input
from .tree_model cimport TreeModel, path_of
from .two_layer_mixer cimport N_FINAL_SETS, N_SETS, TwoLayerMixer, error_of, p0_of

cdef enum:
    TICKS_PER_SYMBOL = 8  # it is that much slower than other models
    GATE_ODDS = 4000


cdef inline void choose_weights(
    DeepModel model, uint32_t node, uint32_t depth, uint32_t stage
) noexcept nogil:
    cdef const uint32_t* histories = model.context_map.histories
    cdef uint32_t* choices = model.mixer.choices
    cdef uint32_t n_seen = 0, seen = 0
    cdef int i
    for i in range(model.n_contexts):
        n_seen += histories[N_GUESSES + i] != 0
    for i in range(N_COUNTED, min(N_COUNTED + 8, model.n_contexts)):
        seen = 2 * seen + (histories[N_GUESSES + i] != 0)
    choices[0] = 4 * n_seen + stage
    choices[1] = min(node, <uint32_t>N_SETS - 1)
    choices[2] = 4 * seen + stage
    choices[3] = 4 * (histories[0] + 1 & 0xFE | (histories[1] != 0)) + min(depth, stage + 1, 3U)
    for i in range(2):
        choices[4 + i] = 4 * model.selectors[i] + min(depth // 2, 3U)
    model.mixer.final_choice = min(depth, <uint32_t>N_FINAL_SETS - 1)


cdef inline bint decide(
    DeepModel model, uint32_t node, uint32_t place, uint32_t depth, bint bit
) noexcept nogil:
    cdef uint32_t stage = min(depth // SLOT_LEVELS, <uint32_t>N_DEPTH_STAGES - 1)
    cdef float network_logit = model.network.predict(node)
    model.context_map.gather(place, stage, model.mixer.inputs)
    model.mixer.inputs[model.context_map.n_inputs] = network_logit
    model.mixer.inputs[model.context_map.n_inputs + 1] = 0.5
    choose_weights(model, node, depth, stage)
    cdef int32_t p0 = model.mixer.predict()
    bit = code_bit(model.coder, p0, bit)

    cdef float error = error_of(p0, bit)
    cdef float own_error = error_of(p0_of(model.mixer.p0_table, network_logit), bit)
    model.mixer.learn(bit)
    model.network.learn((error + own_error) * <float>0.5)
    model.context_map.learn(place, bit, <float>bit - error)
    return bit


cdef uint32_t walk(DeepModel model, uint64_t path, bint coding) noexcept nogil:
    """Go from the root to a leaf, and return its symbol."""
    cdef CodeNode* nodes = <CodeNode*>model.tree.nodes.data
    cdef uint64_t[N_GUESSES] paths = [
        path_of(model, model.expected), path_of(model, model.second_expected)
    ]
    cdef uint32_t[N_GUESSES] strengths = [model.strength, model.second_strength]
    cdef uint32_t link = nodes[0].links[0], prefix = 1, place = 1, depth = 0, bit
    cdef int i
    while link < LEAF:
        if depth % SLOT_LEVELS == 0:
            model.context_map.open(model.contexts, prefix)
            place = 1
        elif depth % SLOT_LEVELS == SLOT_LEVELS - 1 and not (
            nodes[link].links[0] & nodes[link].links[1] & LEAF
        ):
            model.context_map.fetch(model.contexts, prefix)
        bit = path >> 63 if nodes[link].links[1] else 0
        if coding and nodes[link].links[1]:
            for i in range(N_GUESSES):
                model.context_map.histories[i] = guess_input(strengths[i], paths[i] >> 63)
            bit = decide(model, link, place, depth, bit)
        else:
            model.context_map.note(place, bit)
        for i in range(N_GUESSES):
            strengths[i] &= (bit ^ <uint32_t>(paths[i] >> 63)) - 1
            paths[i] <<= 1
        link, prefix, place = nodes[link].links[bit], 2 * prefix + bit, 2 * place + bit
        path, depth = path << 1, depth + 1
    return link - LEAF


cdef inline int predict(DeepModel model, uint32_t symbol) except -1 nogil:
    cdef uint64_t path = 0 if model.coder.direction == DECODING else path_of(model, symbol)
    model.context_map.fetch(model.contexts, 0)
    model.network.begin_symbol(model.contexts, model.tree.nodes.size // sizeof(CodeNode))
    cdef uint32_t leaf = walk(model, path, True)
    model.network.end_symbol()
    return model.admit(symbol) if leaf == model.tree.escape else leaf


@cython.final
cdef class DeepModel(TreeModel):
    def __cinit__(self, BitCoder coder, CodeTree tree, int n_contexts, bint in_order):
        self.context_map = ContextMap(n_contexts)
        self.network, self.mixer = Embeddings(), TwoLayerMixer(self.context_map.n_inputs + 2)

    cdef int start(self, const uint32_t* symbols, size_t count, int line_bits) except -1 nogil:
        self.tree.start(symbols, count)
        self.network.start(self.n_contexts, min(line_bits - 2, 18))
        return self.context_map.start(line_bits)

    cdef int code(self, uint32_t symbol) except -1 nogil:
        for _ in range(TICKS_PER_SYMBOL):
            tick(self.coder)
        cdef Gate* gate = self.gates + self.strength
        if is_open(gate, GATE_ODDS) and code_hit(self.coder, gate, symbol == self.expected):
            symbol = self.expected
        else:
            symbol = predict(self, symbol)
        if self.strength:
            update_gate(gate, symbol == self.expected)
        return symbol

    cdef int learn(self, uint32_t symbol) except -1 nogil:
        walk(self, path_of(self, symbol), False)
        return 0
