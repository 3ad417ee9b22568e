"""Counts ids of any size, in memory that grows only with the ids seen."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport hash_seed, scatter

import numpy as np

cdef uint64_t SEED = hash_seed()


cdef struct Slot:
    uint64_t id
    int64_t count  # 0 marks an empty slot


cdef inline Slot* find(Slot* slots, size_t mask, uint32_t id) noexcept nogil:
    cdef size_t place = scatter(id + SEED) & mask
    while slots[place].count and slots[place].id != id:
        place = (place + 1) & mask
    return slots + place


@cython.final
cdef class IdCounter:
    """Holds the GIL throughout, so feed it a few million ids at a time."""
    cdef Buffer slots  # Slot: open addressing, at most half full
    cdef size_t size
    cdef size_t mask

    def __cinit__(self):
        self.slots, self.mask = Buffer(), 255
        self.slots.reset(self.mask + 1, sizeof(Slot))

    def add(self, const uint32_t[::1] ids not None):
        cdef Py_ssize_t i
        cdef Slot* slot
        for i in range(ids.shape[0]):
            if 2 * self.size > self.mask:
                self.grow()
            slot = find(<Slot*>self.slots.data, self.mask, ids[i])
            self.size += slot.count == 0
            slot.id = ids[i]
            slot.count += 1

    def totals(self):
        """The ids seen, in no special order, and the count of each."""
        slots = np.frombuffer(bytes(self.slots), np.int64).reshape(-1, 2)
        used = slots[slots[:, 1] > 0]
        return used[:, 0].astype(np.uint32), used[:, 1]

    cdef int grow(self) except -1:
        cdef Buffer grown = Buffer()
        cdef size_t mask = 2 * self.mask + 1, i
        cdef Slot* slots = <Slot*>grown.reset(mask + 1, sizeof(Slot))
        cdef Slot* old = <Slot*>self.slots.data
        for i in range(self.mask + 1):
            if old[i].count:
                find(slots, mask, <uint32_t>old[i].id)[0] = old[i]
        self.slots, self.mask = grown, mask
        return 0
