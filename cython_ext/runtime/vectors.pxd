from libc.stdint cimport uint32_t


cdef extern from "runtime/vectors.h" nogil:
    ctypedef struct Quad:
        pass

    Quad quad(float a, float b, float c, float d)
    Quad quad_add(Quad a, Quad b)
    Quad quad_multiply(Quad a, Quad b)
    float quad_lane(Quad a, int lane)
    float quad_sum(Quad a)

    uint32_t rounded(float value)

    const double* RAMP  # sixteen zeros, then sixteen ones: a mask that needs no branch
    void add_scaled(double* sums, const double* values, double scale) noexcept
