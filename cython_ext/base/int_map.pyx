"""Open addressing with linear probing."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .buffer cimport Buffer

cdef size_t FIRST_CAPACITY = 16


@cython.final
cdef class IntMap:
    def __init__(self):
        self.slots = Buffer()
        self.clear()

    def items(self):
        cdef MapSlot* slots = <MapSlot*>self.slots.data
        return [(slots[i].key, slots[i].value) for i in range(self.mask + 1) if slots[i].value]

    cdef int add(self, uint64_t key, uint32_t value) except -1 nogil:
        if 3 * self.size > 2 * self.mask:
            with gil:
                grow(self)
        probe(<MapSlot*>self.slots.data, self.mask, key)[0] = MapSlot(key, value)
        self.size += 1
        return 0

    cdef int clear(self) except -1 nogil:
        self.slots.reset(FIRST_CAPACITY, sizeof(MapSlot))
        self.size, self.mask = 0, FIRST_CAPACITY - 1
        return 0


cdef int grow(IntMap self) except -1:
    cdef Buffer larger = Buffer()
    cdef size_t mask = 2 * self.mask + 1, i
    cdef MapSlot* old = <MapSlot*>self.slots.data
    cdef MapSlot* new
    with nogil:
        new = <MapSlot*>larger.reset(mask + 1, sizeof(MapSlot))
        for i in range(self.mask + 1):
            if old[i].value:
                probe(new, mask, old[i].key)[0] = old[i]
    self.slots, self.mask = larger, mask
    return 0
