"""Builds and opens the index of a stored model's words."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t


@cython.final
cdef class WordIndex:
    def __init__(self, const uint64_t[::1] slots not None, uint64_t seed, uint32_t n_words):
        self.owner, self.seed, self.n_words = slots, seed, n_words
        self.mask = slots.shape[0] - 1
        if not 2 <= n_words < slots.shape[0] or self.mask & self.mask + 1:
            raise ValueError("the index of its words has the wrong size")
        self.slots = &slots[0]

    def id(self, str word not None):
        cdef bytes spelling = word.encode("utf-8", "surrogatepass")
        cdef bytes padded = spelling + b"\0\0\0\0\0\0\0"
        if not spelling:
            return UNKNOWN_WORD
        return self.find(key_of(<const uint8_t*><char*>padded, len(spelling), self.seed))


def add_words(uint64_t[::1] slots not None, uint64_t seed, bytes spellings not None,
              const int64_t[:] starts not None, const int64_t[:] ends not None,
              const uint32_t[:] ids not None):
    """Index each of `ids`, spelled from its start to its end. The first are the quickest found."""
    cdef uint64_t mask = slots.shape[0] - 1, key, at
    cdef bytes padded = spellings + bytes(8)
    cdef Py_ssize_t i
    for i in range(ids.shape[0]):
        key = key_of(<const uint8_t*><char*>padded + starts[i], max(ends[i] - starts[i], 1), seed)
        at = key & mask
        while slots[at]:
            at = (at + 1) & mask
        slots[at] = key & ~mask | ids[i]
