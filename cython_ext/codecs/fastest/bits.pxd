from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memmove


cdef extern from "codecs/fastest/bits.h" nogil:
    const uint64_t* POWERS_OF_TEN

    uint64_t load64(const void* at)
    void store64(void* at, uint64_t word)
    uint64_t first_bytes(size_t count, size_t half)
    unsigned lowest_bit(uint64_t word)
    unsigned highest_bit(uint64_t word)
    uint64_t select_below(uint64_t a, uint64_t b, uint64_t yes, uint64_t no)


cdef inline uint32_t bit_length(uint64_t value) noexcept nogil:
    """For values below 2^63."""
    return highest_bit(2 * value + 1)


cdef inline uint64_t golden_hash(uint64_t value) noexcept nogil:
    """Only its high bits are well mixed."""
    return value * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t zero_bytes(uint64_t word) noexcept nogil:
    """The top bit of each byte that is zero."""
    return ~(word | (word & 0x7F7F7F7F7F7F7F7FULL) + 0x7F7F7F7F7F7F7F7FULL) & 0x8080808080808080ULL


cdef inline uint8_t* put_bytes(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """Copy in steps of 16 bytes, for which both sides must have room, and return the end."""
    cdef size_t done = 16
    memmove(out, text, 16)
    while done < size:
        memmove(out + done, text + done, 16)
        done += 16
    return out + size
