cimport cython
from libc.stdint cimport uint8_t, uint32_t

from .context_map cimport ContextMap
from .embeddings cimport Embeddings
from .gate cimport Gate
from .tree_model cimport TreeModel
from .two_layer_mixer cimport TwoLayerMixer


@cython.final
cdef class DeepModel(TreeModel):
    """Many contexts and a small network, under two layers of mixing. Put short contexts first."""
    # The caller may set these too.
    cdef uint32_t second_expected
    cdef uint32_t second_strength
    cdef uint8_t selectors[2]  # each chooses the weights of one mixer

    cdef ContextMap context_map
    cdef Embeddings network
    cdef TwoLayerMixer mixer
    cdef Gate gates[128]  # by the strength of the first guess
