# What layout needs to know of a token or a gap. A kind means the same in every text.

from libc.stdint cimport uint8_t, uint32_t

from ..words.letter_case cimport starts_small
from ..words.parsed_text cimport Spelling
from .vocabulary cimport N_MARKS

cdef enum:
    NEWLINE = 10
    # A mark's kind is its symbol, and a sign's comes from its bytes.
    WORD = N_MARKS
    NUMBER = N_MARKS + 1
    EDGE = N_MARKS + 2  # beyond the text


cdef struct TokenShape:
    uint8_t kind      # 0 also until it is measured
    uint8_t width     # in characters
    uint8_t capital_prior  # to be capitalised, from the prior; 0 if it has only one form
    uint8_t forms     # its latest, each plus 1 in two bits


cdef struct GapShape:
    uint32_t id
    uint8_t breaks
    uint8_t width  # after its last line break


cdef inline uint32_t width_of(Spelling string) noexcept nogil:
    cdef uint32_t width = 0, i
    for i in range(string.size):
        width += string.start[i] & 0xC0 != 0x80
    return width


cdef inline bint is_letter(uint8_t first) noexcept nogil:
    """Whether a token that starts with this byte is a word."""
    return <uint8_t>((first | 0x20) - 0x61) < 26 or 0xC2 < first < 0xE2


cdef inline uint8_t kind_of(Spelling string) noexcept nogil:
    cdef uint8_t first = string.start[0]
    if string.size == 0 or is_letter(first):
        return WORD
    if <uint8_t>(first - 0x30) < 10:
        return NUMBER
    if first >= 0x80:
        return 0x80 | string.start[string.size - 1] & 0x1F
    return max(first, <uint8_t>0x20) + 0x80 * (string.size > 1)


cdef inline TokenShape shape_of(
    uint32_t token, Spelling string, uint8_t capital_prior
) noexcept nogil:
    if token < N_MARKS:
        return TokenShape(token, string.size, 0xFF - token if token else 0, 0)
    capital_prior = capital_prior | 1 if starts_small(string.start, string.size) else 0
    return TokenShape(kind_of(string), width_of(string), capital_prior, 0)


cdef inline GapShape gap_shape_of(uint32_t id, Spelling string) noexcept nogil:
    cdef GapShape shape = GapShape(id, 0, 0)
    cdef uint32_t i
    for i in range(string.size):
        shape.width = 0 if string.start[i] == NEWLINE else shape.width + 1
        shape.breaks += string.start[i] == NEWLINE
    return shape
