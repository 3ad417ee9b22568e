# Reads decimal and hexadecimal numbers. Each reader takes a string of at most LONGEST_READ bytes,
# and reads the last number in it.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ...codecs.fields.formats cimport (
    DECIMAL,
    FRACTION,
    GROUPED,
    HEX,
    LEAST_EXPONENT,
    MOST_DECIMALS,
    SEXAGESIMAL,
    SIGN,
    UPPER_HEX,
    WIDEST,
)
from .letters cimport behind, is_alphanumeric, is_digit, is_hex, is_letter
from .parsed_numbers cimport (
    BASE_SIXTY,
    COMMA_GROUPS,
    DECIMAL_COMMA,
    POINT_GROUPS,
    UPPER_CASE,
    ParsedNumber,
    clear,
    put,
    put_affix,
)


cdef inline const uint8_t* after_last_digit(
    const uint8_t* start, const uint8_t* end
) noexcept nogil:
    while end > start and not is_digit(behind(end, 1)):
        end -= 1
    return end


cdef inline const uint8_t* before_digits(const uint8_t* start, const uint8_t* end) noexcept nogil:
    while end > start and is_digit(behind(end, 1)):
        end -= 1
    return end


cdef inline bint joins_digits(const uint8_t* start, const uint8_t* at, uint8_t mark) noexcept nogil:
    """Whether a digit and the mark come before `at`."""
    return at - start >= 2 and behind(at, 1) == mark and is_digit(behind(at, 2))


cdef inline uint64_t from_sexagesimal(uint64_t number) noexcept nogil:
    return number // 10000 * 3600 + number // 100 % 100 * 60 + number % 100


cdef inline int read_exponent(const uint8_t* first, const uint8_t* last) noexcept nogil:
    """From the digits after its sign, and held to what a format can have."""
    cdef int size = 0
    cdef Py_ssize_t i
    for i in range(last - first):
        size = min(10 * size + first[i] - c"0", 999)
    if behind(first, 1) == c"-":
        return max(-size, <int>LEAST_EXPONENT)
    return min(size, <int>MOST_DECIMALS)


cdef inline void put_text(
    ParsedNumber* parsed, const uint8_t* at, const uint8_t* end
) noexcept nogil:
    """Literal text that is part of the number, and so no affix."""
    while at < end:
        put(parsed, at[0])
        at += 1


cdef inline bint read_decimal(
    const uint8_t* start, const uint8_t* end, uint32_t conventions, ParsedNumber* parsed
) noexcept nogil:
    cdef const uint8_t* last = after_last_digit(start, end)
    cdef const uint8_t* first = before_digits(start, last)
    if first == last:
        return False
    clear(parsed)
    cdef const uint8_t* number_end = last
    if (first - start >= 3 and behind(first, 1) in b"+-" and behind(first, 2) in b"eE"
            and is_digit(behind(first, 3))):
        parsed.exponent, last = read_exponent(first, last), first - 2
        first = before_digits(start, last)
    cdef uint8_t group = (
        c"," if conventions & COMMA_GROUPS else c"." if conventions & POINT_GROUPS else 0
    )
    cdef uint8_t point = c"," if conventions & DECIMAL_COMMA else c".", other
    cdef const uint8_t* whole_end = last
    if ((joins_digits(start, first, c".") or joins_digits(start, first, c","))
            and behind(first, 1) != group):
        point, whole_end = behind(first, 1), first - 1
        first = before_digits(start, whole_end)
        other = c"." + c"," - point
        if joins_digits(start, first, point):  # a version, an address, or thousands
            parsed.conventions |= COMMA_GROUPS * (point == c"," and last - whole_end == 4)
            first, whole_end = whole_end + 1, last
        else:
            parsed.decimals = last - whole_end - 1
            parsed.conventions |= DECIMAL_COMMA * (point == c",")
            if joins_digits(start, first, other) and whole_end - first == 3:
                parsed.conventions |= COMMA_GROUPS if other == c"," else POINT_GROUPS
    elif first > start and behind(first, 1) == point and (
        first - 1 == start or behind(first, 2) in b"-\" "
    ):  # as in .5
        parsed.decimals, whole_end = last - first, first - 1
        first = whole_end
    while group and joins_digits(start, first, group):
        first = before_digits(start, first - 1)

    cdef uint64_t ticks = 0
    cdef Py_ssize_t i
    for i in range(last - first):
        if is_digit(first[i]):
            if ticks >= 922337203685477580ULL:
                return False
            ticks = 10 * ticks + (first[i] - c"0")
    cdef const uint8_t* digits = first
    # A small double's zeros stand for an exponent. One that is nearly short is cheaper as a word.
    if (MOST_DECIMALS < parsed.decimals <= -LEAST_EXPONENT and not parsed.exponent
            and (ticks + 100) % 10_000_000 > 200):
        while digits[0] in (c"0", point):
            digits += 1
        if digits > whole_end:
            parsed.exponent, parsed.decimals = -<int>parsed.decimals, 0
    if parsed.decimals > MOST_DECIMALS or whole_end - first > WIDEST:
        return False
    if conventions & BASE_SIXTY:
        ticks = from_sexagesimal(ticks)
    cdef bint negative = ticks and first > start and behind(first, 1) == c"-" and (
        first - 1 == start or not is_alphanumeric(behind(first, 2))
    )
    parsed.ticks = -<int64_t>ticks if negative else <int64_t>ticks
    parsed.width = whole_end - first if first[0] == c"0" and whole_end - first > 1 else 0
    put_affix(parsed, start, first - negative)
    put(parsed, SIGN)
    put_text(parsed, first, digits)
    if whole_end > first or digits > first:
        put(parsed, GROUPED if group else SEXAGESIMAL if conventions & BASE_SIXTY else DECIMAL)
        if group:
            put(parsed, group)
    put(parsed, FRACTION)
    put(parsed, point)
    put_text(parsed, last, number_end)
    put_affix(parsed, number_end, end)
    return True


cdef inline bint read_hex(
    const uint8_t* start, const uint8_t* end, uint32_t conventions, ParsedNumber* parsed
) noexcept nogil:
    cdef const uint8_t* last = end
    while last > start and not is_alphanumeric(behind(last, 1)):
        last -= 1
    cdef const uint8_t* first = last
    while first > start and is_hex(behind(first, 1)):
        first -= 1
    if not 0 < last - first <= 16 or (
        first > start and is_letter(behind(first, 1)) and behind(first, 1) != c"x"
    ):
        return False
    clear(parsed)
    cdef uint64_t ticks = 0
    cdef Py_ssize_t i
    for i in range(last - first):
        ticks = ticks << 4 | (first[i] & 15) + 9 * (first[i] > c"9")
        parsed.conventions |= UPPER_CASE * (c"A" <= first[i] <= c"F")
    parsed.ticks = <int64_t>ticks
    parsed.width = last - first if first[0] == c"0" and last - first > 1 else 0
    put_affix(parsed, start, first)
    put(parsed, UPPER_HEX if (conventions | parsed.conventions) & UPPER_CASE else HEX)
    put_affix(parsed, last, end)
    return parsed.ticks >= 0
