"""Lets the letters of another alphabet, which take two bytes in UTF-8, stand in for ASCII's."""

from libc.stdint cimport uint8_t, uint16_t

from ...runtime.buffer cimport Buffer

from lsazip.errors import DamagedError

cdef bytes LATIN = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


cdef inline uint16_t point_at(const uint8_t* at) noexcept nogil:
    """The character of two bytes at `at`, or 0. The byte after a string is 0, and ends none."""
    if 0xC2 <= at[0] < 0xE0 and at[1] & 0xC0 == 0x80:
        return (at[0] & 0x1F) << 6 | at[1] & 0x3F
    return 0


def swap_letters(bytes text not None, bytes letters not None):
    """Up to 52 `letters` change places with a to z, and A to Z. This is its own inverse."""
    cdef Buffer partner_memory = Buffer(), memory = Buffer()
    cdef uint16_t* partners = <uint16_t*>partner_memory.reset(0x800, sizeof(uint16_t))
    cdef const uint8_t* at = letters
    cdef uint16_t point
    cdef Py_ssize_t i
    for i in range((len(letters) + 1) // 2):
        point = point_at(at + 2 * i)
        if i == len(LATIN) or not point or partners[point]:
            raise DamagedError("a block is damaged: its alphabet is impossible")
        partners[point], partners[LATIN[i]] = LATIN[i], point
    memory.reserve(len(text) + 1, 2)
    cdef uint8_t* out = <uint8_t*>memory.data
    at = text
    cdef const uint8_t* end = at + len(text)
    with nogil:
        while at < end:
            point = partners[at[0] if at[0] < 0x80 else point_at(at)]
            if point >= 0x80:
                out[0], out[1] = 0xC0 | point >> 6, 0x80 | point & 0x3F
                out, at = out + 2, at + 1
            else:
                out[0] = point if point else at[0]
                out, at = out + 1, at + 1 + (point != 0)
    return memory.data[:out - <uint8_t*>memory.data]
