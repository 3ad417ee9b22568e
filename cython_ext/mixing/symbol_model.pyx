"""The context mixer behind every stream. Changing a constant here changes the format.

Floats are only added and multiplied, in a fixed order, so every machine gets the same bits.
Each step of learning is bounded, which keeps them finite on any input.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from .bit_coder cimport DECODING, BitCoder, code_bit, fail, tick
from .buffer cimport Buffer
from .code_plan cimport CodePlan
from .code_tree cimport LEAF, Code, CodeTree, Node
from .hash_tables cimport CACHE_LINE, aligned_table
from .histories cimport BUCKET_SIZE, N_HISTORIES, SLOT_LEVELS, claim_slot, fill_history_tables
from .machine cimport Quad, prefetch, quad, quad_add, quad_multiply, quad_sum
from .portable_math cimport exp
from .range_coder cimport TOTAL

cdef enum:
    N_ODDS = 4096
    ODDS_PER_NAT = 160
    NODE_INPUT = 0
    GUESS_INPUT = 1
    FIRST_CONTEXT = 2

# The range coder's interval for a 0, by the log-odds of a 1.
cdef int32_t[N_ODDS] ZERO_SIZES
cdef int odds
for odds in range(N_ODDS):
    ZERO_SIZES[odds] = <int32_t>(TOTAL / (1.0 + exp((odds - (N_ODDS - 1) / 2.0) / ODDS_PER_NAT)))


cdef inline int32_t zero_size_for(float logit) noexcept nogil:
    cdef float odds = logit * <float>ODDS_PER_NAT + <float>(N_ODDS // 2)
    odds = odds if odds > <float>0 else <float>0
    odds = odds if odds < <float>(N_ODDS - 1) else <float>(N_ODDS - 1)
    return ZERO_SIZES[<int>odds]


cdef inline void nudge(Quad* weights, Quad gradient, float rate) noexcept nogil:
    weights[0] = quad_add(weights[0], quad_multiply(gradient, quad(rate, rate, rate, rate)))


cdef inline bint mix_decision(
    SymbolModel model, int n_inputs, Node* node, const uint32_t* histories, int level,
    bint guess, bint bit,
) noexcept nogil:
    """Predict one decision, code it, and learn from it."""
    cdef Mixer* mixer = &model.mixer
    cdef int stage = min(level // SLOT_LEVELS, N_STAGES - 1), i
    cdef int seen = (histories[1] != 0) + 2 * (histories[2] != 0) + 4 * (histories[3] != 0)
    cdef Quad* by_level = mixer.by_level[min(level, N_LEVELS - 1)][seen]
    cdef Quad* by_history = mixer.by_history[histories[FIRST_CONTEXT + 1]]
    cdef float sign = <float>(2 * guess - 1)
    cdef float[N_INPUTS] logits
    cdef Quad[2] inputs
    cdef Quad weights, products, gradient
    for i in range(n_inputs):
        logits[i] = mixer.logits[stage][i][histories[i]]
    inputs[0] = quad(logits[0], logits[GUESS_INPUT] * sign, logits[2], logits[3])
    if n_inputs > 4:
        inputs[1] = quad(logits[4], logits[5], logits[6], logits[7])
    for i in range(n_inputs // 4):
        weights = quad_add(quad_add(mixer.shared[i], node.weights[i]),
                           quad_add(by_level[i], by_history[i]))
        weights = quad_multiply(weights, inputs[i])
        products = quad_add(products, weights) if i else weights

    cdef int32_t zero_size = zero_size_for(quad_sum(products) + node.bias)
    bit = code_bit(model.coder, zero_size, bit)

    cdef float error = <float>(zero_size - (TOTAL & (bit - 1))) * <float>(1.0 / TOTAL)
    cdef float step = error * model.rates.logits
    for i in range(n_inputs // 4):
        gradient = quad_multiply(inputs[i], quad(error, error, error, error))
        nudge(mixer.shared + i, gradient, model.rates.shared_weights)
        nudge(node.weights + i, gradient, model.rates.node_weights)
        nudge(by_level + i, gradient, model.rates.level_weights)
        nudge(by_history + i, gradient, model.rates.history_weights)
    node.bias += error * model.rates.node_bias
    for i in range(n_inputs):
        mixer.logits[stage][i][histories[i]] = logits[i] + (
            step * sign if i == GUESS_INPUT else step
        )
    for i in range(n_inputs):
        mixer.logits[stage][i][0] = 0  # an empty history says nothing
    return bit


cdef inline uint8_t* line_of(SymbolModel model, uint32_t key) noexcept nogil:
    return model.slots + <size_t>(key >> model.shift) * CACHE_LINE


cdef inline uint32_t salt_of(uint32_t node, int context) noexcept nogil:
    return node * 0x9E3779B1U + context * 0x3D4D51CBU


cdef inline uint32_t walk(
    SymbolModel model, int n_contexts, bint coding, uint64_t path
) noexcept nogil:
    """Go from the root to a leaf, updating the histories on the way, and return its symbol.

    When `coding`, each decision is also coded, and a decoder reads it in place of `path`.
    """
    cdef Node* nodes = <Node*>model.tree.nodes.data
    cdef uint64_t guess_path = (<Code*>model.tree.codes.data)[model.expected].path
    cdef uint32_t strength = model.strength if guess_path else 0
    cdef uint32_t link = nodes[0].links[0], parent = 0, place = 1, key
    cdef uint32_t[N_INPUTS] histories
    cdef uint8_t* slots[MANY_CONTEXTS]
    cdef Node* node
    cdef int level = 0, i
    cdef bint bit = 0, guess
    while link < LEAF:
        node = nodes + link
        if level % SLOT_LEVELS == 0:
            place = 1
            for i in range(n_contexts):
                key = model.contexts[i] + salt_of(parent, i)
                slots[i] = claim_slot(line_of(model, key) + BUCKET_SIZE * bit, <uint8_t>key)
        elif level % SLOT_LEVELS == SLOT_LEVELS - 1:
            parent = link
            for i in range(n_contexts):
                prefetch(line_of(model, model.contexts[i] + salt_of(parent, i)))
        histories[NODE_INPUT], histories[GUESS_INPUT] = node.history, strength
        for i in range(n_contexts):
            histories[FIRST_CONTEXT + i] = slots[i][place]
        bit, guess = path >> 63, guess_path >> 63
        if node.links[1] == 0:
            bit = 0
        elif coding:
            bit = mix_decision(model, FIRST_CONTEXT + n_contexts, node, histories, level,
                               guess, bit)
        node.history = model.histories.after[histories[NODE_INPUT]][bit]
        for i in range(n_contexts):
            slots[i][place] = model.histories.after[histories[FIRST_CONTEXT + i]][bit]
        strength &= <uint32_t>(bit ^ guess) - 1
        link, place, level = node.links[bit], 2 * place + bit, level + 1
        path <<= 1
        guess_path <<= 1
    return link - LEAF


cdef uint32_t admit(SymbolModel model, uint32_t symbol) except? 0 nogil:
    """After an escape: code which symbol is new, and where it goes in the tree."""
    if model.n_seen == model.tree.escape:
        fail("it has more symbols than it declares")
    symbol = model.n_seen if model.in_order else model.coder.code_below(
        symbol, model.tree.escape - 1
    )
    model.n_seen += 1
    model.tree_bits -= model.coder.bits
    model.tree.add(model.coder, symbol, model.last_class)
    model.tree_bits += model.coder.bits
    cdef uint64_t path = (<Code*>model.tree.codes.data)[symbol].path
    if path:
        walk(model, model.n_contexts, False, path)  # so that these contexts know it next time
    return symbol


@cython.final
cdef class SymbolModel:
    def __cinit__(self, BitCoder coder not None, uint32_t n_symbols, bint in_order, bint fast):
        cdef int stage, i, history
        cdef float weight = 0.45 if fast else 0.25
        self.coder, self.in_order, self.memory = coder, in_order, Buffer()
        self.n_contexts = FEW_CONTEXTS if fast else MANY_CONTEXTS
        plan = None if coder.direction == DECODING else CodePlan(n_symbols)
        self.tree = CodeTree(plan, n_symbols, False)
        self.rates = Rates(0.015, 0.02, 0.003, 0.002, 0.001, 0.0003)
        fill_history_tables(&self.histories)
        for stage in range(N_STAGES):
            for i in range(N_INPUTS):
                self.mixer.logits[stage][i] = self.histories.logits
            for history in range(1, N_HISTORIES):
                self.mixer.logits[stage][GUESS_INPUT][history] = 1
        self.mixer.shared[0] = self.mixer.shared[1] = quad(weight, weight, weight, weight)

    cdef int start(
        self, const uint32_t* symbols, size_t count, int class_rounds, int line_bits
    ) except -1 nogil:
        self.tree.has_classes = class_rounds > 0
        if self.tree.plan is not None:
            self.tree.plan.fit(symbols, count, class_rounds)
        self.slots = <uint8_t*>aligned_table(self.memory, <size_t>CACHE_LINE << line_bits)
        self.shift = 32 - line_bits
        tick(self.coder)
        self.tree_bits -= self.coder.bits
        self.tree.add(self.coder, self.tree.escape, 0)
        self.tree_bits += self.coder.bits
        return 0

    cdef int code(self, uint32_t symbol) except -1 nogil:
        cdef Code* codes = <Code*>self.tree.codes.data
        cdef uint64_t path = codes[symbol].path or codes[self.tree.escape].path
        cdef uint32_t leaf
        tick(self.coder)
        if self.n_contexts == FEW_CONTEXTS:
            leaf = walk(self, FEW_CONTEXTS, True, path)
        else:
            leaf = walk(self, MANY_CONTEXTS, True, path)
        if leaf == self.tree.escape:
            leaf = admit(self, symbol)
        self.last_class = codes[leaf].group
        return leaf
