"""Finds the size of the records in binary data."""

from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    LONGEST_STRIDE = 4096
    SAMPLE_SIZE = 1 << 15


def likely_stride(const uint8_t[::1] data not None):
    """The shortest distance at which bytes agree about as often as at any, where they change."""
    cdef size_t size = min(<size_t>data.shape[0], <size_t>SAMPLE_SIZE), stride, i
    cdef const uint8_t* sample = &data[(data.shape[0] - size) // 2]
    cdef size_t longest = min(size // 16, <size_t>LONGEST_STRIDE), best = 4
    cdef uint32_t agreed, most = 0
    with nogil:
        for stride in range(2, longest):
            agreed = 0
            for i in range(longest, size):
                agreed += (sample[i] == sample[i - stride]) & (sample[i] != sample[i - 1])
            if agreed > most + most // 8:
                best, most = stride, agreed
    return best
