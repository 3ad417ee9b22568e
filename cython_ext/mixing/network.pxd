cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t

from ..runtime.hints cimport prefetch


cdef extern from "mixing/lstm.h" nogil:
    enum:
        MOST_WIDTH
        BLOCK_OUTPUTS
        INPUT_ZERO

    ctypedef struct Layer:
        const int8_t* weights
        const int32_t* biases
        const int32_t* scales

    ctypedef struct Lstm:
        Layer gates
        Layer projection
        size_t n_inputs
        size_t n_cells
        size_t n_features

    ctypedef struct LstmState:
        int16_t* features
        uint8_t* activations


cdef extern from "mixing/kernels.h" nogil:
    enum:
        N_VOTES

    ctypedef struct Row:
        pass

    ctypedef struct Jury:
        pass

    ctypedef struct Verdict:
        int32_t opinion

    ctypedef struct Kernel:
        const char* name
        void (*step)(const Lstm*, LstmState*, const int8_t*) noexcept nogil
        int32_t (*deliberate)(Jury*, const size_t*, Verdict*) noexcept nogil
        void (*reconsider)(Jury*, const Verdict*, int32_t) noexcept nogil


cdef const Kernel* current_kernel() noexcept nogil


@cython.final
cdef class Network:
    """Reads symbols, and sums them up as features. It never changes: the caller holds the state."""
    cdef Lstm lstm
    cdef const uint16_t[::1] rows  # of `embeddings`, by symbol
    cdef const int8_t* embeddings
    cdef size_t row_size
    cdef list owners  # of the memory behind the pointers

    cdef void start(self, LstmState* state) noexcept nogil
    cdef void step(self, LstmState* state, uint32_t symbol) noexcept nogil

    cdef inline void expect(self, uint32_t symbol) noexcept nogil:
        prefetch(self.embeddings + self.rows[symbol] * self.row_size)
