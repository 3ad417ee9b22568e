from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bits cimport POWERS_OF_TEN, golden_hash
from .numerals cimport MOST_DIGITS, NumeralFormat
from .sequence cimport StaticReader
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

    PIECE_END = 0
    CELL_END = 10


cdef enum CellType:
    STRING_CELL
    DECIMAL_CELL
    CLOCK_CELL


cdef struct ColumnFormat:
    uint32_t type
    # A cell's guess is the latest value in the source column. If the column is keyed, it is
    # instead the column's own value when the source last had that value.
    uint32_t source
    bint is_keyed
    bint is_relative  # whether a residual is the difference from the guess
    NumeralFormat style


cdef int read_records(
    StaticReader reader, uint8_t* out, uint32_t size, TextReader read_text, int depth
) except -1 nogil


cdef inline size_t memory_slot(uint64_t key, uint32_t column, int bits) noexcept nogil:
    return golden_hash(key * MOST_COLUMNS + column) >> 64 - bits


cdef inline int code_format(
    SideCoder side, ColumnFormat* format, uint32_t n_columns
) except -1 nogil:
    cdef NumeralFormat* style = &format.style
    format.type = side.code_number(CHOICE, format.type, CLOCK_CELL)
    format.source = side.code_number(SIZE, format.source, n_columns - 1)
    format.is_keyed = side.code_number(CHOICE, format.is_keyed, 1)
    format.is_relative = side.code_number(CHOICE, format.is_relative, 1)
    if format.type != STRING_CELL:
        style.width = side.code_number(CHOICE, style.width - 1, MOST_DIGITS - 1) + 1
        style.decimals = side.code_number(CHOICE, style.decimals, MOST_DIGITS)
        style.least_decimals = side.code_number(CHOICE, style.least_decimals, style.decimals)
        style.point = c"," if side.code_number(CHOICE, style.point == c",", 1) else c"."
        style.scale = POWERS_OF_TEN[style.decimals]
    return 0
