"""The choice of a kernel: the fastest that the processor has."""

cdef extern from "mixing/kernels.h" nogil:
    enum:
        MOST_KERNELS

    int list_kernels(Kernel* kernels)


cdef Kernel[MOST_KERNELS] kernels
cdef int n_kernels = list_kernels(kernels)
cdef Kernel* kernel = kernels + n_kernels - 1

KERNELS = tuple([kernels[i].name.decode() for i in range(n_kernels)])


cdef const Kernel* current_kernel() noexcept nogil:
    return kernel


def use_kernel(name):
    """Switch to one of KERNELS, to check or to time it. They all give the same bits."""
    global kernel
    kernel = kernels + <int>KERNELS.index(name)
