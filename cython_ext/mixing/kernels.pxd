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
        N_MLP_FEATURES

    ctypedef struct HiddenVector:
        pass

    ctypedef struct ResidualMlp:
        pass

    ctypedef struct MlpActivations:
        int32_t prior_logit

    ctypedef struct KernelSet:
        void (*step)(const Lstm*, LstmState*, const int8_t*) noexcept nogil
        int32_t (*mlp_forward)(ResidualMlp*, const size_t*, MlpActivations*) noexcept nogil
        void (*mlp_update)(ResidualMlp*, const MlpActivations*, int32_t) noexcept nogil
        void (*dot_rows)(float**, const float*, size_t, float*) noexcept nogil
        void (*update_rows)(float**, const float*, size_t, const float*) noexcept nogil


cdef const KernelSet* current_kernels() noexcept nogil
