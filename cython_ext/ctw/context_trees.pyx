"""Context-tree weighting over the bits of each id, from the highest down.

Every context of up to `order` whole symbols has a binary tree of the bits seen after it. A node
weighs its own add-beta estimate against that of the next longer context, as Willems, Shtarkov and
Tjalkens do: each has prior weight 1/2, and the node keeps their posterior odds.
"""

cimport cython
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..coding.choices cimport Choices, begin_step, choose_bit, end_last_step
from ..counting.schemes cimport MAX_ORDER, Scheme
from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from ..runtime.journal cimport Journal
from ..runtime.range_coder cimport Decoder, Encoder

from lsazip._core.counting.lazy_chain import LazyChain

cdef double MOST_ODDS = 1e150, LEAST_ODDS = 1e-150

cdef enum:
    CHUNK = 1 << 14     # tokens between checkpoints
    STEPS_PER_BIT = 16  # at most


cdef struct CtwNode:
    double odds  # once it has a count
    uint32_t counts[2]
    uint32_t children[2]  # in `nodes`, or 0


@cython.final
cdef class ContextTrees:
    """The caller checks that every id is inside the alphabet."""
    cdef Scheme scheme
    cdef Buffer roots, nodes  # a root for each of the scheme's tables
    cdef uint64_t alphabet
    cdef int order, width
    cdef double beta
    cdef readonly uint64_t tokens

    def __init__(self, alphabet, int order, double beta=0.5):
        self.scheme, self.roots, self.nodes = LazyChain(order), Buffer(), Buffer()
        self.alphabet, self.width = alphabet, (alphabet - 1).bit_length()
        self.order, self.beta = order, beta
        self.roots.hold(self.scheme.n_tables, sizeof(CtwNode))
        self.nodes.hold(1, sizeof(CtwNode))

    @property
    def size(self):
        """Roughly how many bytes a copy takes."""
        return self.roots.size + self.nodes.size + self.scheme.children.slots.size

    def restart(self):
        self.scheme.restart()

    def mark(self):
        cdef Journal journal = Journal()
        journal.save(None, &self.tokens, sizeof(self.tokens))
        journal.save_size(self.roots)
        journal.save_size(self.nodes)
        self.scheme.save(journal)
        self.scheme.journal = journal

    def rewind(self):
        if self.scheme.journal is not None:
            self.scheme.journal.rewind()
        self.scheme.journal = None

    def score(self, const uint32_t[::1] ids not None, double[::1] out not None, bint frozen):
        """Write each token's probability, learning it afterwards unless `frozen`."""
        cdef Py_ssize_t i
        cdef uint32_t token
        with nogil:
            for i in range(min(ids.shape[0], out.shape[0])):
                token = ids[i]
                out[i] = walk(self, &token, not frozen, NULL)
                advance(self, token, not frozen)

    def probabilities(self, const uint32_t[::1] ids not None, double[::1] out not None):
        """Write the probability that each id comes next."""
        cdef Py_ssize_t i
        cdef uint32_t token
        with nogil:
            for i in range(min(ids.shape[0], out.shape[0])):
                token = ids[i]
                out[i] = walk(self, &token, False, NULL)

    def code(self, stream, uint32_t[::1] ids not None, checkpoint):
        """Encode the ids, or decode into them."""
        cdef Encoder encoder = stream if isinstance(stream, Encoder) else None
        cdef Decoder decoder = stream if encoder is None else None
        cdef Choices choices
        cdef Py_ssize_t start, i
        choices.encoder = NULL if encoder is None else &encoder.state
        choices.decoder = NULL if decoder is None else &decoder.state
        begin_step(&choices)
        for start in range(0, ids.shape[0], CHUNK):
            checkpoint()
            with nogil:
                for i in range(start, min(start + CHUNK, ids.shape[0])):
                    if choices.encoder:
                        encoder.make_room(1 + STEPS_PER_BIT * self.width)
                    walk(self, &ids[i], True, &choices)
                    advance(self, ids[i], True)
            if choices.decoder:
                decoder.check()
        end_last_step(&choices)


