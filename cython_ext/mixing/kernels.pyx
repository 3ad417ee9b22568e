"""The one module that holds the models' kernels, for every instruction set."""

from ..runtime.simd cimport InstructionSet, instruction_set


cdef extern from "mixing/kernels.h" nogil:
    const KernelSet* kernels_for(InstructionSet chosen)


cdef const KernelSet* current_kernels() noexcept nogil:
    return kernels_for(instruction_set())
