# Reads the numbers that codecs/fastest/numerals.pxd prints.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...codecs.fastest.bits cimport POWERS_OF_TEN, load64, lowest_bit
from ...codecs.fastest.numerals cimport MOST_DIGITS, NumeralFormat
from ...codecs.fastest.records cimport CLOCK_CELL, DECIMAL_CELL, STRING_CELL, ColumnFormat

cdef enum:
    CLOCK_SIZE = 8
    CLOCK_DIGITS = 6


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


cdef inline uint32_t read_digits(const uint8_t* at, uint64_t* value) noexcept nogil:
    """Append up to 21 digits to `value`, seven at a time, and return their number."""
    cdef uint32_t total = 0, count = 7
    cdef uint64_t word, others
    while count == 7 and total < 21:
        word = load64(at + total) ^ 0x3030303030303030ULL
        others = (word | word + 0x7676767676767676ULL) & 0x8080808080808080ULL
        count = lowest_bit(others | 1ULL << 63) // 8
        word = word << 8 << 56 - 8 * count
        word = word * 2561 >> 8 & 0x00FF00FF00FF00FFULL
        word = word * 6553601 >> 16 & 0x0000FFFF0000FFFFULL
        value[0] = value[0] * POWERS_OF_TEN[count] + (word * 42949672960001ULL >> 32)
        total += count
    return total


cdef inline void read_numeral(const uint8_t* at, size_t size, ReadNumeral* numeral) noexcept nogil:
    cdef const uint8_t* end = at + size
    numeral.is_negative = at[0] == c"-"
    at += numeral.is_negative
    numeral.type, numeral.starts_with_zero = DECIMAL_CELL, at[0] == c"0"
    numeral.digits = numeral.decimals = numeral.point = 0
    numeral.n_whole = read_digits(at, &numeral.digits)
    if at[2] == c":" and at + CLOCK_SIZE <= end and is_clock(at) and not numeral.is_negative:
        numeral.digits = 60 * numeral.digits + 10 * at[3] + at[4] - 11 * c"0"
        numeral.digits = 60 * numeral.digits + 10 * at[6] + at[7] - 11 * c"0"
        numeral.type, numeral.n_whole = CLOCK_CELL, CLOCK_DIGITS
        at += CLOCK_SIZE - CLOCK_DIGITS
    at += numeral.n_whole
    if at + 1 < end and (at[0] == c"." or at[0] == c","):
        numeral.point, numeral.decimals = at[0], read_digits(at + 1, &numeral.digits)
        at += 1 + numeral.decimals
    numeral.ends_with_zero = (at - (numeral.n_whole > 0))[0] == c"0"
    if at != end or numeral.n_whole == 0:
        numeral.type = STRING_CELL


cdef inline bint suits(const ReadNumeral* numeral, const ColumnFormat* format) noexcept nogil:
    """Whether printing it in this format gives the same text."""
    cdef const NumeralFormat* style = &format.style
    cdef bint has_whole = (numeral.n_whole == style.width) | (
        (numeral.n_whole > style.width) & (not numeral.starts_with_zero)
    )
    cdef bint has_fraction = (numeral.decimals == style.least_decimals) | (
        (numeral.decimals > style.least_decimals) & (numeral.decimals <= style.decimals)
        & (not numeral.ends_with_zero)
    )
    return (
        (numeral.type == format.type) & has_whole & has_fraction
        & (numeral.n_whole + style.decimals <= MOST_DIGITS)
        & ((numeral.decimals == 0) | (numeral.point == style.point))
        & (numeral.digits >= <uint64_t>numeral.is_negative)
    )


cdef inline uint64_t value_in(
    const ReadNumeral* numeral, const NumeralFormat* style
) noexcept nogil:
    cdef uint64_t value = numeral.digits * POWERS_OF_TEN[style.decimals - numeral.decimals]
    return -value if numeral.is_negative else value
