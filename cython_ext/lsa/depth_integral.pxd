# The integral over u of exp(Psi(u)) for one depth, where Psi is the sum of the kernel's
# logarithm over the whole alphabet. It is the profile's probability, up to a factor that
# all depths share.

cimport cython
from libc.stdint cimport uint64_t

from ..counting.profiles cimport CountProfile
from ..runtime.buffer cimport Buffer
from .kernel_rows cimport KernelRows
from .polynomial cimport TERMS


cdef enum Quadrature:
    PEAK    # Laplace's approximation: one node
    ROUGH   # about eight nodes, good to a per cent
    EXACT


cdef struct QuadratureNode:
    int depth
    int cell
    double t      # the place in the cell, from -1 to 1
    double share  # of its depth's integral


@cython.final
cdef class DepthIntegral:
    cdef KernelRows rows
    cdef Buffer nodes  # each `integrate` appends its own
    cdef const CountProfile* profile
    # Where the last peak lay, in standard deviations of ln Y. The next search starts there.
    cdef double standard_peak
    # Psi in the loaded cell is seen(t) - profile.unseen * exp(unseen(t)).
    cdef int depth, cell
    cdef double seen[TERMS]
    cdef double unseen[TERMS]

    cdef void start(self, const CountProfile* profile) noexcept nogil
    cdef int integrate(self, int depth, Quadrature quadrature, double* log_value) except -1 nogil
    # The sum over the nodes of their share times J_{count+1} / J_count.
    cdef double mean_ratio(self, uint64_t count) except -1 nogil
