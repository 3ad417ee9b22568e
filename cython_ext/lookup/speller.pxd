cimport cython
from libc.stdint cimport uint8_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap


@cython.final
cdef class Speller:
    # For each n-gram, the cost of its last byte after the others, and below that the cost of
    # escaping from it as a context. A key is a 1, followed by the n-gram's symbols.
    cdef IntMap costs
    cdef Buffer cache  # of recent strings, since names recur

    cdef float string_bits(self, const uint8_t* string, size_t size) noexcept nogil
