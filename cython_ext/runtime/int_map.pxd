cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .buffer cimport Buffer


cdef struct MapSlot:
    uint64_t key
    uint32_t value  # 0 marks a free slot


@cython.final
cdef class IntMap:
    """A hash map from 64-bit keys to non-zero 32-bit values."""
    cdef Buffer slots
    cdef size_t size
    cdef size_t mask
    cdef uint64_t seed

    # The value, or 0 if the key is absent.
    cdef inline uint32_t get(self, uint64_t key) noexcept nogil:
        return probe(<MapSlot*>self.slots.data, self.mask, self.seed, key).value

    # The key must be absent.
    cdef int add(self, uint64_t key, uint32_t value) except -1 nogil
    cdef void discard(self, uint64_t key) noexcept nogil
    cdef int clear(self) except -1 nogil


cdef inline uint64_t hash_seed() except? 0:
    """Differs by run, so that no input can aim at a hash table. No result depends on it."""
    return <uint64_t><Py_ssize_t>hash("lsazip")


cdef inline uint64_t scatter(uint64_t key) noexcept nogil:
    key *= 0x9E3779B97F4A7C15ULL
    key = (key ^ key >> 32) * 0xD6E8FEB86659FD93ULL
    return key ^ key >> 32


cdef inline MapSlot* probe(MapSlot* slots, size_t mask, uint64_t seed, uint64_t key) noexcept nogil:
    cdef size_t at = scatter(key + seed) & mask
    while slots[at].value != 0 and slots[at].key != key:
        at = (at + 1) & mask
    return slots + at
