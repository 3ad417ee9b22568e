"""The strings behind token ids and gap ids."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from .buffer cimport Buffer

cdef uint8_t[16] EDGE = [255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0]


cdef struct IndexSlot:
    uint64_t key
    uint32_t size
    uint32_t number  # 1 + the id; 0 marks a free slot


cdef inline uint64_t key_of(const uint8_t* string, uint32_t size, uint64_t seed) noexcept nogil:
    """The string itself if it fits, or else a hash."""
    cdef uint64_t key = 0, part = 0
    cdef uint32_t at
    if size <= 8:
        memcpy(&key, string, 8)
        memcpy(&part, EDGE + 8 - size, 8)
        return key & part
    for at in range(0, size, 8):
        memcpy(&part, string + min(at, size - 8), 8)
        key = (key ^ part) * seed
        key ^= key >> 29
    return key


cdef inline size_t home_of(StringTable vocabulary, uint64_t key) noexcept nogil:
    key *= vocabulary.seed
    return (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL >> (64 - vocabulary.index_bits)


cdef inline IndexSlot* slot_of(
    StringTable table, const uint8_t* string, uint32_t size, uint64_t key
) noexcept nogil:
    """The string's slot, or the free one where it belongs."""
    cdef IndexSlot* slots = <IndexSlot*>table.index.data
    cdef size_t mask = (<size_t>1 << table.index_bits) - 1, at = home_of(table, key)
    while slots[at].number:
        if slots[at].key == key and slots[at].size == size and (
            size <= 8 or memcmp(table.spelling(slots[at].number - 1), string, size) == 0
        ):
            break
        at = (at + 1) & mask
    return slots + at


cdef int rebuild_index(StringTable vocabulary) except -1 nogil:
    vocabulary.index_bits += 1
    cdef size_t mask = (<size_t>1 << vocabulary.index_bits) - 1, at
    cdef IndexSlot* slots = <IndexSlot*>vocabulary.index.reset(mask + 1, sizeof(IndexSlot))
    cdef uint32_t id
    cdef uint64_t key
    for id in range(vocabulary.size):
        key = key_of(vocabulary.spelling(id), vocabulary.size_of(id), vocabulary.seed)
        at = home_of(vocabulary, key)
        while slots[at].number:
            at = (at + 1) & mask
        slots[at] = IndexSlot(key, vocabulary.size_of(id), id + 1)
    return 0


@cython.final
cdef class StringTable:
    def __cinit__(self):
        self.text, self.entries, self.index = Buffer(), Buffer(), Buffer()
        # Ids do not depend on the hash, so it can vary by run, and no file can aim at it.
        self.seed = <uint64_t><Py_ssize_t>hash("vocabulary") | 1
        self.index_bits = 7
        rebuild_index(self)

    cdef int append(self, const uint8_t* string, uint32_t size) except -1 nogil:
        (<StringEntry*>self.entries.extend(1, sizeof(StringEntry)))[0] = StringEntry(
            <uint32_t>self.text.size, size
        )
        self.text.reserve(size + 16, 1)  # whole words are read past the end of a string
        memcpy(self.text.extend(size, 1), string, size)
        self.size += 1
        return 0

    cdef int find(self, const uint8_t* string, uint32_t size) noexcept nogil:
        return <int>slot_of(self, string, size, key_of(string, size, self.seed)).number - 1

    cdef int intern(self, const uint8_t* string, uint32_t size) except -1 nogil:
        cdef uint64_t key = key_of(string, size, self.seed)
        cdef IndexSlot* slot = slot_of(self, string, size, key)
        if slot.number:
            return slot.number - 1
        self.append(string, size)
        slot[0] = IndexSlot(key, size, self.size)
        if self.size >> (self.index_bits - 1):
            rebuild_index(self)
        return self.size - 1
