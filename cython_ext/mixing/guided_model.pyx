"""The walk down a prior's code tree, in both directions. Its constants are part of the format."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int16_t, int32_t, uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.range_coder cimport TOTAL
from .adapted_tree cimport LANES, UNCOPIED, AdaptedNode, AdaptedTree, NodeVector, nudge, product
from .bit_coder cimport DECODING, BitCoder, tick
from .fixed_tree cimport LEAF, FixedTree
from .hashing cimport CACHE_LINE, aligned_table, table_bits
from .histories cimport BUCKET_SIZE, SLOT_LEVELS, claim_slot, fill_history_tables
from .kernels cimport N_VOTES, Jury, Row, Verdict, current_kernel
from .logits cimport Learnt, scaled, step_of, zero_sizes
from .mixer cimport FIRST_CONTEXT, GUESS_INPUT, NODE_INPUT, code_odds, guess_input, maturity
from .network cimport Network
from .symbol_model cimport key_of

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

cdef enum:  # a jury's votes start with the inputs and the histories of the other contexts
    SECOND_GUESS_VOTE = FIRST_CONTEXT + N_DEEP_CONTEXTS
    OPINION_VOTE
    DRIFT_VOTE
    DEPTH_VOTE
    SURPRISE_VOTE

cdef enum Role:
    WRITE
    READ
    LEARN  # only update the histories


cdef struct Descent:
    uint32_t link
    uint32_t prefix    # a 1, then the decisions so far
    uint64_t path      # the decisions to come, unless they are being read
    uint32_t depth
    uint64_t guess_paths[2]
    uint32_t strengths[2]  # of the guesses, while the walk follows them


N_TERMS = N_STAGES * sizeof(Terms) // sizeof(uint32_t)
JURY_SHAPE = sizeof(Jury) // sizeof(Row), sizeof(Row) // sizeof(uint32_t)

# As in Adagrad, a node learns more slowly the more it has been surprised.
cdef int32_t[N_RATES] RATES
cdef int surprise
for surprise in range(N_RATES):
    RATES[surprise] = <int32_t>(NODE_RATE / sqrt(1 + 0.75 * surprise))


cdef inline void adapt(
    AdaptedNode* node, NodeVector* vectors, const int16_t* features, size_t width, int32_t error,
    int32_t vector_rate, int32_t bias_rate,
) noexcept nogil:
    cdef int32_t step = scaled(error, RATES[node.surprise >> 8])
    cdef size_t i
    for i in range(width):
        nudge(vectors + i, features + i * LANES, <int16_t>(vector_rate * step))
    node.bias += bias_rate * step
    node.surprise = min(node.surprise + (max(error, -error) >> 19), 0xFFFF)


cdef inline uint32_t decide(
    GuidedModel model, Role role, Terms* table, uint32_t link, const size_t* histories, uint32_t bit
) noexcept nogil:
    cdef AdaptedNode* node = model.tree.nodes + link
    cdef NodeVector* vector = model.tree.vectors + link
    cdef int32_t opinion = <int32_t>(node.bias + (product(vector, model.state.features) >> 8)) >> 8
    cdef size_t low = maturity(histories[FIRST_CONTEXT])
    cdef size_t high = maturity(histories[FIRST_CONTEXT + 1])
    cdef Term* terms[N_INPUTS]
    cdef Term total = Term(0, 1 << 16)
    cdef int i
    for i in range(N_INPUTS):
        terms[i] = &table.of[i][high if GUESS_INPUT <= i <= FIRST_CONTEXT else low][histories[i]]
        total.offset += terms[i].offset
        total.slope += terms[i].slope
    cdef uint32_t logit = total.offset + <uint32_t>(<int32_t>total.slope >> 8) * opinion
    cdef int32_t error = code_odds(
        model.coder, role == READ, model.zero_sizes[step_of(logit)], &bit
    )

    cdef int32_t step = scaled(error, TERM_RATE)
    cdef int32_t turn = <int32_t>(<uint32_t>step * opinion + (1 << 9)) >> 10
    if model.learning:
        for i in range(N_INPUTS):
            terms[i].offset += step
            terms[i].slope += turn
    adapt(node, vector, model.state.features, 1, error, VECTOR_RATE, BIAS_RATE)
    return bit


cdef inline uint32_t decide_deeply(
    GuidedModel model, Role role, const Descent* descent, size_t* votes, uint32_t bit
) noexcept nogil:
    cdef AdaptedNode* node = model.tree.nodes + descent.link
    cdef NodeVector* vectors = model.tree.vectors + descent.link * model.tree.width
    cdef uint32_t own = node.bias
    cdef size_t i
    for i in range(model.tree.width):
        own += product(vectors + i, model.state.features + i * LANES) >> 8
    cdef Verdict verdict
    verdict.opinion = <int32_t>own >> 8
    votes[SECOND_GUESS_VOTE] = guess_input(descent.strengths[1], descent.guess_paths[1] >> 63)
    votes[OPINION_VOTE] = min(max(verdict.opinion >> 6, -32), 31) + 32
    votes[DRIFT_VOTE] = <uint8_t>node.drift >> 2
    votes[DEPTH_VOTE] = descent.depth
    votes[SURPRISE_VOTE] = min(node.surprise >> 4, 32 + (node.surprise >> 9))
    cdef uint32_t logit = own + model.kernel.deliberate(<Jury*>model.terms, votes, &verdict)
    cdef int32_t error = code_odds(
        model.coder, role == READ, model.zero_sizes[step_of(logit)], &bit
    )

    if model.learning:
        model.kernel.reconsider(<Jury*>model.terms, &verdict, error)
    cdef int32_t own_error = model.zero_sizes[step_of(own)] - <int32_t>(TOTAL & (bit - 1))
    node.drift += ((own_error >> 17) - node.drift) // DRIFT_MEMORY
    adapt(node, vectors, model.state.features, model.tree.width, error,
          DEEP_VECTOR_RATE, DEEP_BIAS_RATE)
    return bit


cdef inline void descend_slot(
    GuidedModel model, Descent* descent, Role role, bint deep, int stage
) noexcept nogil:
    """Go down four levels, or to a leaf."""
    cdef size_t[N_VOTES] histories
    cdef uint8_t* slots[N_DEEP_CONTEXTS]
    cdef size_t place = 1
    cdef uint32_t key, bit
    cdef int n_contexts = N_DEEP_CONTEXTS if deep else N_CONTEXTS, level, i
    cdef AdaptedNode* node
    for i in range(n_contexts):
        key = key_of(model.contexts[i], i, descent.prefix >> 1)
        slots[i] = claim_slot(model.line_of(key) + BUCKET_SIZE * (descent.prefix & 1), <uint8_t>key)
    for level in range(SLOT_LEVELS):
        if role == READ and level == SLOT_LEVELS - 2:
            model.fetch_lines(2 * descent.prefix)
            model.fetch_lines(2 * descent.prefix + 1)
        node = model.tree.nodes + descent.link
        bit = descent.path >> 63
        histories[NODE_INPUT] = node.history
        histories[GUESS_INPUT] = guess_input(descent.strengths[0], descent.guess_paths[0] >> 63)
        for i in range(n_contexts):
            histories[FIRST_CONTEXT + i] = slots[i][place]
        if role != LEARN:
            for i in range(2):
                model.tree.expect(node.links[i], model.tree.width if deep else 1)
            if deep:
                bit = decide_deeply(model, role, descent, histories, bit)
            else:
                bit = decide(model, role, <Terms*>model.terms + stage, descent.link, histories, bit)
        node.history = model.histories.after[histories[NODE_INPUT]][bit]
        for i in range(n_contexts):
            slots[i][place] = model.histories.after[histories[FIRST_CONTEXT + i]][bit]
        descent.link = node.links[bit]
        if descent.link >= UNCOPIED:
            if descent.link >= LEAF:
                return
            descent.link = model.tree.copy(&node.links[bit])
        for i in range(1 + deep):
            descent.strengths[i] &= (bit ^ descent.guess_paths[i] >> 63) - 1
            descent.guess_paths[i] <<= 1
        descent.prefix, place = 2 * descent.prefix + bit, 2 * place + bit
        descent.path <<= 1
        descent.depth += deep


cdef inline uint32_t descend(GuidedModel model, Role role, bint deep, uint64_t path) noexcept nogil:
    """Go from the root to a leaf, and return its symbol."""
    cdef Descent descent
    cdef int stage = 0, i
    descent.link, descent.prefix, descent.path, descent.depth = 0, 1, path, 0
    for i in range(1 + deep):
        descent.guess_paths[i] = model.tree.path_of(model.guesses[i].symbol)
        descent.strengths[i] = model.guesses[i].strength
    while descent.link < LEAF:
        descend_slot(model, &descent, role, deep, stage)
        stage += stage < N_STAGES - 1
    return descent.link - LEAF


cdef uint32_t descend_deeply(GuidedModel model, Role role, uint64_t path) noexcept nogil:
    """Beside a jury, a test of the role costs nothing, so one copy serves all three."""
    return descend(model, role, True, path)


@cython.final
cdef class Guide:
    def __cinit__(self, Network network not None, FixedTree tree not None, terms not None):
        self.network, self.tree, self.deep = network, tree, tree.n_features > LANES
        self.terms = Learnt(terms, sizeof(Jury) // sizeof(uint32_t) if self.deep else N_TERMS)


@cython.final
cdef class GuidedModel:
    def __cinit__(
        self, BitCoder coder not None, Guide guide not None, size_t n_symbols, int most_bits,
        bint learning,
    ):
        cdef int line_bits = table_bits(n_symbols << guide.deep, 7, most_bits + 3 * guide.deep)
        self.coder, self.network, self.deep = coder, guide.network, guide.deep
        self.learning, self.kernel = learning, current_kernel()
        self.tree = AdaptedTree(guide.tree, 4 << min(line_bits, 10))
        self.term_memory, self.slot_memory, self.zero_sizes = Buffer(), Buffer(), zero_sizes()
        self.terms = guide.terms.for_text(self.term_memory, learning)
        self.slots = <uint8_t*>aligned_table(self.slot_memory, <size_t>CACHE_LINE << line_bits)
        self.shift = 32 - line_bits
        self.network.start(&self.state)
        fill_history_tables(&self.histories)

    def learnt(self):
        """The terms as they are now."""
        return (<char*>self.terms)[:sizeof(Jury) if self.deep else N_STAGES * sizeof(Terms)]

    cdef int code(self, uint32_t symbol) except -1 nogil:
        tick(self.coder)
        self.tree.make_room()
        if self.coder.direction == DECODING:
            symbol = descend_deeply(self, READ, 0) if self.deep else descend(self, READ, False, 0)
        elif self.deep:
            descend_deeply(self, WRITE, self.tree.path_of(symbol))
        else:
            descend(self, WRITE, False, self.tree.path_of(symbol))
        if symbol >= self.tree.n_fixed:
            self.tree.leaf_of(symbol).busy = True
        return symbol

    cdef int add(self, uint32_t escape) except -1 nogil:
        cdef uint64_t path = self.tree.path_of(self.tree.add(escape))
        return descend_deeply(self, LEARN, path) if self.deep else descend(self, LEARN, False, path)
