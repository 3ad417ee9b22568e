cimport cython
from libc.stdint cimport int8_t, int16_t, uint32_t

from ..runtime.buffer cimport Buffer

cpdef enum:
    LEAF = 1 << 30  # a link is a node's index, or LEAF + a symbol
    DEEPEST = 32


@cython.final
cdef class FixedTree:
    """The code tree of a prior. A node's logit is its bias, plus its vector times the features."""
    cdef uint32_t n_symbols
    cdef size_t n_features
    cdef const uint32_t[::1] links  # two for each node; the root is node 0
    cdef const int16_t[::1] biases  # Q11
    cdef const int8_t[::1] vectors  # Q6, for the first nodes; the rest start from zero
    cdef Buffer paths               # uint32 by symbol: its decisions, from the top bit down
