"""Reads dates and times of day, as logs and spreadsheets write them."""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcmp

from ...codecs.fields.formats cimport (
    BARE_FRACTION,
    CLOCK_HOUR,
    DAY,
    FRACTION,
    HOUR,
    MERIDIEM,
    MINUTE,
    MONTH,
    MONTH_NAME,
    SECOND,
    SHORT_YEAR,
    SPACED_DAY,
    WEEKDAY,
    YEAR,
    month_names,
    power_of_ten,
    weekday_names,
)
from .letters cimport is_alphanumeric, is_digit
from .parsed_numbers cimport (
    BARE_DATES,
    BARE_HOURS,
    BARE_MINUTES,
    DAY_FIRST,
    SPACED_DAYS,
    YEAR_FIRST,
    ParsedNumber,
    clear,
    put,
    put_affix,
)

cdef enum:
    NO_YEAR = 1972  # a leap year, for dates that name none
    MOST_TRIES = 4


cdef struct Scan:
    const uint8_t* at
    const uint8_t* end
    ParsedNumber* parsed
    uint32_t conventions
    int year, month, day, seconds
    int64_t fraction


cdef inline uint8_t peek(const Scan* scan, int ahead) noexcept nogil:
    return scan.at[ahead] if scan.at + ahead < scan.end else 0


cdef inline int count_digits(const Scan* scan, int ahead) noexcept nogil:
    cdef int count = 0
    while count < 10 and is_digit(peek(scan, ahead + count)):
        count += 1
    return count


cdef inline int64_t take_digits(Scan* scan, int count) noexcept nogil:
    cdef int64_t number = 0
    for _ in range(count):
        number = 10 * number + (scan.at[0] - c"0")
        scan.at += 1
    return number


cdef inline bint take_mark(Scan* scan, uint8_t mark) noexcept nogil:
    if peek(scan, 0) != mark:
        return False
    put(scan.parsed, mark)
    scan.at += 1
    return True


cdef int take_field(Scan* scan, uint8_t padded, uint32_t bare_flag) noexcept nogil:
    """One or two digits, or else -1. The directive after `padded` is its bare twin."""
    cdef int count = count_digits(scan, 0)
    if not 1 <= count <= 2:
        return -1
    scan.parsed.conventions |= bare_flag * (count == 1)
    cdef bint is_bare = count == 1 or scan.conventions & bare_flag != 0 and scan.at[0] != c"0"
    put(scan.parsed, padded + is_bare)
    return take_digits(scan, count)


cdef int take_name(Scan* scan, const char* names, int n_names, uint8_t directive) noexcept nogil:
    """Its number from 1, or else 0."""
    cdef int i
    if c"A" <= peek(scan, 0) <= c"W" and peek(scan, 3) in b" ,-/":
        for i in range(n_names):
            if memcmp(scan.at, names + 3 * i, 3) == 0:
                put(scan.parsed, directive)
                scan.at += 3
                return i + 1
    return 0


cdef bint take_year(Scan* scan) noexcept nogil:
    cdef int count = count_digits(scan, 0)
    put(scan.parsed, YEAR if count == 4 else SHORT_YEAR)
    scan.year = take_digits(scan, min(count, 4))
    if count == 2:
        scan.year += 1900 if scan.year >= 70 else 2000
    return count in (2, 4) and scan.year > 0


cdef bint take_month(Scan* scan) noexcept nogil:
    scan.month = (
        take_name(scan, month_names(), 12, MONTH_NAME) or take_field(scan, MONTH, BARE_DATES)
    )
    return 1 <= scan.month <= 12


cdef bint take_day(Scan* scan) noexcept nogil:
    scan.day = take_field(scan, DAY, BARE_DATES)
    return 1 <= scan.day <= 31


cdef bint take_named_date(Scan* scan) noexcept nogil:
    """After the name of a month: `Dec  4`, or `Dec 4, 2005`."""
    if not take_mark(scan, c" "):
        return False
    cdef bint spaced = peek(scan, 0) == c" "
    scan.at += spaced
    if not take_day(scan):
        return False
    if spaced or scan.conventions & SPACED_DAYS and scan.day >= 10:
        scan.parsed.pattern[scan.parsed.size - 1] = SPACED_DAY
        scan.parsed.conventions |= SPACED_DAYS
    cdef int comma = peek(scan, 0) == c","
    if peek(scan, comma) == c" " and count_digits(scan, comma + 1) == 4:
        take_mark(scan, c",")
        return take_mark(scan, c" ") and take_year(scan)
    return True


