# The kernel as a function of u. The u axis is cut into cells; in each, a depth and a count
# have one row of polynomials. Rows depend on no data, so all profiles share them.

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap
from .polynomial cimport TERMS

cdef enum:
    CELLS = 128
    CELL_OF_ZERO = 48  # the cell that starts at u = 0


cdef struct KernelRow:
    double level[TERMS]
    double log_ratio[TERMS]


@cython.final
cdef class KernelRows:
    """A bounded memo of rows. Its contents never change a result."""
    cdef IntMap index
    cdef Buffer rows

    # Valid until the next call. The count is below 2^48.
    cdef inline const KernelRow* get(self, int depth, int cell, uint64_t count) except NULL nogil:
        cdef size_t place = self.index.get(row_key(depth, cell, count))
        if place:
            return <KernelRow*>self.rows.data + (place - 1)
        return self.compute(depth, cell, count)

    cdef const KernelRow* compute(self, int depth, int cell, uint64_t count) except NULL nogil


cdef inline uint64_t row_key(int depth, int cell, uint64_t count) noexcept nogil:
    return count << 16 | <uint64_t>(depth * CELLS + cell)


cdef inline double cell_width(int depth) noexcept nogil:
    """The kernel's sharpest features are about as wide as the spread of ln Y."""
    return 1 + sqrt(depth)
