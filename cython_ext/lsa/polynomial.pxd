# Polynomials of 16 terms on [-1, 1], lowest power first.

cdef enum:
    TERMS = 16


cdef struct Derivatives:
    double value
    double slope
    double curvature


cdef inline double evaluate(const double* c, double t) noexcept nogil:
    """Estrin's scheme, whose products do not wait for each other."""
    cdef double t2 = t * t, t4 = t2 * t2
    cdef double first = (c[0] + c[1] * t) + (c[2] + c[3] * t) * t2
    cdef double second = (c[4] + c[5] * t) + (c[6] + c[7] * t) * t2
    cdef double third = (c[8] + c[9] * t) + (c[10] + c[11] * t) * t2
    cdef double fourth = (c[12] + c[13] * t) + (c[14] + c[15] * t) * t2
    return (first + second * t4) + (third + fourth * t4) * (t4 * t4)


cdef inline Derivatives differentiate(const double* c, double t) noexcept nogil:
    cdef double value = c[TERMS - 1], slope = 0, half_curvature = 0
    cdef int power
    for power in range(TERMS - 2, -1, -1):
        half_curvature = half_curvature * t + slope
        slope = slope * t + value
        value = value * t + c[power]
    return Derivatives(value, slope, 2 * half_curvature)
