cimport cython
from libc.stdint cimport uint8_t, uint32_t


@cython.final
cdef class TokenBytes:
    cdef const uint8_t[::1] text
    cdef const uint32_t[::1] starts

    cdef inline const uint8_t* start(self, uint32_t token) noexcept nogil:
        return &self.text[self.starts[token]]

    cdef inline size_t size(self, uint32_t token) noexcept nogil:
        return self.starts[token + 1] - self.starts[token]
