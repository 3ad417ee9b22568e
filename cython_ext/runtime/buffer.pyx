"""Growable memory that copies and pickles as plain bytes."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset


cdef extern from *:
    const bint FREE_THREADED "CYTHON_COMPILING_IN_CPYTHON_FREETHREADING"

cdef size_t MAX_BYTES = (<size_t>-1) >> 2
cdef size_t LEAST_BYTES = 64
cdef size_t BYTES_PER_SIGNAL_CHECK = 1 << 24

# A few middling blocks are kept for reuse, where there is a GIL to guard them. malloc would give
# them back to the system, and faulting their pages in again takes as long as coding a small file.
cdef enum:
    N_SPARES = 8
    LEAST_SPARE = 1 << 15
    MOST_SPARE = 1 << 20


cdef struct Spare:
    char* data
    size_t capacity


cdef Spare[N_SPARES] spares
cdef size_t next_spare = 0


cdef inline bint may_be_spare(size_t capacity) noexcept nogil:
    return not FREE_THREADED and LEAST_SPARE <= capacity <= MOST_SPARE


@cython.final
cdef class Buffer:
    def __init__(self, bytes contents not None = b""):
        memcpy(self.reset(len(contents), 1), <char*>contents, len(contents))

    def __dealloc__(self):
        global next_spare
        cdef size_t slot
        if may_be_spare(self.capacity):
            slot = next_spare = (next_spare + 1) % N_SPARES
            while spares[slot].data and (slot + 1) % N_SPARES != next_spare:
                slot = (slot + 1) % N_SPARES
            evicted = spares[slot].data
            spares[slot] = Spare(self.data, self.capacity)
            self.data = evicted
        free(self.data)

    def __bytes__(self):
        return self.data[:self.size] if self.size else b""

    def __deepcopy__(self, memo):
        cdef Buffer twin = Buffer()
        cdef size_t size = self.size, piece
        twin.reserve(size, 1)
        while twin.size < size:
            PyErr_CheckSignals()
            piece = min(size - twin.size, BYTES_PER_SIGNAL_CHECK)
            memcpy(twin.data + twin.size, self.data + twin.size, piece)
            twin.size += piece
        return twin

    def __reduce__(self):
        return Buffer, (bytes(self),)

    cdef int reserve(self, size_t count, size_t item_size) except -1 nogil:
        if count > (MAX_BYTES - self.size) // item_size:
            raise MemoryError
        cdef size_t needed = self.size + count * item_size
        if needed <= self.capacity and self.data != NULL:
            return 0
        needed = max(needed, 2 * self.capacity, LEAST_BYTES)
        if self.size == 0 and may_be_spare(needed):
            with gil:
                if take_spare(self, needed):
                    return 0
        cdef char* moved = <char*>realloc(self.data, needed)
        if moved == NULL:
            raise MemoryError
        self.data, self.capacity = moved, needed
        return 0

    cdef void* extend(self, size_t count, size_t item_size) except NULL nogil:
        self.reserve(count, item_size)
        cdef char* added = self.data + self.size
        memset(added, 0, count * item_size)
        self.size += count * item_size
        return added

    cdef void* reset(self, size_t count, size_t item_size) except NULL nogil:
        self.size = 0
        return self.extend(count, item_size)


cdef bint take_spare(Buffer self, size_t capacity) noexcept:
    cdef size_t slot
    for slot in range(N_SPARES):
        if spares[slot].capacity == capacity:
            free(self.data)
            self.data, self.capacity = spares[slot].data, capacity
            spares[slot] = Spare(NULL, 0)
            return True
    return False
