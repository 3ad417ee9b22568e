# Reads the numbers that codecs/fastest/numerals.pxd prints.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ...codecs.fastest.bits cimport POWERS_OF_TEN, load64, lowest_bit, select_below
from ...codecs.fastest.numerals cimport MOST_DIGITS, NumeralFormat
from ...codecs.fastest.records cimport (
    CLOCK_CELL, DECIMAL_CELL, SINGLE_CELL, STRING_CELL, UPPER_HEX_CELL, ColumnFormat,
)
from ...codecs.fastest.singles cimport MANTISSA_BITS, MOST_SHIFT, SingleDigits, spell_single
from .cells cimport CellSpan

cdef enum:
    CLOCK_SIZE = 8
    CLOCK_DIGITS = 6
    MOST_HEX_DIGITS = 15
    LEAST_EXPONENT = 127 + MANTISSA_BITS - MOST_SHIFT  # of a single, as IEEE 754 stores it


cdef enum NumeralPlace:
    # Where a column's cells have their numeral. What lies around it joins the pieces.
    WHOLE_CELL
    FIRST_IN_CELL  # as in $12.50 or 3.1e-10
    LAST_IN_CELL   # as in node7-0153 or U+3A5F


cdef struct ReadNumeral:
    uint64_t digits  # all of them, as a whole number. A clock counts seconds
    uint32_t type
    uint32_t n_whole
    uint32_t decimals
    uint8_t point
    bint is_negative
    bint starts_with_zero
    bint ends_with_zero


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline bint is_clock(const uint8_t* at) noexcept nogil:
    """Whether it looks like 23:59:59."""
    cdef uint64_t digits = load64(at) ^ 0x30303A30303A3030ULL
    return not (digits | digits + 0x767A7F767A7F7676ULL) & 0x8080808080808080ULL


cdef inline uint64_t seconds_of(const uint8_t* clock) noexcept nogil:
    cdef uint64_t digits = load64(clock) & 0x0F0F000F0F000F0FULL
    cdef uint64_t pairs = 10 * digits + (digits >> 8)
    return 3600 * (pairs & 0xFF) + 60 * (pairs >> 24 & 0xFF) + (pairs >> 48 & 0xFF)


cdef inline uint64_t other_than_digits(uint64_t digits) noexcept nogil:
    """The top bit of each byte that is 10 or more."""
    return (digits | digits + 0x7676767676767676ULL) & 0x8080808080808080ULL


cdef inline uint64_t join_digits(uint64_t digits) noexcept nogil:
    """Eight, with the first in the lowest byte."""
    digits = digits * 2561 >> 8 & 0x00FF00FF00FF00FFULL
    digits = digits * 6553601 >> 16 & 0x0000FFFF0000FFFFULL
    return digits * 42949672960001ULL >> 32


