"""Open addressing with linear probing."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint32_t, uint64_t

from .buffer cimport Buffer

cdef size_t FIRST_CAPACITY = 16
cdef size_t SLOTS_PER_SIGNAL_CHECK = 1 << 19


@cython.final
cdef class IntMap:
    def __init__(self):
        self.slots, self.seed = Buffer(), hash_seed()
        self.clear()

    cdef int add(self, uint64_t key, uint32_t value) except -1 nogil:
        if 3 * self.size > 2 * self.mask:
            with gil:
                grow(self)
        probe(<MapSlot*>self.slots.data, self.mask, self.seed, key)[0] = MapSlot(key, value)
        self.size += 1
        return 0

    cdef void discard(self, uint64_t key) noexcept nogil:
        cdef MapSlot* slots = <MapSlot*>self.slots.data
        cdef size_t at = probe(slots, self.mask, self.seed, key) - slots
        cdef MapSlot moved
        if not slots[at].value:
            return
        slots[at], self.size = MapSlot(0, 0), self.size - 1
        # The keys that follow may have been pushed past this one.
        at = (at + 1) & self.mask
        while slots[at].value:
            moved, slots[at] = slots[at], MapSlot(0, 0)
            probe(slots, self.mask, self.seed, moved.key)[0] = moved
            at = (at + 1) & self.mask

    cdef int clear(self) except -1 nogil:
        self.slots.reset(FIRST_CAPACITY, sizeof(MapSlot))
        self.size, self.mask = 0, FIRST_CAPACITY - 1
        return 0


cdef int grow(IntMap self) except -1:
    """In pieces, to let Ctrl-C through. If it fails, the map is as it was."""
    cdef Buffer larger = Buffer()
    cdef size_t mask = 2 * self.mask + 1, piece = min(self.mask + 1, SLOTS_PER_SIGNAL_CHECK), i
    cdef MapSlot* old = <MapSlot*>self.slots.data
    larger.reserve(mask + 1, sizeof(MapSlot))
    for _ in range((mask + 1) // piece):
        PyErr_CheckSignals()
        with nogil:
            larger.extend(piece, sizeof(MapSlot))
    for _ in range((self.mask + 1) // piece):
        PyErr_CheckSignals()
        with nogil:
            for i in range(piece):
                if old[i].value:
                    probe(<MapSlot*>larger.data, mask, self.seed, old[i].key)[0] = old[i]
        old += piece
    self.slots, self.mask = larger, mask
    return 0
