"""Counts ids of any size, in memory that grows only with the ids seen."""

cimport cython
from libc.stdint cimport int64_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap

import numpy as np


@cython.final
cdef class IdCounter:
    """Holds the GIL throughout, so feed it a few million ids at a time."""
    cdef IntMap places  # each id's place in the buffers, plus one
    cdef Buffer ids     # uint32
    cdef Buffer counts  # int64

    def __cinit__(self):
        self.places, self.ids, self.counts = IntMap(), Buffer(), Buffer()

    def add(self, const uint32_t[::1] ids not None):
        cdef Py_ssize_t i
        cdef uint32_t place
        for i in range(ids.shape[0]):
            place = self.places.get(ids[i])
            if not place:
                place = self.places.size + 1
                self.places.add(ids[i], place)
                (<uint32_t*>self.ids.extend(1, sizeof(uint32_t)))[0] = ids[i]
                self.counts.extend(1, sizeof(int64_t))
            (<int64_t*>self.counts.data)[place - 1] += 1

    def totals(self):
        """The ids seen, by first appearance, and the count of each."""
        ids, counts = bytes(self.ids), bytes(self.counts)
        return np.frombuffer(ids, np.uint32), np.frombuffer(counts, np.int64)
