"""Working memory for one block."""

cimport cython
from libc.stdint cimport uint32_t

from ...runtime.buffer cimport Buffer
from ...runtime.hints cimport prefer_huge_pages

from threading import local


cdef extern from "codecs/fastest/arena.h" nogil:
    # The kernel may take these pages when it needs them, and their contents with them.
    void release_lazily(void* start, size_t size)
    void release_now(void* start, size_t size)
    void forbid_access(void* start, size_t size)
    void allow_access(void* start, size_t size)


cdef size_t ALIGNMENT = 64
cdef size_t HUGE_PAGE = 1 << 21
cdef size_t LEAST_CHUNK = 1 << 20
cdef object this_thread = local()


@cython.final
cdef class Arena:
    def __cinit__(self, size_t chunk_size):
        self.chunks, self.chunk_size = [], chunk_size
        enter_chunk(self, 0, 0)

    cdef void* take(self, size_t count, size_t item_size) except NULL nogil:
        cdef size_t size = padded(count * item_size)
        if size > self.room - <uint32_t>self.top:
            enter_chunk(self, (self.top >> 32) + 1, size)
        cdef char* array = self.start + <uint32_t>self.top
        allow_access(array, count * item_size + SLACK)
        self.top += size
        return array

    cdef void shrink(self, void* array, size_t count, size_t item_size) noexcept nogil:
        cdef size_t used = <char*>array - self.start + padded(count * item_size)
        forbid_access(self.start + used, <uint32_t>self.top - used)
        self.top = self.top >> 32 << 32 | used

    cdef int release(self, uint64_t top) except -1 nogil:
        if top >> 32 == self.top >> 32:
            forbid_access(self.start + <uint32_t>top, self.top - top)
        else:
            enter_chunk(self, top >> 32, 0)
        self.top = top
        return 0

    cdef int clear(self, size_t most_kept) except -1:
        self.release(0)
        del self.chunks[1:]
        cdef size_t size = self.room // HUGE_PAGE * HUGE_PAGE, kept = min(size, most_kept)
        if size >= 2 * HUGE_PAGE:
            release_lazily(self.start, kept)
            release_now(self.start + kept, size - kept)
        return 0

    cdef int give_back(self, size_t most_kept) except -1:
        self.clear(most_kept)
        vars(this_thread).setdefault("spares", []).append(self)
        return 0


cdef Arena borrow_arena(size_t size):
    cdef Arena arena
    if spares := vars(this_thread).get("spares"):
        arena = spares.pop()
        if arena.chunk_size >= size:
            return arena
    return Arena(max(size, LEAST_CHUNK))


cdef inline size_t padded(size_t size) noexcept nogil:
    return (size + SLACK) // ALIGNMENT * ALIGNMENT + ALIGNMENT


cdef int enter_chunk(Arena self, size_t number, size_t least) except -1 with gil:
    """Start on an empty chunk with room for `least` bytes, or with 0, go back to an earlier one."""
    cdef size_t size = max(least, self.chunk_size)
    cdef size_t alignment = HUGE_PAGE if size >= 2 * HUGE_PAGE else ALIGNMENT
    cdef Buffer chunk
    if number == len(self.chunks) or (<Buffer>self.chunks[number]).size < least:
        chunk = Buffer.__new__(Buffer)
        self.chunks[number:number + 1] = [chunk]
        chunk.reserve(size + alignment, 1)
        chunk.size = size
        if alignment == HUGE_PAGE:
            prefer_huge_pages(first_byte(chunk), size)
        forbid_access(first_byte(chunk), size)
    chunk = self.chunks[number]
    self.top, self.start, self.room = <uint64_t>number << 32, first_byte(chunk), chunk.size
    return 0


cdef inline char* first_byte(Buffer chunk) noexcept:
    """The chunk's capacity exceeds its size by its alignment."""
    return chunk.data + (-<size_t>chunk.data & (chunk.capacity - chunk.size - 1))
