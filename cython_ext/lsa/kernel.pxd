# J_r(u) = E[(tY)^r exp(-tY)] at t = e^u, where Y is a product of `depth` unit exponentials.

cdef enum:
    MAX_DEPTH = 200


cdef struct Kernel:
    # For r >= 1, ln J_r less r ln r - r, which would swamp it.
    # For r = 0, ln(-ln J_0): the alphabet multiplies ln J_0, so it needs relative accuracy.
    double level
    # ln(J_{r+1} / J_r), less ln r if r >= 1.
    double log_ratio


cdef Kernel kernel_at(int depth, double count, double u) noexcept nogil
