"""The shape that a code tree is to take. Encoders choose it, and decoders are told."""

from libc.stdint cimport uint32_t

from ..runtime.buffer cimport Buffer
from .bit_coder cimport BitCoder


cdef class CodePlan:
    def __cinit__(self, uint32_t n_symbols):
        self.n_symbols = n_symbols
        self.placements = Buffer()

    cdef int fit(
        self, const uint32_t* symbols, size_t count, int class_rounds, BitCoder coder
    ) except -1 nogil:
        raise NotImplementedError
