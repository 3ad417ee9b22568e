cdef extern from "runtime/simd.h" nogil:
    ctypedef enum InstructionSet:
        PLAIN "SET_PLAIN"
        SSE2 "SET_SSE2"
        AVX2 "SET_AVX2"
        VNNI "SET_VNNI"
        NEON "SET_NEON"

    bint can_run(InstructionSet candidate)


# The set whose kernels to use: the best that the processor has, unless `use_kernel` chose another.
cdef InstructionSet instruction_set() noexcept nogil
