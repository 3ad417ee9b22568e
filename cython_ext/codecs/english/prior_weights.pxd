cimport cython
from libc.stdint cimport uint8_t

from ...mixing.logits cimport PriorParameters
from ...mixing.neural_model cimport NeuralPrior
from .vocabulary cimport PriorVocabulary


@cython.final
cdef class PriorWeights:
    """A prior's arrays, checked and ready for use. Threads may share it."""
    cdef readonly PriorVocabulary vocabulary
    cdef NeuralPrior words
    cdef NeuralPrior spellings
    cdef const uint8_t[::1] capital_priors  # by symbol, towards capitals
    cdef PriorParameters layout
