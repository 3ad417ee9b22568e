from libc.stdint cimport uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from .bit_coder cimport BitCoder

cdef enum:
    CLASS_WIDTH = 4
    N_CLASSES = 1 << CLASS_WIDTH


cdef struct Placement:
    # Where a symbol belongs in the code tree.
    uint8_t group  # its class
    uint8_t rank   # 0 if it never recurs and needs no code; else 1 + its depth within the class


cdef class CodePlan:
    """An encoder's first pass: a prefix code for the classes, and one within each."""
    cdef uint32_t n_symbols  # the escape comes after them, as symbol n_symbols
    cdef Buffer placements   # Placement by symbol
    cdef uint8_t class_depths[N_CLASSES]

    # A subclass fills in `placements` and `class_depths`.
    cdef int fit(
        self, const uint32_t* symbols, size_t count, int class_rounds, BitCoder coder
    ) except -1 nogil
