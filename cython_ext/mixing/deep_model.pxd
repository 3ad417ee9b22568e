cimport cython
from libc.stdint cimport uint8_t, uint32_t

from .embeddings cimport Embeddings
from .evidence cimport Evidence
from .gate cimport Gate
from .panel cimport Panel
from .tree_model cimport TreeModel


@cython.final
cdef class DeepModel(TreeModel):
    """Many contexts and a small network, under two layers of mixing. Put short contexts first."""
    # The caller may set these too.
    cdef uint32_t second_expected
    cdef uint32_t second_strength
    cdef uint8_t situations[2]  # each chooses a judge's weights

    cdef Evidence evidence
    cdef Embeddings network
    cdef Panel panel
    cdef Gate gates[128]  # by the strength of the first guess
