"""The one module that holds the transformer's vector code."""

from ..runtime.simd cimport AVX2, NEON, VNNI, instruction_set


cdef extern from "transformer/kernels.h" nogil:
    const TransformerKernels kernels_plain, kernels_avx2, kernels_vnni, kernels_neon


cdef const TransformerKernels* best_kernels() noexcept nogil:
    if instruction_set() == VNNI:
        return &kernels_vnni
    if instruction_set() == AVX2:
        return &kernels_avx2
    return &kernels_neon if instruction_set() == NEON else &kernels_plain
