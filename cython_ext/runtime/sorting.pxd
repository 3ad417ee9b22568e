# Sorts the few items that a radix sort is not worth its tables for.

from libc.stdint cimport uint64_t


cdef inline void sort_by_insertion(uint64_t* items, size_t n) noexcept nogil:
    cdef uint64_t item
    cdef size_t i, j
    for i in range(1, n):
        item, j = items[i], i
        while j and items[j - 1] > item:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item
