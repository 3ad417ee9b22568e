# A stored model's words by their spelling in UTF-8. As in KenLM, a 64-bit hash stands for the
# spelling. Its low bits choose a slot, and the slot holds its other bits above the word's id.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..runtime.int_map cimport scatter

# No spelling leads to these two ids.
cpdef enum:
    BOUNDARY = 0  # ends a record, and is the first context of the next
    UNKNOWN_WORD = 1


@cython.final
cdef class WordIndex:
    cdef const uint64_t[::1] owner
    cdef const uint64_t* slots
    cdef uint64_t mask, seed
    cdef uint32_t n_words

    cdef inline uint32_t find(self, uint64_t key) noexcept nogil:
        cdef uint64_t step, slot
        for step in range(self.mask):
            slot = self.slots[(key + step) & self.mask]
            if not slot:
                break
            if (slot ^ key) <= self.mask and BOUNDARY < (slot & self.mask) < self.n_words:
                return slot & self.mask
        return UNKNOWN_WORD


cdef inline uint64_t key_of(const uint8_t* spelling, size_t size, uint64_t seed) noexcept nogil:
    """Seven bytes must be readable past the end of a spelling, which is not empty."""
    cdef uint64_t group = 0, key = seed + size * 0xD6E8FEB86659FD93ULL
    while size > 8:
        memcpy(&group, spelling, 8)
        key = scatter(key ^ group)
        spelling, size = spelling + 8, size - 8
    memcpy(&group, spelling, 8)
    return scatter(key ^ group << 8 * (8 - size))
