cdef extern from "sixteen.h" nogil:
    const double* RAMP  # sixteen zeros, then sixteen ones: a mask that needs no branch
    void add_scaled(double* sums, const double* values, double scale) noexcept
