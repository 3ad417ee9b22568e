# What the splitters share: they walk through bitmaps, and add the cells that they find to a list.

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr

from ...codecs.fastest.bits cimport highest_bit, load64, lowest_bit
from .cells cimport CellSpan
from .numerals cimport CLOCK_SIZE, is_clock, is_digit

cdef enum:
    LONGEST_CELL = (1 << 16) - 1
    DATE_SIZE = 11  # as in 2026-01-31T, before a clock
    LEAST_DOUBLE = 15


cdef struct CellCursor:
    const uint8_t* text
    CellSpan* next
    CellSpan* end


cdef inline size_t next_bit(const uint64_t* bitmap, size_t at, uint64_t flip) noexcept nogil:
    """The first bit from `at` on that is set, once flipped. There must be one."""
    cdef uint64_t word = (bitmap[at // 64] ^ flip) >> at % 64
    while word == 0:
        at = at // 64 * 64 + 64
        word = bitmap[at // 64] ^ flip
    return at + lowest_bit(word)


cdef inline size_t run_start(const uint64_t* bitmap, size_t at, size_t least) noexcept nogil:
    """Where the run of set bits begins that `at` is in."""
    cdef uint64_t word = ~bitmap[at // 64] << 63 - at % 64
    while word == 0:
        if at // 64 * 64 <= least:
            return least
        at = at // 64 * 64 - 1
        word = ~bitmap[at // 64]
    return max(at + highest_bit(word) - 62, least)


cdef inline void add_cell(
    CellCursor* cursor, size_t start, size_t end, size_t column
) noexcept nogil:
    cursor.next[0] = CellSpan(start, end - start, column)
    if cursor.next < cursor.end and end - start <= LONGEST_CELL:
        cursor.next += 1


cdef inline size_t skip_clock(const uint8_t* text, size_t at) noexcept nogil:
    at += CLOCK_SIZE
    if (text[at] == c"." or text[at] == c",") and is_digit(text[at + 1]):
        at += 2
        while is_digit(text[at]):
            at += 1
    return at


cdef inline bint has_clock(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    return start + DATE_SIZE + CLOCK_SIZE <= end and is_clock(text + start + DATE_SIZE)


cdef inline bint has_residue(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    """Whether it is a short decimal that was printed as a double, like 0.30000000000000004."""
    if end - start < LEAST_DOUBLE:
        return False
    cdef uint64_t run = load64(text + end - 8) & 0xFFFFFFFFFFULL
    return (run == 0x3030303030ULL or run == 0x3939393939ULL) and (
        memchr(text + start, c".", end - start - 8) != NULL
    )


cdef inline void add_field(
    CellCursor* cursor, size_t start, size_t end, size_t column, size_t second_column
) noexcept nogil:
    """A clock after a date, or the residue of a double, is a second cell."""
    cdef const uint8_t* text = cursor.text
    cdef size_t cut = start + DATE_SIZE
    if end - start < LEAST_DOUBLE:
        add_cell(cursor, start, end, column)
    elif has_clock(text, start, end):
        add_cell(cursor, start, cut - 1, column)
        add_cell(cursor, cut, min(skip_clock(text, cut), end), second_column)
    elif has_residue(text, start, end):
        cut = end - 8
        while text[cut - 1] == text[end - 8] or text[cut - 1] == c"0":
            cut -= 1
        cut -= text[cut - 1] == c"."
        add_cell(cursor, start, cut, column)
        add_cell(cursor, cut, end, second_column)
    else:
        add_cell(cursor, start, end, column)
