# Letter case on UTF-8 bytes, without Unicode tables: ASCII, and the letters of Latin-1, Greek
# and Russian whose capitals lie 32 code points lower. Changing case never changes the length.

from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    AS_SPELLED = 0
    CAPITALISED = 1
    UPPER = 2
    N_CASES = 3
    CASE_DISTANCE = 32


cdef inline bint is_small_letter(uint32_t point) noexcept nogil:
    return (point - 0x61 < 26 or point - 0x430 < 32 or point - 0x3B1 < 25
            or (point - 0xE0 < 31 and point != 0xF7))


cdef inline uint32_t first_point(const uint8_t* text, size_t size) noexcept nogil:
    """The code point that `text` starts with, if it takes one or two bytes; otherwise 0."""
    if text[0] < 0x80:
        return text[0]
    if 0xC2 <= text[0] < 0xE0 and size > 1 and text[1] & 0xC0 == 0x80:
        return (text[0] & 0x1F) << 6 | text[1] & 0x3F
    return 0


cdef inline void shift_case(uint8_t* text, size_t size, bint upward, bint whole) noexcept nogil:
    """Change the first character of `text`, or the `whole` of it, to upper or lower case."""
    cdef size_t i = 0
    cdef uint32_t point
    while i < size and (whole or i == 0):
        point = first_point(text + i, size - i)
        if is_small_letter(point if upward else point + CASE_DISTANCE):
            point = point - CASE_DISTANCE if upward else point + CASE_DISTANCE
            if point < 0x80:
                text[i] = <uint8_t>point
            else:
                text[i], text[i + 1] = <uint8_t>(0xC0 | point >> 6), <uint8_t>(0x80 | point & 0x3F)
        i += 1 + (point >= 0x80)


cdef inline bint starts_small(const uint8_t* text, size_t size) noexcept nogil:
    """Only such a token has a case other than AS_SPELLED."""
    return size > 0 and is_small_letter(first_point(text, size))
