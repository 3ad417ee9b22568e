# Hashes and memory for tables that are read at random. The hashes are part of the format.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefer_huge_pages

cdef enum:
    CACHE_LINE = 64
    HUGE_PAGE = 1 << 21


cdef inline uint32_t combine(uint32_t a, uint32_t b) noexcept nogil:
    """A hash of the pair whose bits are all well mixed."""
    cdef uint64_t pair = (<uint64_t>a + 1) * 0x9E3779B97F4A7C15ULL + b
    return <uint32_t>(pair * 0xD6E8FEB86659FD93ULL >> 32)


cdef inline int table_bits(uint64_t entries, int least, int most) noexcept nogil:
    """The index width for a table of about `entries` entries."""
    cdef int bits = least
    while bits < most and entries >> bits:
        bits += 1
    return bits


cdef inline void* aligned_table(Buffer memory, size_t size) except NULL nogil:
    """`size` zeroed bytes of `memory`, on huge pages if they fill one."""
    cdef size_t alignment = HUGE_PAGE if size >= HUGE_PAGE else CACHE_LINE
    memory.reserve(size + alignment, 1)
    cdef char* table = memory.data + (-<size_t>memory.data & (alignment - 1))
    if alignment == HUGE_PAGE:
        prefer_huge_pages(table, size)
    return memset(table, 0, size)
