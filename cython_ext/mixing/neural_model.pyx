"""The walk down a prior's code tree, in both directions. Its constants are part of the format."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.portable_math cimport log2
from ..runtime.range_coder cimport TOTAL
from .adapted_tree cimport (
    LANES,
    UNCOPIED,
    AdaptedNode,
    AdaptedTree,
    NodeVector,
    product,
    stored_product,
    update_vector,
)
from .bit_coder cimport DECODING, BitCoder, code_with_error, tick
from .fixed_tree cimport LEAF, FixedTree
from .growth cimport grow_slots
from .hashing cimport table_bits
from .histories cimport SLOT_LEVELS, claim_slot, fill_history_tables, start_slots
from .history_mixer cimport FIRST_CONTEXT, GUESS_INPUT, NODE_INPUT, confidence
from .kernels cimport N_MLP_FEATURES, HiddenVector, MlpActivations, ResidualMlp, current_kernels
from .logits cimport PriorParameters, p0_table, scaled, step_of
from .mixer cimport guess_input
from .network cimport LstmNetwork
from .tree_model cimport LEARN, READ, WRITE, Role

cdef enum:
    TERM_RATE = 90     # Q14
    NODE_RATE = 340    # at first
    VECTOR_RATE = 8    # these multiply that of the node
    BIAS_RATE = 10
    N_RATES = 256

cdef enum:  # for a deep model
    DEEP_VECTOR_RATE = 3
    DEEP_BIAS_RATE = 6
    DRIFT_MEMORY = 4

cdef enum:  # the MLP's features start with the inputs and the histories of the other contexts
    SECOND_GUESS_FEATURE = FIRST_CONTEXT + N_DEEP_CONTEXTS
    PRIOR_FEATURE
    DRIFT_FEATURE
    DEPTH_FEATURE
    ERROR_SUM_FEATURE


cdef struct NeuralWalk:
    uint32_t link
    uint32_t prefix    # a 1, then the decisions so far
    uint64_t path      # the decisions to come, unless they are being read
    uint32_t depth
    uint64_t guess_paths[2]
    uint32_t strengths[2]  # of the guesses, while the walk follows them


N_TERMS = N_STAGES * sizeof(Corrections) // sizeof(uint32_t)
MLP_SHAPE = sizeof(ResidualMlp) // sizeof(HiddenVector), sizeof(HiddenVector) // sizeof(uint32_t)

# As in Adagrad, a node learns more slowly as the sum of its errors grows.
cdef int32_t[N_RATES] RATES
cdef int error_sum
for error_sum in range(N_RATES):
    RATES[error_sum] = <int32_t>(NODE_RATE / sqrt(1 + 0.75 * error_sum))


cdef inline void adapt(
    AdaptedNode* node, NodeVector* vectors, const int16_t* features, size_t width, int32_t error,
    int32_t vector_rate, int32_t bias_rate,
) noexcept nogil:
    cdef int32_t step = scaled(error, RATES[node.error_sum >> 8])
    cdef size_t i
    for i in range(width):
        update_vector(vectors + i, features + i * LANES, <int16_t>(vector_rate * step))
    node.bias += bias_rate * step
    node.error_sum = min(node.error_sum + (max(error, -error) >> 19), 0xFFFF)


cdef inline uint32_t decide(
    NeuralModel model, Role role, Corrections* table, uint32_t link, const size_t* histories,
    uint32_t bit,
) noexcept nogil:
    cdef AdaptedNode* node = model.tree.nodes + link
    cdef NodeVector* vector = model.tree.vectors + link
    cdef uint32_t own = node.bias + (product(vector, model.state.features) >> 8)
    cdef int32_t prior_logit = <int32_t>own >> 8
    cdef size_t low = confidence(histories[FIRST_CONTEXT])
    cdef size_t high = confidence(histories[FIRST_CONTEXT + 1])
    cdef Correction* terms[N_INPUTS]
    cdef Correction total = Correction(0, 1 << 16)
    cdef int i
    for i in range(N_INPUTS):
        terms[i] = &table.of[i][high if GUESS_INPUT <= i <= FIRST_CONTEXT else low][histories[i]]
        total.offset += terms[i].offset
        total.slope += terms[i].slope
    cdef uint32_t logit = total.offset + <uint32_t>(<int32_t>total.slope >> 8) * prior_logit
    cdef int32_t error = code_with_error(
        model.coder, role == READ, model.p0_table[step_of(logit)], &bit
    )

    cdef int32_t step = scaled(error, TERM_RATE)
    cdef int32_t slope_step = <int32_t>(<uint32_t>step * prior_logit + (1 << 9)) >> 10
    if model.learning:
        for i in range(N_INPUTS):
            terms[i].offset += step
            terms[i].slope += slope_step
    adapt(node, vector, model.state.features, 1, error, VECTOR_RATE, BIAS_RATE)
    return bit


cdef inline uint32_t decide_deep(
    NeuralModel model, Role role, const NeuralWalk* walk, size_t* features, uint32_t bit
) noexcept nogil:
    cdef AdaptedNode* node = model.tree.nodes + walk.link
    cdef NodeVector* vectors = model.tree.vectors + walk.link * model.tree.width
    cdef uint32_t own = node.bias
    cdef size_t i
    for i in range(model.tree.width):
        own += product(vectors + i, model.state.features + i * LANES) >> 8
    cdef MlpActivations activations
    activations.prior_logit = <int32_t>own >> 8
    features[SECOND_GUESS_FEATURE] = guess_input(walk.strengths[1], walk.guess_paths[1] >> 63)
    features[PRIOR_FEATURE] = min(max(activations.prior_logit >> 6, -32), 31) + 32
    features[DRIFT_FEATURE] = <uint8_t>node.drift >> 2
    features[DEPTH_FEATURE] = walk.depth
    features[ERROR_SUM_FEATURE] = min(node.error_sum >> 4, 32 + (node.error_sum >> 9))
    cdef uint32_t logit = own + model.kernels.mlp_forward(
        <ResidualMlp*>model.terms, features, &activations
    )
    cdef int32_t error = code_with_error(
        model.coder, role == READ, model.p0_table[step_of(logit)], &bit
    )

    if model.learning:
        model.kernels.mlp_update(<ResidualMlp*>model.terms, &activations, error)
    cdef int32_t own_error = model.p0_table[step_of(own)] - <int32_t>(TOTAL & (bit - 1))
    node.drift += ((own_error >> 17) - node.drift) // DRIFT_MEMORY
    adapt(node, vectors, model.state.features, model.tree.width, error,
          DEEP_VECTOR_RATE, DEEP_BIAS_RATE)
    return bit


cdef inline void walk_slot(
    NeuralModel model, NeuralWalk* walk, Role role, bint deep, int stage
) noexcept nogil:
    """Go down four levels, or to a leaf."""
    cdef size_t[N_MLP_FEATURES] histories
    cdef uint8_t* slots[N_DEEP_CONTEXTS]
    cdef size_t place = 1
    cdef uint32_t bit
    cdef int n_contexts = N_DEEP_CONTEXTS if deep else N_CONTEXTS, level, i
    cdef AdaptedNode* node
    for i in range(n_contexts):
        slots[i] = claim_slot(&model.slots, model.contexts[i], i, walk.prefix)
    for level in range(SLOT_LEVELS):
        if role == READ and level == SLOT_LEVELS - 2:
            model.fetch_lines(2 * walk.prefix)
            model.fetch_lines(2 * walk.prefix + 1)
        node = model.tree.nodes + walk.link
        bit = walk.path >> 63
        histories[NODE_INPUT] = node.history
        histories[GUESS_INPUT] = guess_input(walk.strengths[0], walk.guess_paths[0] >> 63)
        for i in range(n_contexts):
            histories[FIRST_CONTEXT + i] = slots[i][place]
        if role != LEARN:
            for i in range(2):
                model.tree.expect(node.links[i], model.tree.width if deep else 1)
            if deep:
                bit = decide_deep(model, role, walk, histories, bit)
            else:
                bit = decide(
                    model, role, <Corrections*>model.terms + stage, walk.link, histories, bit
                )
        node.history = model.histories.after[histories[NODE_INPUT]][bit]
        for i in range(n_contexts):
            slots[i][place] = model.histories.after[histories[FIRST_CONTEXT + i]][bit]
        walk.link = node.links[bit]
        if walk.link >= UNCOPIED:
            if walk.link >= LEAF:
                return
            walk.link = model.tree.copy(&node.links[bit])
        for i in range(1 + deep):
            walk.strengths[i] &= (bit ^ walk.guess_paths[i] >> 63) - 1
            walk.guess_paths[i] <<= 1
        walk.prefix, place = 2 * walk.prefix + bit, 2 * place + bit
        walk.path <<= 1
        walk.depth += deep


cdef inline uint32_t walk_tree(
    NeuralModel model, Role role, bint deep, uint64_t path
) noexcept nogil:
    """Go from the root to a leaf, and return its symbol."""
    cdef NeuralWalk walk
    cdef int stage = 0, i
    walk.link, walk.prefix, walk.path, walk.depth = 0, 1, path, 0
    for i in range(1 + deep):
        walk.guess_paths[i] = model.tree.path_of(model.guesses[i].symbol)
        walk.strengths[i] = model.guesses[i].strength
    while walk.link < LEAF:
        walk_slot(model, &walk, role, deep, stage)
        stage += stage < N_STAGES - 1
    return walk.link - LEAF


cdef uint32_t walk_deep(NeuralModel model, Role role, uint64_t path) noexcept nogil:
    """Beside the MLP, a test of the role costs nothing, so one copy serves all three."""
    return walk_tree(model, role, True, path)


cdef double prior_chance(NeuralModel model, uint32_t symbol) noexcept nogil:
    """The probability of a path in the prior's own tree, which no text has changed."""
    cdef uint64_t path = model.tree.path_of(symbol)
    cdef size_t width = model.tree.fixed.n_features, link = 0, i
    cdef const uint32_t* links = &model.tree.fixed.links[0]
    cdef int32_t dot, p0, bit
    cdef double chance = 1
    while link < LEAF:
        dot, bit = 0, path >> 63
        if link * width < <size_t>model.tree.fixed.vectors.shape[0]:
            for i in range(width // LANES):
                dot += stored_product(
                    &model.tree.fixed.vectors[link * width + i * LANES],
                    model.state.features + i * LANES,
                )
        p0 = model.p0_table[step_of(model.tree.fixed.biases[link] * 32 + (dot >> 1))]
        chance *= (p0 + ((<int32_t>TOTAL - 2 * p0) & -bit)) * (1.0 / TOTAL)
        link, path = links[2 * link + bit], path << 1
    return chance


cdef inline int line_bits_for(NeuralModel model, size_t n_symbols) noexcept nogil:
    return table_bits(n_symbols << model.deep, 7, model.most_line_bits)


@cython.final
cdef class NeuralPrior:
    def __cinit__(self, LstmNetwork network not None, FixedTree tree not None, terms not None):
        self.network, self.tree, self.deep = network, tree, tree.n_features > LANES
        self.terms = PriorParameters(
            terms, sizeof(ResidualMlp) // sizeof(uint32_t) if self.deep else N_TERMS
        )


@cython.final
cdef class NeuralModel:
    def __cinit__(
        self, BitCoder coder not None, NeuralPrior prior not None, size_t n_symbols, int most_bits,
        bint learning, bint frozen=False,
    ):
        self.coder, self.network, self.deep = coder, prior.network, prior.deep
        self.most_line_bits = most_bits + 3 * prior.deep
        cdef int line_bits = line_bits_for(self, n_symbols)
        self.learning, self.frozen, self.kernels = learning, frozen, current_kernels()
        self.tree = AdaptedTree(prior.tree, 4 << min(line_bits, 10))
        self.term_memory, self.slot_memory, self.p0_table = Buffer(), Buffer(), p0_table()
        self.terms = prior.terms.for_text(self.term_memory, learning)
        start_slots(&self.slots, self.slot_memory, line_bits)
        self.network.start(&self.state)
        fill_history_tables(&self.histories)

    def learnt(self):
        """The terms as they are now."""
        cdef size_t size = sizeof(ResidualMlp) if self.deep else N_STAGES * sizeof(Corrections)
        return (<char*>self.terms)[:size]

    def prior_chances(self):
        """The network's own probability of each symbol."""
        cdef uint32_t symbol
        return [prior_chance(self, symbol) for symbol in range(self.tree.n_fixed)]

    cdef int code(self, uint32_t symbol) except -1 nogil:
        tick(self.coder)
        if self.frozen:
            self.coder.bits -= log2(prior_chance(self, symbol))
            return symbol
        self.tree.make_room()
        if self.coder.direction == DECODING:
            symbol = walk_deep(self, READ, 0) if self.deep else walk_tree(self, READ, False, 0)
        elif self.deep:
            walk_deep(self, WRITE, self.tree.path_of(symbol))
        else:
            walk_tree(self, WRITE, False, self.tree.path_of(symbol))
        if symbol >= self.tree.n_fixed:
            self.tree.leaf_of(symbol).busy = True
        return symbol

    cdef int grow(self, size_t n_symbols) except -1 nogil:
        return grow_slots(&self.slots, self.slot_memory, line_bits_for(self, n_symbols))

    cdef int add(self, uint32_t escape) except -1 nogil:
        cdef uint64_t path = self.tree.path_of(self.tree.add(escape))
        return walk_deep(self, LEARN, path) if self.deep else walk_tree(self, LEARN, False, path)
