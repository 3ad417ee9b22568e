"""zlib's CRC-32, several times as fast on long data where the processor can help."""

from libc.stdint cimport uint8_t, uint32_t

from .simd cimport InstructionSet, instruction_set

import zlib


cdef extern from "runtime/checksum.h" nogil:
    bint can_fold(InstructionSet kernel)
    void fold(const uint8_t* data, size_t size, uint32_t start, uint8_t* out)


cdef enum:
    FOLDED_SIZE = 64
    LEAST_SIZE = 1 << 13


def crc32(data, uint32_t check=0):
    if len(data) < LEAST_SIZE or not can_fold(instruction_set()):
        return zlib.crc32(data, check)
    cdef const uint8_t[::1] view = data
    cdef size_t size = view.shape[0] // FOLDED_SIZE * FOLDED_SIZE
    cdef uint8_t folded[FOLDED_SIZE]
    with nogil:
        fold(&view[0], size, ~check, folded)
    return zlib.crc32(data[size:], zlib.crc32(folded[:FOLDED_SIZE], 0xFFFFFFFF))
