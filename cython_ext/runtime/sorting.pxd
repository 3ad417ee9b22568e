# Sorts 64-bit items: by insertion if they are too few to repay the tables of a radix sort.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset


cdef inline void sort_by_insertion(uint64_t* items, size_t n) noexcept nogil:
    cdef uint64_t item
    cdef size_t i, j
    for i in range(1, n):
        item, j = items[i], i
        while j and items[j - 1] > item:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item


cdef inline void sort_by_digits(
    uint64_t* items, uint64_t* spare, size_t n, int shift, int n_bits
) noexcept nogil:
    """A stable radix sort by the `n_bits` above the lowest `shift`. Any higher bits are zero."""
    cdef uint32_t[1 << 11] starts
    cdef int widest = 11 if n >> 10 else 8 if n >> 7 else 6
    cdef int passes = (n_bits + widest - 1) // widest, bits = (n_bits + passes - 1) // passes
    cdef uint32_t mask = (1 << bits) - 1, total
    cdef size_t i
    for _ in range(passes):
        memset(starts, 0, (mask + 1) * sizeof(uint32_t))
        for i in range(n):
            starts[items[i] >> shift & mask] += 1
        total = 0
        for i in range(mask + 1):
            starts[i], total = total, total + starts[i]
        for i in range(n):
            spare[starts[items[i] >> shift & mask]] = items[i]
            starts[items[i] >> shift & mask] += 1
        items, spare, shift = spare, items, shift + bits
    if passes % 2:
        memcpy(spare, items, n * sizeof(uint64_t))
