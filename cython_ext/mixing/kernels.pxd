from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t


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
        void (*weigh)(float**, const float*, size_t, float*) noexcept nogil
        void (*reweigh)(float**, const float*, size_t, const float*) noexcept nogil


cdef const Kernel* current_kernel() noexcept nogil
