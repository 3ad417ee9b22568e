"""A transformer of Llama's architecture, as the arrays of a prior."""

cimport cython
from libc.stdint cimport int8_t, uint8_t

from ..runtime.buffer cimport Buffer
from .kernels cimport PANEL

# The unit and the limit of each size. Within them no sum of products overflows 32 bits.
SIZES = {
    "n_tokens": (PANEL, 1 << 18),
    "n_layers": (1, 256),
    "width": (PANEL, 1 << 14),
    "n_heads": (1, 128),
    "n_kv_heads": (1, 128),
    "head_width": (PANEL, 256),
    "mlp_width": (PANEL, 1 << 16),
    "window": (2 * PANEL, 8192),
}


@cython.final
cdef class TransformerWeights:
    """Read-only, so threads share it. No value in the arrays can lead out of bounds."""

    def __cinit__(self, prior):
        for name, (unit, limit) in SIZES.items():
            if prior.setting(name, int) not in range(unit, limit + 1, unit):
                raise prior.damaged(f"its setting {name!r} is out of range")
        self.shape = prior.settings
        cdef TransformerShape* shape = &self.shape
        if shape.n_heads % shape.n_kv_heads:
            raise prior.damaged("its heads do not share their keys evenly")
        if prior.setting("first_token", int) not in range(shape.n_tokens):
            raise prior.damaged("its first token is not in its vocabulary")
        self.first_token = prior.settings["first_token"]
        cdef size_t width = shape.width, n_tokens = shape.n_tokens, index
        cdef size_t n_vectors = shape.n_heads + 2 * shape.n_kv_heads
        self.arrays, self.layer_memory = [], Buffer()
        self.epsilon = (<const float*>self.take(prior, "epsilon", "f", 1))[0]
        self.frequencies = <const double*>self.take(
            prior, "frequencies", "d", shape.head_width // 2
        )
        self.embeddings = <const int8_t*>self.take(prior, "embeddings", "b", int(n_tokens) * width)
        self.embedding_scales = <const float*>self.take(prior, "embeddings.scales", "f", n_tokens)
        self.layers = <TransformerLayer*>self.layer_memory.reset(
            shape.n_layers, sizeof(TransformerLayer)
        )
        for index in range(shape.n_layers):
            name = f"{index:03}."
            self.layers[index] = TransformerLayer(
                <const float*>self.take(prior, name + "attention_gains", "f", width),
                self.matrix(prior, name + "query_key_value", n_vectors * shape.head_width, width),
                self.matrix(prior, name + "output", width, shape.n_heads * shape.head_width),
                <const float*>self.take(prior, name + "mlp_gains", "f", width),
                self.matrix(prior, name + "gate_and_up", 2 * shape.mlp_width, width),
                self.matrix(prior, name + "down", width, shape.mlp_width),
            )
        self.final_gains = <const float*>self.take(prior, "final_gains", "f", width)
        self.unembedding = self.matrix(prior, "unembedding", n_tokens, width)

    cdef const void* take(self, prior, str name, str code, count) except NULL:
        self.arrays.append(prior.array(name, code, count).cast("B"))
        cdef const uint8_t[::1] items = self.arrays[len(self.arrays) - 1]
        return &items[0]

    cdef PanelMatrix matrix(self, prior, str name, size_t n_outputs, size_t depth) except *:
        return PanelMatrix(
            <const uint8_t*>self.take(prior, name, "B", int(n_outputs) * depth),
            <const float*>self.take(prior, name + ".scales", "f", n_outputs),
            n_outputs,
            depth,
        )
