from libc.stdint cimport uint32_t


cdef extern from "machine.h" nogil:
    ctypedef struct Quad:
        pass

    Quad quad(float a, float b, float c, float d)
    Quad quad_add(Quad a, Quad b)
    Quad quad_multiply(Quad a, Quad b)
    float quad_lane(Quad a, int lane)
    float quad_sum(Quad a)

    uint32_t rounded(float value)

    bint unlikely(bint condition)
    void prefetch(const void* address)
    void prefer_huge_pages(void* start, size_t size)
