# Reads the commonest cells of numbers in a third of the time that `read_numeral` and `find_value`
# take. Each reader returns whether it applies, and any other cell is left to those two.

from libc.stdint cimport uint8_t, uint64_t

from ...codecs.fastest.bits cimport POWERS_OF_TEN, first_bytes, load64, lowest_bit
from ...codecs.fastest.numerals cimport MOST_DIGITS, NumeralFormat
from ...codecs.fastest.records cimport CLOCK_CELL, DECIMAL_CELL, STRING_CELL, ColumnFormat
from .numerals cimport (
    CLOCK_DIGITS, CLOCK_SIZE, WHOLE_CELL, NumeralPlace, is_clock, join_digits, other_than_digits,
    prints_fraction, prints_whole, seconds_of,
)

cdef enum CellReader:
    NO_READER  # its cells stay in the pieces
    STRING_READER
    INTEGER_READER
    DECIMAL_READER
    CLOCK_READER
    GENERAL_READER


cdef inline CellReader reader_for(const ColumnFormat* format, NumeralPlace place) noexcept nogil:
    if format.type == STRING_CELL:
        return STRING_READER
    if place != WHOLE_CELL or format.style.unit > 1:
        return GENERAL_READER
    if format.type == DECIMAL_CELL:
        return DECIMAL_READER if format.style.decimals else INTEGER_READER
    if format.type == CLOCK_CELL and CLOCK_DIGITS + format.style.decimals <= MOST_DIGITS:
        return CLOCK_READER
    return GENERAL_READER


cdef inline uint64_t digits_at(const uint8_t* at) noexcept nogil:
    return load64(at) ^ 0x3030303030303030ULL


cdef inline bint read_run(const uint8_t* at, size_t size, uint64_t* value) noexcept nogil:
    """Of up to 16 digits."""
    cdef uint64_t high, low
    if size <= 8:
        low = digits_at(at) << 32 - 4 * size << 32 - 4 * size  # one shift could not be by 64
        value[0] = join_digits(low)
        return other_than_digits(low) == 0
    if size > 16:
        return False
    high, low = digits_at(at) << 128 - 8 * size, digits_at(at + size - 8)
    value[0] = join_digits(high) * POWERS_OF_TEN[8] + join_digits(low)
    return other_than_digits(high) | other_than_digits(low) == 0


cdef inline bint has_fraction(
    const uint8_t* point, size_t size, const NumeralFormat* style
) noexcept nogil:
    """Whether the style prints a fraction like the `size` bytes from `point` on, if any."""
    cdef size_t decimals = size - (size > 0)
    return ((size == 0) | (size > 1) & (point[0] == style.point)) & prints_fraction(
        style, decimals, point[decimals] == c"0"
    )


cdef inline bint add_fraction(
    const uint8_t* point, size_t size, const NumeralFormat* style, uint64_t* value
) noexcept nogil:
    """Scale a whole number, and add the `size` bytes after it, which may be none."""
    cdef size_t decimals = size - (size > 0)
    cdef uint64_t fraction = 0
    if not read_run(point + 1, decimals, &fraction) & has_fraction(point, size, style):
        return False
    value[0] *= POWERS_OF_TEN[style.decimals]
    value[0] += fraction * POWERS_OF_TEN[style.decimals - decimals]
    return True


cdef inline bint add_sign(bint is_negative, uint64_t* value) noexcept nogil:
    """No value is printed as -0."""
    cdef uint64_t sign = -<uint64_t>is_negative, magnitude = value[0]
    value[0] = (magnitude ^ sign) - sign
    return magnitude >= <uint64_t>is_negative


cdef inline bint read_integer(
    const uint8_t* at, size_t size, const NumeralFormat* style, uint64_t* value
) noexcept nogil:
    cdef bint is_negative = at[0] == c"-"
    at, size = at + is_negative, size - is_negative
    return (
        read_run(at, size, value) and prints_whole(style, size, at[0] == c"0")
        and add_sign(is_negative, value)
    )


cdef inline bint read_fixed_point(
    const uint8_t* at, size_t size, const NumeralFormat* style, uint64_t* value
) noexcept nogil:
    """With up to seven digits before the point."""
    cdef bint is_negative = (at[0] == c"-") & (size > 0)
    at, size = at + is_negative, size - is_negative
    cdef uint64_t word = digits_at(at), whole
    cdef size_t n_whole = min(lowest_bit(other_than_digits(word) | 1ULL << 63) // 8, size)
    if not prints_whole(style, n_whole, at[0] == c"0") or n_whole + style.decimals > MOST_DIGITS:
        return False
    if size > 8:
        value[0] = join_digits(word << 64 - 8 * n_whole)
        return (
            add_fraction(at + n_whole, size - n_whole, style, value)
            and add_sign(is_negative, value)
        )
    cdef size_t decimals = size - n_whole - (size > n_whole)
    whole = first_bytes(n_whole, 0)
    word = (word & whole | word >> 8 & ~whole) << 64 - 8 * (n_whole + decimals)
    if not (other_than_digits(word) == 0) & has_fraction(at + n_whole, size - n_whole, style):
        return False
    value[0] = join_digits(word) * POWERS_OF_TEN[style.decimals - decimals]
    return add_sign(is_negative, value)


cdef inline bint read_clock(
    const uint8_t* at, size_t size, const NumeralFormat* style, uint64_t* value
) noexcept nogil:
    value[0] = seconds_of(at)
    return (
        size >= CLOCK_SIZE and is_clock(at)
        and add_fraction(at + CLOCK_SIZE, size - CLOCK_SIZE, style, value)
    )


cdef inline bint read_plain(
    CellReader reader, const uint8_t* at, size_t size, const NumeralFormat* style, uint64_t* value
) noexcept nogil:
    if reader == INTEGER_READER:
        return read_integer(at, size, style, value)
    if reader == DECIMAL_READER:
        return read_fixed_point(at, size, style, value)
    return reader == CLOCK_READER and read_clock(at, size, style, value)
