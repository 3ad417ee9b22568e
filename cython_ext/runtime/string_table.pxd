cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .buffer cimport Buffer


cdef struct StringEntry:
    uint32_t start  # in `text`
    uint32_t size


@cython.final
cdef class StringTable:
    """Distinct byte strings, numbered by first appearance."""
    cdef Buffer text
    cdef Buffer entries
    cdef uint32_t size
    cdef Buffer index  # the encoder's hash table
    cdef uint64_t seed
    cdef int index_bits

    # Add a string without looking for it.
    cdef int append(self, const uint8_t* string, uint32_t size) except -1 nogil
    # The string's id, new if need be. Eight bytes must be readable at `string`.
    cdef int intern(self, const uint8_t* string, uint32_t size) except -1 nogil
    # The same, but -1 for a string that was never interned.
    cdef int find(self, const uint8_t* string, uint32_t size) noexcept nogil

    cdef inline uint32_t size_of(self, uint32_t id) noexcept nogil:
        return (<StringEntry*>self.entries.data)[id].size

    cdef inline const uint8_t* spelling(self, uint32_t id) noexcept nogil:
        return <uint8_t*>self.text.data + (<StringEntry*>self.entries.data)[id].start
