"""Chebyshev interpolation of the kernel, one cell at a time."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap
from .kernel cimport Kernel, kernel_at
from .polynomial cimport TERMS

cdef size_t MAX_ROWS = 1 << 18  # 64 MiB
cdef size_t ROWS_PER_SIGNAL_CHECK = 1024

cdef double[TERMS][TERMS] at_nodes  # [k][j]: the Chebyshev polynomial T_k at node j
cdef double[TERMS][TERMS] powers    # [k][p]: the coefficient of t^p in T_k


cdef void tabulate_chebyshev() noexcept:
    cdef double[4 * TERMS] cosines  # of multiples of pi / 32, without libm
    cdef int k, j
    cosines[0], cosines[1] = 1, sqrt(2 + sqrt(2 + sqrt(2 + sqrt(2.0)))) / 2
    cdef double[TERMS + 1] sines
    sines[0], sines[1] = 0, 0.0980171403295606
    for k in range(2, TERMS + 1):
        cosines[k] = cosines[k - 1] * cosines[1] - sines[k - 1] * sines[1]
        sines[k] = sines[k - 1] * cosines[1] + cosines[k - 1] * sines[1]
    for k in range(TERMS + 1, 4 * TERMS):
        cosines[k] = -cosines[abs(2 * TERMS - k)]
    powers[0][0] = powers[1][1] = 1
    for k in range(TERMS):
        for j in range(TERMS):
            at_nodes[k][j] = cosines[k * (2 * j + 1) % (4 * TERMS)]
            if k >= 2:
                powers[k][j] = (2 * powers[k - 1][j - 1] if j else 0) - powers[k - 2][j]


tabulate_chebyshev()


cdef void interpolate(const double* values, double* polynomial) noexcept nogil:
    """Add to `polynomial` the one through `values` at the Chebyshev nodes."""
    cdef double middle = values[TERMS // 2], coefficient
    cdef int k, j
    for k in range(TERMS - 1, -1, -1):
        coefficient = 0
        for j in range(TERMS):
            coefficient += (values[j] - middle) * at_nodes[k][j]
        coefficient *= (2.0 if k else 1.0) / TERMS
        for j in range(TERMS):
            polynomial[j] += coefficient * powers[k][j]
    polynomial[0] += middle


@cython.final
cdef class KernelRows:
    def __init__(self):
        self.index, self.rows = IntMap(), Buffer()

    cdef const KernelRow* compute(self, int depth, int cell, uint64_t count) except NULL nogil:
        if self.index.size % ROWS_PER_SIGNAL_CHECK == ROWS_PER_SIGNAL_CHECK - 1:
            with gil:
                PyErr_CheckSignals()
        if self.index.size == MAX_ROWS:
            self.index.clear()
        cdef double[TERMS] levels, log_ratios
        cdef double width = cell_width(depth)
        cdef Kernel kernel
        cdef int j
        for j in range(TERMS):
            kernel = kernel_at(
                depth, count, width * (cell - CELL_OF_ZERO + (at_nodes[1][j] + 1) / 2))
            levels[j], log_ratios[j] = kernel.level, kernel.log_ratio
        self.rows.size = self.index.size * sizeof(KernelRow)
        cdef KernelRow* row = <KernelRow*>self.rows.extend(1, sizeof(KernelRow))
        interpolate(levels, row.level)
        interpolate(log_ratios, row.log_ratio)
        self.index.add(row_key(depth, cell, count), self.index.size + 1)
        return row
