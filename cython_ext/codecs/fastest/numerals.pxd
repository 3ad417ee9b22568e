# Prints the numbers of a column. Each function may spoil 16 bytes after those that it writes.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from .bits cimport bit_length, highest_bit, lowest_bit, store64
from .singles cimport SingleDigits, spell_single

cdef enum:
    MOST_DIGITS = 18

cdef uint32_t FOUR_DIGITS[10000]


cdef struct NumeralFormat:
    uint32_t width           # the least number of digits before the point
    uint32_t decimals
    uint32_t least_decimals  # after which zeros at the end are dropped
    uint32_t point           # the byte that stands for it
    uint32_t unit            # by which a value is multiplied before it is printed
    uint64_t scale           # 10 to the number of decimals


cdef inline uint64_t eight_digits(uint32_t value) noexcept nogil:
    """One in each byte, the first lowest."""
    return FOUR_DIGITS[value // 10000] | <uint64_t>FOUR_DIGITS[value % 10000] << 32


cdef inline uint8_t* put_digits(uint8_t* out, uint64_t digits, uint32_t count) noexcept nogil:
    store64(out, digits | 0x3030303030303030ULL)
    return out + count


cdef inline uint8_t* put_short(uint8_t* out, uint64_t value, uint32_t width) noexcept nogil:
    """A whole number below 10^8, with a width from 1 to 8."""
    cdef uint64_t digits = eight_digits(value)
    cdef uint32_t n_skipped = lowest_bit(digits | 1ULL << 8 * (8 - width)) // 8
    return put_digits(out, digits >> 8 * n_skipped, 8 - n_skipped)


cdef inline uint8_t* put_whole(uint8_t* out, uint64_t value, uint32_t width) noexcept nogil:
    cdef uint64_t high = value // 100_000_000
    if high == 0 and width <= 8:
        return put_short(out, value, width)
    if high < 100_000_000 and width <= 16:
        out = put_short(out, high, max(width, 9U) - 8)
    else:
        out = put_short(out, high // 100_000_000, max(width, 17U) - 16)
        out = put_digits(out, eight_digits(high % 100_000_000), 8)
    return put_digits(out, eight_digits(value % 100_000_000), 8)


cdef inline uint8_t* put_fraction(
    uint8_t* out, uint64_t fraction, const NumeralFormat* style
) noexcept nogil:
    cdef uint8_t* end = put_whole(out + 1, fraction, style.decimals)
    out[0] = style.point
    while end > out + 1 + style.least_decimals and (end - 1)[0] == c"0":
        end -= 1
    return end if end > out + 1 else out


cdef inline uint8_t* put_decimal(
    uint8_t* out, uint64_t value, const NumeralFormat* style
) noexcept nogil:
    cdef uint32_t n_skipped
    if style.decimals == 0 and style.width == 1 and value < 10000:
        n_skipped = lowest_bit(FOUR_DIGITS[value] | 1U << 24) // 8
        return put_digits(out, FOUR_DIGITS[value] >> 8 * n_skipped, 4 - n_skipped)
    cdef bint is_negative = <int64_t>value < 0
    out[0] = c"-"
    out += is_negative
    value = -value if is_negative else value
    if style.decimals == 0:
        return put_whole(out, value, style.width)
    if value >= 100_000_000 or style.width + style.decimals > 8:
        out = put_whole(out, value // style.scale, style.width)
        return put_fraction(out, value % style.scale, style)
    cdef uint64_t digits = eight_digits(value)
    cdef uint32_t n_whole = 8 - style.decimals
    n_skipped = lowest_bit(digits | 1ULL << 8 * (n_whole - style.width)) // 8
    out = put_digits(out, digits >> 8 * n_skipped, n_whole - n_skipped)
    out[0] = style.point
    digits >>= 8 * n_whole
    cdef uint32_t n_decimals = max((bit_length(digits) + 7) // 8, style.least_decimals)
    return put_digits(out + 1, digits, n_decimals) - (n_decimals == 0)


cdef inline uint8_t* put_clock(
    uint8_t* out, uint64_t value, const NumeralFormat* style
) noexcept nogil:
    cdef uint64_t whole = value // style.scale
    cdef uint32_t seconds = whole % 360_000
    cdef uint64_t digits = eight_digits(
        seconds // 3600 * 1_000_000 + seconds // 60 % 60 * 1000 + seconds % 60
    )
    store64(out, digits | 0x30303A30303A3030ULL)  # 00:00:00
    return put_fraction(out + 8, value - whole * style.scale, style) if style.decimals else out + 8


cdef inline uint8_t* put_single(
    uint8_t* out, uint64_t value, const NumeralFormat* style
) noexcept nogil:
    cdef bint is_negative = <int64_t>value < 0
    cdef SingleDigits digits = spell_single(-value if is_negative else value, style.least_decimals)
    out[0] = c"-"
    out = put_whole(out + is_negative, digits.whole, style.width)
    out[0] = style.point
    return put_whole(out + 1, digits.fraction, digits.decimals) if digits.decimals else out


cdef inline uint8_t* put_hex(
    uint8_t* out, uint64_t value, uint32_t width, const char* digits
) noexcept nogil:
    cdef uint32_t count = max(highest_bit(value | 1) // 4 + 1, width), i
    for i in reversed(range(count)):
        out[i] = digits[value % 16]
        value //= 16
    return out + count