cdef inline uint32_t read_digits(
    const uint8_t* at, const uint8_t* end, uint64_t* value
) noexcept nogil:
    """Append up to 21 digits to `value`, seven at a time, and return their number."""
    cdef uint32_t total = 0, count = 7
    cdef uint64_t word
    while count == 7 and total < 21:
        word = load64(at + total) ^ 0x3030303030303030ULL
        count = min(lowest_bit(other_than_digits(word) | 1ULL << 63) // 8, end - at - total)
        value[0] = value[0] * POWERS_OF_TEN[count] + join_digits(word << 8 << 56 - 8 * count)
        total += count
    return total


cdef inline const uint8_t* read_decimal(
    const uint8_t* at, const uint8_t* end, ReadNumeral* numeral
) noexcept nogil:
    """Or a clock. Return where it stops."""
    numeral.is_negative = at < end and at[0] == c"-"
    at += numeral.is_negative
    numeral.type, numeral.starts_with_zero = DECIMAL_CELL, at[0] == c"0"
    numeral.digits = numeral.decimals = numeral.point = 0
    numeral.n_whole = read_digits(at, end, &numeral.digits)
    if at[2] == c":" and at + CLOCK_SIZE <= end and is_clock(at) and not numeral.is_negative:
        numeral.type, numeral.n_whole, numeral.digits = CLOCK_CELL, CLOCK_DIGITS, seconds_of(at)
        at += CLOCK_SIZE - CLOCK_DIGITS
    at += numeral.n_whole
    if at + 1 < end and (at[0] == c"." or at[0] == c",") and is_digit(at[1]):
        numeral.point, numeral.decimals = at[0], read_digits(at + 1, end, &numeral.digits)
        at += 1 + numeral.decimals
    numeral.ends_with_zero = (at - (numeral.n_whole > 0))[0] == c"0"
    return at


cdef inline uint32_t digit_value(uint8_t byte, uint32_t type) noexcept nogil:
    """16 or more if it is no digit of this type."""
    cdef uint8_t letter = byte - (c"A" if type == UPPER_HEX_CELL else c"a")
    cdef uint32_t value = letter + 10 if type >= UPPER_HEX_CELL else 16
    return select_below(<uint8_t>(byte - c"0"), 10, byte - c"0", value)


cdef inline CellSpan read_last_numeral(
    const uint8_t* text, CellSpan cell, uint32_t type, ReadNumeral* numeral
) noexcept nogil:
    """A whole number without a sign, or the last digits of a long one."""
    cdef size_t end = cell.start + cell.size, start, first
    cdef uint64_t radix = 16 if type >= UPPER_HEX_CELL else 10, weight = 1, digits = 0
    while end > cell.start and digit_value(text[end - 1], type) >= 16:
        end -= 1
    start, first = end, end - min(end - cell.start, <size_t>MOST_HEX_DIGITS)
    while start > first and digit_value(text[start - 1], type) < 16:
        start -= 1
        digits += weight * digit_value(text[start], type)
        weight *= radix
    if start == end:
        type = STRING_CELL
    numeral[0] = ReadNumeral(digits, type, end - start, 0, 0, False, text[start] == c"0", False)
    return CellSpan(start, end - start, cell.column)


cdef inline CellSpan read_numeral(
    const uint8_t* text, CellSpan cell, uint32_t type, NumeralPlace place, ReadNumeral* numeral
) noexcept nogil:
    """Return the part of the cell that it takes. If there is none, its type is STRING_CELL."""
    if place == LAST_IN_CELL:
        return read_last_numeral(text, cell, type, numeral)
    cdef const uint8_t* start = text + cell.start
    cdef const uint8_t* end = start + cell.size
    if place == FIRST_IN_CELL:
        while start < end and not is_digit(start[start[0] == c"-"]):
            start += 1
    cdef const uint8_t* stop = read_decimal(start, end, numeral)
    if numeral.n_whole == 0 or stop < end and place == WHOLE_CELL:
        numeral.type = STRING_CELL
    return CellSpan(start - text, stop - start, cell.column)


cdef inline uint32_t whole_digits(const ReadNumeral* numeral) noexcept nogil:
    return numeral.n_whole - numeral.starts_with_zero


cdef inline bint find_single(
    const ReadNumeral* numeral, const NumeralFormat* style, uint64_t* magnitude
) noexcept nogil:
    """Take the nearest one, and return whether it is spelled with the same digits."""
    if whole_digits(numeral) + numeral.decimals > MOST_DIGITS + 1:
        return False
    cdef uint32_t decimals = min(numeral.decimals, <uint32_t>MOST_DIGITS), bits
    cdef double scale = POWERS_OF_TEN[decimals] * (10.0 if numeral.decimals > decimals else 1.0)
    cdef float nearest = numeral.digits / scale
    memcpy(&bits, &nearest, sizeof(bits))
    magnitude[0] = bits - min(bits, <uint32_t>LEAST_EXPONENT << MANTISSA_BITS)
    cdef SingleDigits spelled = spell_single(magnitude[0], style.least_decimals)
    return spelled.decimals == numeral.decimals and (
        spelled.whole * POWERS_OF_TEN[decimals] + spelled.fraction == numeral.digits
    )


cdef inline bint prints_whole(
    const NumeralFormat* style, size_t n_whole, bint starts_with_zero
) noexcept nogil:
    """Whether the style prints so many digits before the point."""
    return (n_whole == style.width) | (n_whole > style.width) & (not starts_with_zero)


cdef inline bint prints_fraction(
    const NumeralFormat* style, size_t decimals, bint ends_with_zero
) noexcept nogil:
    """Whether the style prints so many digits after the point."""
    return (decimals == style.least_decimals) | (
        (decimals > style.least_decimals) & (decimals <= style.decimals) & (not ends_with_zero)
    )


cdef inline bint find_multiple(
    const ReadNumeral* numeral, const NumeralFormat* style, uint64_t* magnitude
) noexcept nogil:
    """Of the unit. Return whether the style prints it with the same decimals."""
    cdef bint has_fraction = prints_fraction(style, numeral.decimals, numeral.ends_with_zero)
    if not has_fraction or whole_digits(numeral) + style.decimals > MOST_DIGITS:
        return False
    cdef uint64_t scaled = numeral.digits * POWERS_OF_TEN[style.decimals - numeral.decimals]
    magnitude[0] = scaled // style.unit if style.unit > 1 else scaled
    return magnitude[0] * style.unit == scaled


cdef inline bint find_value(
    const ReadNumeral* numeral, const ColumnFormat* format, uint64_t* value
) noexcept nogil:
    """Return whether there is one that this format prints as the same text."""
    cdef const NumeralFormat* style = &format.style
    cdef bint has_whole = prints_whole(style, numeral.n_whole, numeral.starts_with_zero)
    cdef bint is_single = format.type == SINGLE_CELL
    cdef uint64_t magnitude = 0, sign = -<uint64_t>numeral.is_negative
    if not (
        (numeral.type == (DECIMAL_CELL if is_single else format.type)) & has_whole
        & ((numeral.decimals == 0) | (numeral.point == style.point))
        & (numeral.digits >= <uint64_t>numeral.is_negative)
    ) or not (
        find_single(numeral, style, &magnitude) if is_single
        else find_multiple(numeral, style, &magnitude)
    ):
        return False
    value[0] = (magnitude ^ sign) - sign
    return True
