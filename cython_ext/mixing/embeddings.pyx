"""A small network that learns as it goes. Changing a constant here changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from .hashing cimport aligned_table, combine
from .two_layer_mixer cimport add_scaled_floats, clipped, dot

# As in Adagrad, a rate falls with the root of the squared errors that it has met.
cdef float NODE_RATE = 0.2, NODE_DECAY = 1, CONTEXT_RATE = 0.3, CONTEXT_DECAY = 0.5
cdef float FIRST_SPREAD = 0.1 / 2147483648.0


@cython.final
cdef class Embeddings:
    def __cinit__(self):
        self.context_memory, self.node_memory = Buffer(), Buffer()

    cdef int start(self, int n_contexts, int bits) except -1 nogil:
        self.by_context = <Embedding*>aligned_table(self.context_memory, sizeof(Embedding) << bits)
        self.n_chosen, self.shift = min(n_contexts, <int>N_EMBEDDED), 32 - bits
        return 0

    cdef int begin_symbol(self, const uint32_t* contexts, size_t n_nodes) except -1 nogil:
        cdef int i
        for i in range(self.n_chosen):
            self.chosen[i] = self.by_context + (contexts[i] + i * 0x3D4D51CBU >> self.shift)
            prefetch(self.chosen[i])
            prefetch(&self.chosen[i].rate)
        self.node_memory.hold(n_nodes, sizeof(Embedding))
        for i in range(WIDTH):
            self.hidden[i] = self.gradient[i] = 0
        for i in range(self.n_chosen):
            add_scaled_floats(self.hidden, self.chosen[i].lanes, 1, WIDTH)
        for i in range(WIDTH):
            self.hidden[i] = clipped(self.hidden[i], 1)
        return 0

    cdef float predict(self, uint32_t node) noexcept nogil:
        cdef int i
        self.node = <Embedding*>self.node_memory.data + node
        if self.node.rate == 0:
            self.node.rate = NODE_RATE
            for i in range(WIDTH):
                self.node.lanes[i] = <float><int32_t>combine(combine(0, node), i) * FIRST_SPREAD
        return clipped(self.node.bias + dot(self.node.lanes, self.hidden, WIDTH), 12)

    cdef void learn(self, float error) noexcept nogil:
        cdef Embedding* node = self.node
        cdef float step = error * node.rate
        add_scaled_floats(self.gradient, node.lanes, error, WIDTH)
        add_scaled_floats(node.lanes, self.hidden, step, WIDTH)
        node.bias += step
        node.rate -= step * step * node.rate * NODE_DECAY

    cdef void end_symbol(self) noexcept nogil:
        cdef Embedding* vector
        cdef int i
        for i in range(WIDTH):
            self.gradient[i] *= <float>((self.hidden[i] > -1) & (self.hidden[i] < 1))
        cdef float size = clipped(dot(self.gradient, self.gradient, WIDTH), 4)
        for i in range(self.n_chosen):
            vector = self.chosen[i]
            if vector.rate == 0:
                vector.rate = CONTEXT_RATE
            add_scaled_floats(vector.lanes, self.gradient, vector.rate, WIDTH)
            vector.rate -= vector.rate * vector.rate * vector.rate * size * CONTEXT_DECAY
