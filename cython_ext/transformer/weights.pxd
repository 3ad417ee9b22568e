cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t

from ..runtime.buffer cimport Buffer


cdef struct TransformerShape:
    # All but the counts of layers and heads are multiples of 64.
    size_t n_tokens
    size_t n_layers
    size_t width
    size_t n_heads
    size_t n_kv_heads
    size_t head_width
    size_t mlp_width
    size_t window


cdef struct PanelMatrix:
    const uint8_t* weights  # panel after panel
    const float* scales     # one for each output
    size_t n_outputs
    size_t depth


cdef struct TransformerLayer:
    const float* attention_gains
    PanelMatrix query_key_value
    PanelMatrix attention_output
    const float* mlp_gains
    PanelMatrix gate_and_up
    PanelMatrix down


@cython.final
cdef class TransformerWeights:
    cdef readonly TransformerShape shape
    cdef readonly uint32_t first_token  # which starts every text
    cdef float epsilon
    cdef const double* frequencies  # of the rotary positions, in turns for each token
    cdef const int8_t* embeddings   # a plain row for each token
    cdef const float* embedding_scales
    cdef TransformerLayer* layers
    cdef const float* final_gains
    cdef PanelMatrix unembedding    # gives logits in bits
    cdef Buffer layer_memory
    cdef list arrays

    cdef const void* take(self, prior, str name, str code, count) except NULL
    cdef PanelMatrix matrix(self, prior, str name, size_t n_outputs, size_t depth) except *
