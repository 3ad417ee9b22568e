# An undo log: what memory held before it was changed, so that the changes can be taken back.
# Whatever is saved must outlive the next `rewind`.

cimport cython
from libc.stdint cimport uint64_t

from .buffer cimport Buffer
from .int_map cimport IntMap


@cython.final
cdef class Journal:
    cdef Buffer records

    # Call before changing `size` bytes at `place`, inside `buffer`, or None if they never move.
    cdef int save(self, Buffer buffer, const void* place, size_t size) except -1 nogil
    # `save` for code that cannot fail, in room that was made for so many saves and bytes in all.
    cdef int make_room(self, size_t saves, size_t size) except -1 nogil
    cdef void record(self, Buffer buffer, const void* place, size_t size) noexcept nogil
    # Call before adding a key.
    cdef int save_key(self, IntMap map, uint64_t key) except -1 nogil
    # Take back every change, the latest first, and forget them.
    cdef void rewind(self) noexcept nogil

    # Call before appending to a buffer.
    cdef inline int save_size(self, Buffer buffer) except -1 nogil:
        return self.save(None, &buffer.size, sizeof(size_t))
