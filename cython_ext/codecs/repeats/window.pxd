cimport cython
from libc.stdint cimport int64_t, uint8_t

from ...runtime.buffer cimport Buffer


@cython.final
cdef class Window:
    """The latest bytes of a stream, in a ring. A position counts from the stream's start."""
    cdef Buffer ring
    cdef int64_t capacity
    cdef readonly int64_t end

    cdef int put(self, const uint8_t* data, int64_t count) except -1 nogil
    cdef int make_room(self, int64_t position) except -1 nogil

    cdef inline uint8_t* at(self, int64_t position) noexcept nogil:
        return <uint8_t*>self.ring.data + position % self.capacity

    # How many of `count` bytes from `position` on lie in one piece.
    cdef inline int64_t unbroken(self, int64_t position, int64_t count) noexcept nogil:
        return min(count, self.capacity - position % self.capacity)
