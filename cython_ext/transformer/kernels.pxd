from libc.stdint cimport int8_t, int32_t, uint8_t


cdef extern from "transformer/operands.h" nogil:
    enum:
        PANEL
        QUAD
        WEIGHT_ZERO
        TILE_ROWS

    ctypedef struct RowScale:
        float scale
        int32_t sum

    ctypedef struct Product:
        const uint8_t* weights
        const float* scales
        const int8_t* inputs
        const RowScale* row_scales
        float* outputs
        size_t depth
        size_t n_rows
        size_t input_stride
        size_t output_stride
        const uint8_t* upcoming

    ctypedef struct TransformerKernels:
        void (*multiply)(const Product*) noexcept nogil
        void (*add_and_norm)(float*, float*, const float*, size_t, float) noexcept nogil
        void (*hadamard)(float*, size_t) noexcept nogil
        RowScale (*quantise)(const float*, size_t, int8_t*) noexcept nogil
        void (*gate)(float*, const float*, size_t) noexcept nogil
        float (*softmax)(float*, size_t) noexcept nogil
        void (*attention_weights)(
            float*, const float*, size_t, int8_t*, int8_t*, RowScale*
        ) noexcept nogil


cdef const TransformerKernels* best_kernels() noexcept nogil


cdef inline size_t whole_panels(size_t n) noexcept nogil:
    """`n`, rounded up to a multiple of PANEL."""
    return (n + PANEL - 1) // PANEL * PANEL


cdef inline size_t weight_place(size_t output, size_t i) noexcept nogil:
    """Where a panel keeps the weight of input `i` for one of its outputs."""
    return i // QUAD * QUAD * PANEL + output * QUAD + i % QUAD
