cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

cdef enum:
    SLACK = 128  # bytes after each array that may be read and written, so loops need no tail


@cython.final
cdef class Arena:
    """A stack of arrays that never move. They share huge pages, which spares most page faults."""
    cdef list chunks
    cdef size_t chunk_size
    cdef uint64_t top  # the chunk's number, and below it the bytes in use there
    cdef char* start   # of that chunk
    cdef size_t room
    cdef Arena other   # for what is needed only while an array of unknown length grows here

    cdef void* take(self, size_t count, size_t item_size) except NULL nogil
    # Cut the array that was taken last.
    cdef void shrink(self, void* array, size_t count, size_t item_size) noexcept nogil
    # Free all that was taken since `top` had this value.
    cdef int release(self, uint64_t top) except -1 nogil
    # Free all arrays, and give the system the pages after `most_kept`, a multiple of 2 MiB.
    cdef int clear(self, size_t most_kept) except -1
    # Clear it, and keep it for this thread's next block: fresh pages take a sixth of the time.
    cdef int give_back(self, size_t most_kept) except -1

    cdef inline void* zeros(self, size_t count, size_t item_size) except NULL nogil:
        return memset(self.take(count, item_size), 0, count * item_size + SLACK)


# An empty arena with room for about `size` bytes in its first chunk.
cdef Arena borrow_arena(size_t size)
