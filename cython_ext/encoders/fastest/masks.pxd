from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ...runtime.simd cimport InstructionSet, instruction_set


cdef extern from "encoders/fastest/masks.h" nogil:
    void mark_range(
        InstructionSet set, const uint8_t* text, size_t n, uint8_t low, uint8_t span, uint64_t* out
    )


cdef struct PaddedText:
    const uint8_t* start  # the SLACK after its end holds zeros
    uint32_t size


cdef inline void mark_bytes(
    const uint8_t* text, size_t n_words, const char* ranges, uint64_t* out
) noexcept nogil:
    """Fill a bitmap. `ranges` holds the first and the last byte of each range."""
    cdef InstructionSet kernel = instruction_set()
    memset(out, 0, n_words * sizeof(uint64_t))
    while ranges[0]:
        mark_range(kernel, text, n_words, ranges[0], ranges[1] - ranges[0], out)
        ranges += 2
