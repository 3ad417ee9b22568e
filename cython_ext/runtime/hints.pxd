cdef extern from "runtime/hints.h" nogil:
    bint unlikely(bint condition)
    void prefetch(const void* address)
    void prefer_huge_pages(void* start, size_t size)
