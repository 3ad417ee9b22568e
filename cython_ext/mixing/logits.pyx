"""The table of probabilities for integer logits, and the terms that a text starts from."""

cimport cython
from libc.stdint cimport int16_t, int32_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer
from ..runtime.portable_math cimport exp
from ..runtime.range_coder cimport TOTAL
from .hashing cimport CACHE_LINE

cdef int32_t[N_STEPS] P0_TABLE
cdef int step
for step in range(N_STEPS):
    P0_TABLE[step] = <int32_t>(
        TOTAL / (1.0 + exp((step + 0.5 - N_STEPS / 2.0) / (1 << 16 >> STEP_BITS)))
    )


cdef const int32_t* p0_table() noexcept nogil:
    return P0_TABLE


@cython.final
cdef class PriorParameters:
    def __cinit__(self, const int16_t[::1] stored not None, Py_ssize_t count):
        if stored.shape[0] != count:
            raise ValueError("a table of its terms has the wrong size")
        self.terms = Buffer()
        cdef int32_t* terms = <int32_t*>self.terms.reset(count, sizeof(int32_t))
        cdef Py_ssize_t i
        for i in range(count):
            terms[i] = stored[i] * (1 << STORED_SHIFT)

    cdef void* for_text(self, Buffer memory, bint learning) except NULL:
        if not learning:
            return self.terms.data
        memory.reserve(self.terms.size + CACHE_LINE, 1)
        cdef char* aligned = memory.data + (-<size_t>memory.data & (CACHE_LINE - 1))
        return memcpy(aligned, self.terms.data, self.terms.size)
