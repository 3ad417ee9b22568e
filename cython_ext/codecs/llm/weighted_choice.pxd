# Codes one of many items by halving, so no item needs a floor of its own in the coder's 24 bits.

from libc.stdint cimport uint32_t

from ...mixing.bit_coder cimport BitCoder, code_bit
from ...runtime.range_coder cimport TOTAL


cdef inline double sum_of(const float* weights, size_t n) noexcept nogil:
    cdef float[16] lanes
    cdef size_t whole = n // 16 * 16, i, j
    cdef double total = 0
    for j in range(16):
        lanes[j] = 0
    for i in range(whole // 16):
        for j in range(16):
            lanes[j] += weights[16 * i + j]
    for j in range(16):
        total += lanes[j]
    for i in range(whole, n):
        total += weights[i]
    return total


cdef inline size_t code_weighted(
    BitCoder coder, const float* weights, size_t n, size_t item
) noexcept nogil:
    """One of `n` items, by their weights. Even one of weight 0 can be coded."""
    cdef size_t low = 0, half
    cdef double lower, upper, p0
    while n > 1:
        half = n // 2
        lower = sum_of(weights + low, half) + 1e-30
        upper = sum_of(weights + low + half, n - half) + 1e-30
        p0 = TOTAL * lower / (lower + upper)
        p0 = p0 if p0 > 1 else 1  # also if a forged prior has made it no number
        if code_bit(coder, <uint32_t>min(p0, TOTAL - 1), item >= low + half):
            low, n = low + half, n - half
        else:
            n = half
    return low
