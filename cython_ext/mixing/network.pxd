cimport cython
from libc.stdint cimport int8_t, uint16_t, uint32_t

from ..runtime.hints cimport prefetch
from .kernels cimport Lstm, LstmState


@cython.final
cdef class LstmNetwork:
    """Reads symbols, and sums them up as features. It never changes: the caller holds the state."""
    cdef Lstm lstm
    cdef const uint16_t[::1] rows  # of `embeddings`, by symbol
    cdef const int8_t* embeddings
    cdef size_t row_size
    cdef list owners  # of the memory behind the pointers

    cdef void start(self, LstmState* state) noexcept nogil

    cdef inline const int8_t* embedding(self, uint32_t symbol) noexcept nogil:
        return self.embeddings + self.rows[symbol] * self.row_size

    cdef inline void expect(self, uint32_t symbol) noexcept nogil:
        prefetch(self.embedding(symbol))