cdef inline int advance(ContextTrees self, uint32_t token, bint learned) except -1 nogil:
    cdef CtwNode* node
    cdef int i, shift
    self.tokens += learned
    self.roots.hold(self.scheme.n_tables + 2 * self.order, sizeof(CtwNode))
    self.scheme.advance(token, 0, learned)
    for i in range(self.scheme.n_pending):
        make_room(self, self.width)
        node = <CtwNode*>self.roots.data + self.scheme.pending_tables[i]
        save(self, node, True)
        token = self.scheme.pending_tokens[i]
        for shift in range(self.width - 1, -1, -1):
            node.odds, node.counts[token >> shift & 1] = 1, 1
            if shift:
                node = add_child(self, node, token >> shift & 1)
    return 0


cdef inline int make_room(ContextTrees self, size_t n_nodes) except -1 nogil:
    if self.nodes.capacity - self.nodes.size < n_nodes * sizeof(CtwNode):
        if 2 * (self.nodes.size // sizeof(CtwNode) + n_nodes) > UINT32_MAX:
            raise MemoryError("the model has outgrown its tables")
        self.nodes.reserve(n_nodes, sizeof(CtwNode))
    return 0


cdef inline int save(ContextTrees self, const CtwNode* node, bint is_root) except -1 nogil:
    if unlikely(self.scheme.journal is not None):
        if is_root:
            return self.scheme.journal.save(self.roots, node, sizeof(CtwNode))
        return self.scheme.journal.save(self.nodes, node, sizeof(CtwNode))
    return 0


cdef inline CtwNode* add_child(ContextTrees self, CtwNode* node, int bit) noexcept nogil:
    cdef CtwNode* child = <CtwNode*>(self.nodes.data + self.nodes.size)
    node.children[bit] = self.nodes.size // sizeof(CtwNode)
    self.nodes.size += sizeof(CtwNode)
    child.odds = child.counts[0] = child.counts[1] = child.children[0] = child.children[1] = 0
    return child


cdef inline double walk(
    ContextTrees self, uint32_t* token, bint learns, Choices* choices
) except -1 nogil:
    """The token's probability. With `choices`, this writes the token or reads it."""
    cdef CtwNode* path[MAX_ORDER + 1]
    cdef double[MAX_ORDER + 1] own, longer  # each node's two probabilities of a 1
    cdef CtwNode* node
    cdef double probability = 1, one, total
    cdef uint32_t prefix = 0
    cdef int length = self.scheme.length, shift, bit, k
    cdef bint is_free
    if learns:
        make_room(self, length * self.width)
    cdef CtwNode* nodes = <CtwNode*>self.nodes.data
    for k in range(length):
        path[k] = <CtwNode*>self.roots.data + self.scheme.path[k]
    for shift in range(self.width - 1, -1, -1):
        is_free = <uint64_t>(2 * prefix + 1) << shift < self.alphabet  # or else it must be 0
        one = 0.5
        for k in range(length - 1, -1, -1):
            node = path[k]
            total = <double>node.counts[0] + node.counts[1]
            own[k], longer[k] = (node.counts[1] + self.beta) / (total + 2 * self.beta), one
            if k == self.order:
                one = own[k]
            else:
                one += (own[k] - one) * (node.odds / (1 + node.odds))
        bit = token[0] >> shift & 1 if is_free else 0
        if is_free:
            if choices:
                bit = choose_bit(choices, one, bit)
            probability *= one if bit else 1 - one
        prefix = 2 * prefix + bit
        for k in range(length):
            node = path[k]
            if learns:
                save(self, node, shift + 1 == self.width)
                learn(node, bit, own[k], longer[k])
                if shift and not node.children[bit]:
                    add_child(self, node, bit)
            path[k] = nodes + node.children[bit]  # the first node stays empty
    token[0] = prefix
    return probability


cdef inline void learn(CtwNode* node, int bit, double own, double longer) noexcept nogil:
    cdef double odds = node.odds if node.odds else 1
    odds *= (own + (bit - 1)) / (longer + (bit - 1))
    node.odds = min(max(odds, LEAST_ODDS), MOST_ODDS)
    node.counts[bit] += node.counts[bit] < UINT32_MAX
