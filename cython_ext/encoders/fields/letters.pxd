# Kinds of byte, in ASCII whatever the locale.

from libc.stdint cimport uint8_t, uint32_t


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return <uint8_t>((byte | 0x20) - c"a") < 26


cdef inline bint is_alphanumeric(uint8_t byte) noexcept nogil:
    return is_digit(byte) | is_letter(byte)


cdef inline bint is_hex(uint8_t byte) noexcept nogil:
    return is_digit(byte) | (<uint8_t>((byte | 0x20) - c"a") < 6)


cdef inline uint8_t behind(const uint8_t* at, size_t distance) noexcept nogil:
    return (at - distance)[0]


cdef inline uint32_t hash_text(const uint8_t* start, const uint8_t* end) noexcept nogil:
    cdef uint32_t hash = 0x811C9DC5U
    while start < end:
        hash = (hash ^ start[0]) * 0x01000193U
        start += 1
    return hash
