# Counts how many cells of a small sample differ.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ...codecs.fastest.bits cimport first_bytes, golden_hash, load64

cdef enum:
    SEEN_BITS = 9
    MOST_COUNTED = 255


cdef inline uint64_t hash_bytes(const uint8_t* text, size_t size, uint64_t hash) noexcept nogil:
    """Go on from the `hash` of what came before."""
    hash += size
    while size > 8:
        hash = golden_hash(hash ^ hash >> 32) ^ load64(text)
        text, size = text + 8, size - 8
    return golden_hash(hash ^ hash >> 32) ^ load64(text) & first_bytes(size, 0)


cdef inline uint32_t count_distinct(const uint64_t* values, uint32_t count) noexcept nogil:
    """Of at most MOST_COUNTED values."""
    cdef uint8_t seen[1 << SEEN_BITS]  # one more than a value's place
    cdef uint32_t n_distinct = 0, slot, i
    memset(seen, 0, sizeof(seen))
    for i in range(count):
        slot = golden_hash(values[i]) >> 64 - SEEN_BITS
        while seen[slot] and values[seen[slot] - 1] != values[i]:
            slot = (slot + 1) % (1 << SEEN_BITS)
        n_distinct += seen[slot] == 0
        seen[slot] = i + 1
    return n_distinct
