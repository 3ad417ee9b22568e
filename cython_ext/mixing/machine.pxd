cdef extern from "machine.h" nogil:
    ctypedef struct Quad:
        pass

    Quad quad(float a, float b, float c, float d)
    Quad quad_add(Quad a, Quad b)
    Quad quad_multiply(Quad a, Quad b)
    float quad_sum(Quad a)

    void prefetch(const void* address)
    void prefer_huge_pages(void* start, size_t size)
