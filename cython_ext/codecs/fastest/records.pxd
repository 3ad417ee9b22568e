from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bits cimport POWERS_OF_TEN
from .numerals cimport MOST_DIGITS, NumeralFormat
from .sequence cimport MOST_ELEMENTS, StaticReader
from .side cimport CHOICE, SIZE, SideCoder
from .text cimport TextReader

cdef enum:
    MOST_COLUMNS = 1 << 12  # with column 0, which holds the pieces between the cells
    MOST_MEMORY_BITS = 18

    # A residual takes one element of a sequence for each 22 bits of its magnitude, lowest first.
    PART_BITS = 22
    IS_NEGATIVE = 1 << PART_BITS
    HAS_MORE = 2 << PART_BITS

    # The residuals of strings, unless they are relative.
    AS_GUESSED = 0
    NEW_STRING = 1
    FIRST_STRING = 2

    # A head says how a string starts: with all of its base, or else with some bytes of it, and
    # perhaps with the next one raised a little, as in a sorted list.
    WHOLE_BASE = 0
    N_RISES = 8

    STRING_END = 0


cdef enum CellType:
    STRING_CELL
    DECIMAL_CELL
    CLOCK_CELL
    SINGLE_CELL  # a float of 32 bits that was printed as a double
    UPPER_HEX_CELL
    LOWER_HEX_CELL


cdef struct ColumnFormat:
    uint32_t type
    # A cell's guess is the latest value in the source column. If the column has a memory, it is
    # instead the column's own value when the source last had that value.
    uint32_t source
    uint32_t memory_bits  # 0 for no memory
    bint is_relative      # whether a residual is the difference from the guess
    uint32_t base         # the column whose latest string a new one borrows from, or 0
    NumeralFormat style


cdef int read_records(
    StaticReader reader, uint8_t* out, uint32_t size, TextReader read_text, int depth
) except -1 nogil


cdef inline uint64_t* memory_slot(uint64_t* memory, uint64_t key, uint32_t bits) noexcept nogil:
    """Small keys, such as the numbers of strings, never share a slot."""
    return memory + ((key ^ key >> bits) & (1U << bits) - 1)


cdef inline uint64_t flip_sign(uint64_t value) noexcept nogil:
    """A memory holds its values like this, so that a slot of zeros is empty."""
    return value ^ 1ULL << 63


cdef inline uint64_t recall(const uint64_t* slot, uint64_t fallback) noexcept nogil:
    return flip_sign(slot[0]) if slot[0] else fallback


cdef inline void swap_endings(uint8_t* text, size_t size) noexcept nogil:
    """Exchange STRING_END and the line end, so that a column's strings are stored as lines."""
    cdef size_t i
    for i in range(size):
        text[i] ^= c"\n" * ((text[i] == STRING_END) | (text[i] == c"\n"))


cdef inline int code_format(
    SideCoder side, ColumnFormat* format, uint32_t n_columns
) except -1 nogil:
    cdef NumeralFormat* style = &format.style
    format.type = side.code_number(CHOICE, format.type, LOWER_HEX_CELL)
    format.source = side.code_number(SIZE, format.source, n_columns - 1)
    format.memory_bits = side.code_number(CHOICE, format.memory_bits, MOST_MEMORY_BITS)
    format.is_relative = side.code_number(CHOICE, format.is_relative, 1)
    side.spend(2 << format.memory_bits)
    if format.type == STRING_CELL:
        format.base = side.code_number(SIZE, format.base, n_columns - 1)
        return 0
    style.unit = side.code_number(CHOICE, style.unit - 1, MOST_ELEMENTS) + 1
    style.width = side.code_number(CHOICE, style.width - 1, MOST_DIGITS - 1) + 1
    style.decimals = side.code_number(CHOICE, style.decimals, MOST_DIGITS)
    style.least_decimals = side.code_number(CHOICE, style.least_decimals, style.decimals)
    style.point = c"," if side.code_number(CHOICE, style.point == c",", 1) else c"."
    style.scale = POWERS_OF_TEN[style.decimals]
    return 0


cdef inline size_t strings_work(size_t size, size_t n_strings) noexcept nogil:
    return size // 4 + 2 * n_strings