cdef bint take_date(Scan* scan) noexcept nogil:
    if take_name(scan, weekday_names(), 7, WEEKDAY):
        take_mark(scan, c",")
        take_mark(scan, c" ")
    scan.month = take_name(scan, month_names(), 12, MONTH_NAME)
    if scan.month:
        return take_named_date(scan)
    cdef int count = count_digits(scan, 0)
    cdef uint8_t mark = peek(scan, count)
    cdef bint has_name = not is_digit(peek(scan, count + 1))
    if not (mark in b"-/" or mark == c" " and has_name or mark == c"." and count > 1):
        return False
    if count == 4 or scan.conventions & YEAR_FIRST and not has_name:
        return (take_year(scan) and take_mark(scan, mark) and take_month(scan)
                and take_mark(scan, mark) and take_day(scan))
    if has_name or scan.conventions & DAY_FIRST:
        return (take_day(scan) and take_mark(scan, mark) and take_month(scan)
                and take_mark(scan, mark) and take_year(scan))
    return (take_month(scan) and take_mark(scan, mark) and take_day(scan)
            and take_mark(scan, mark) and take_year(scan))


cdef void take_fraction(Scan* scan) noexcept nogil:
    cdef uint8_t point = peek(scan, 0)
    cdef int count = count_digits(scan, 1) if point in b".,:" else 0
    if not 1 <= count <= (3 if point == c":" else 9):
        point, count = c".", 0
    if point == c":":  # milliseconds, which may have no leading zeros
        put(scan.parsed, point)
    if point == c":" and (count == 1 or scan.at[1] != c"0"):
        put(scan.parsed, BARE_FRACTION)
    else:
        scan.parsed.size -= point == c":"
        put(scan.parsed, FRACTION)
        put(scan.parsed, point)
    scan.at += count > 0
    scan.fraction = take_digits(scan, count)
    scan.parsed.decimals = 3 if point == c":" else count


cdef bint take_clock(Scan* scan, bint after_date) noexcept nogil:
    cdef uint32_t place = scan.parsed.size
    cdef int hour = take_field(scan, HOUR, BARE_HOURS), minute, second = 0
    cdef uint8_t mark = c"." if after_date and peek(scan, 0) == c"." else c":"
    if not (0 <= hour <= 23 and take_mark(scan, mark)):
        return False
    minute = take_field(scan, MINUTE, BARE_MINUTES)
    if is_digit(peek(scan, 1)) and take_mark(scan, mark):
        second = take_field(scan, SECOND, BARE_MINUTES)
        take_fraction(scan)
    elif scan.parsed.conventions & BARE_MINUTES or mark == c".":
        return False
    if peek(scan, 0) == c" " and peek(scan, 1) in b"AP" and peek(scan, 2) == c"M" and 0 < hour < 13:
        hour = hour % 12 + 12 * (scan.at[1] == c"P")
        scan.parsed.pattern[place] += CLOCK_HOUR - HOUR
        take_mark(scan, c" ")
        put(scan.parsed, MERIDIEM)
        scan.at += 2
    scan.seconds = 3600 * hour + 60 * minute + second
    return 0 <= minute <= 59 and 0 <= second <= 59


cdef int64_t days_since_1970(int year, int month, int day) noexcept nogil:
    year -= month <= 2
    return (365 * year + year // 4 - year // 100 + year // 400
            + (153 * ((month + 9) % 12) + 2) // 5 + day - 719469)


cdef inline void back_to(
    Scan* scan, const Scan* before, uint32_t size, uint32_t conventions
) noexcept nogil:
    scan[0] = before[0]
    scan.parsed.size, scan.parsed.conventions, scan.parsed.decimals = size, conventions, 0


cdef const uint8_t* scan_time(
    const uint8_t* at, const uint8_t* end, uint32_t conventions, ParsedNumber* parsed
) noexcept nogil:
    cdef Scan scan = Scan(at, end, parsed, conventions, 0, 0, 0, 0, 0), before = scan
    cdef uint32_t size = parsed.size, shown = 0
    if take_date(&scan):
        before, size, shown = scan, parsed.size, parsed.conventions
        if not (peek(&scan, 0) in b" T-_:" and take_mark(&scan, scan.at[0])
                and take_clock(&scan, True)):
            back_to(&scan, &before, size, shown)
        elif scan.year == 0 and count_digits(&scan, 1) == 4 and take_mark(&scan, c" "):
            take_year(&scan)
    else:
        back_to(&scan, &before, size, shown)
        if not take_clock(&scan, False):
            return NULL
    cdef int64_t seconds = scan.seconds, scale = power_of_ten(parsed.decimals)
    if scan.day:
        seconds += 86400 * days_since_1970(scan.year or NO_YEAR, scan.month, scan.day)
    parsed.ticks = seconds * scale + scan.fraction
    return scan.at


cdef bint read_time(
    const uint8_t* start, const uint8_t* end, uint32_t conventions, ParsedNumber* parsed
) noexcept nogil:
    cdef const uint8_t* at = start
    cdef const uint8_t* after
    for _ in range(MOST_TRIES):
        while at < end and not is_alphanumeric(at[0]):
            at += 1
        clear(parsed)
        put_affix(parsed, start, at)
        after = scan_time(at, end, conventions, parsed)
        if after:
            put_affix(parsed, after, end)
            return True
        while at < end and is_alphanumeric(at[0]):
            at += 1
        if at == end:
            break
    return False
