cimport cython


@cython.final
cdef class Buffer:
    """Growable zeroed memory: the one allocator of the core. Growth moves `data`."""
    cdef char* data
    cdef size_t size      # bytes in use
    cdef size_t capacity  # bytes allocated

    # Make room for `count` more items without using it. New room is not zeroed.
    cdef int reserve(self, size_t count, size_t item_size) except -1 nogil
    # Append `count` zeroed items, and return the first.
    cdef void* extend(self, size_t count, size_t item_size) except NULL nogil

    # Append zeroed items until there are at least `count`.
    cdef inline int hold(self, size_t count, size_t item_size) except -1 nogil:
        if count > self.size // item_size:
            self.extend(count - self.size // item_size, item_size)
        return 0

    # Drop the contents, and hold `count` zeroed items.
    cdef void* reset(self, size_t count, size_t item_size) except NULL nogil
