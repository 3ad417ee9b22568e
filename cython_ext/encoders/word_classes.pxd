from libc.stdint cimport uint8_t, uint32_t

from ..mixing.bit_coder cimport BitCoder


# Fill classes[0 .. escape], given how often each code is used.
cdef int assign_classes(
    const uint32_t* symbols, size_t count, const uint32_t* uses, uint32_t escape, int rounds,
    uint8_t* classes, BitCoder coder,
) except -1 nogil
