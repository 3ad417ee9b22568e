"""Prints numbers and times."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ...runtime.portable_math cimport from_bits, to_bits
from .values cimport magnitude_of

cdef enum:
    DAYS_PER_ERA = 146097  # 400 years, after which the calendar and the weekdays repeat
    DAYS_TO_1970 = 719468  # from 1 March of the year 0

cdef uint64_t[MOST_DECIMALS + 2] POWERS = [10**exponent for exponent in range(MOST_DECIMALS + 2)]


cdef struct Clock:
    uint32_t year, month, day, weekday, hour, minute, second


cdef uint64_t power_of_ten(uint32_t exponent) noexcept nogil:
    return POWERS[exponent]


cdef uint32_t count_digits(uint64_t number) noexcept nogil:
    cdef uint32_t n_digits = 0
    while n_digits < 20 and number >= POWERS[n_digits]:
        n_digits += 1
    return n_digits


cdef double unit_of(const Format* format) noexcept nogil:
    cdef int power = format.exponent - <int>format.decimals
    cdef double unit = <double>format.step
    while power < -MOST_DECIMALS:
        unit, power = unit / <double>POWERS[MOST_DECIMALS], power + MOST_DECIMALS
    return unit * <double>POWERS[power] if power > 0 else unit / <double>POWERS[-power]


cdef const char* month_names() noexcept nogil:
    return "JanFebMarAprMayJunJulAugSepOctNovDec"


cdef const char* weekday_names() noexcept nogil:
    return "SunMonTueWedThuFriSat"


cdef Clock clock_at(uint64_t seconds) noexcept nogil:
    """`seconds` count from 1 March of the year 0, so that a leap day ends its year."""
    cdef uint64_t days = seconds // 86400
    cdef uint32_t time = seconds % 86400, of_era = days % DAYS_PER_ERA
    cdef uint32_t year = (of_era - of_era // 1460 + of_era // 36524 - of_era // 146096) // 365
    cdef uint32_t of_year = of_era - (365 * year + year // 4 - year // 100)
    cdef uint32_t month = (5 * of_year + 2) // 153
    return Clock(
        (days // DAYS_PER_ERA * 400 + year + (month >= 10)) % 10000, (month + 2) % 12 + 1,
        of_year - (153 * month + 2) // 5 + 1, (of_era + 3) % 7,
        time // 3600, time // 60 % 60, time % 60,
    )


cdef uint8_t* put_decimal(uint8_t* out, uint64_t number, uint32_t width) noexcept nogil:
    cdef uint32_t n_digits = max(count_digits(number), width, 1U), i
    for i in reversed(range(n_digits)):
        out[i] = c"0" + number % 10
        number //= 10
    return out + n_digits


cdef uint8_t* put_grouped(uint8_t* out, uint64_t number, uint8_t separator) noexcept nogil:
    if number < 1000:
        return put_decimal(out, number, 1)
    out = put_grouped(out, number // 1000, separator)
    out[0] = separator
    return put_decimal(out + 1, number % 1000, 3)


cdef uint8_t* put_hex(uint8_t* out, uint64_t number, uint32_t width, uint8_t ten) noexcept nogil:
    if number >= 16 or width > 1:
        out = put_hex(out, number >> 4, width - (width > 0), ten)
    number &= 15
    out[0] = number + (c"0" if number < 10 else ten - 10)
    return out + 1


cdef uint8_t* put_fraction(
    uint8_t* out, const Format* format, uint64_t fraction, uint8_t point
) noexcept nogil:
    cdef uint32_t decimals = format.decimals
    put_decimal(out + 1, fraction, decimals)
    while decimals > format.least_decimals and out[decimals] == c"0":
        decimals -= 1
    out[0] = point
    return out + decimals + (decimals > 0)


cdef inline uint8_t* put_text(uint8_t* out, const char* text, size_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size


cdef uint8_t* put_field(uint8_t* out, uint8_t directive, const Clock* clock) noexcept nogil:
    if directive == YEAR:
        return put_decimal(out, clock.year, 4)
    if directive == SHORT_YEAR:
        return put_decimal(out, clock.year % 100, 2)
    if directive == MONTH or directive == BARE_MONTH:
        return put_decimal(out, clock.month, 1 + (directive == MONTH))
    if directive == MONTH_NAME:
        return put_text(out, month_names() + 3 * (clock.month - 1), 3)
    if directive == DAY or directive == BARE_DAY or directive == SPACED_DAY:
        out = put_text(out, " ", directive == SPACED_DAY and clock.day < 10)
        return put_decimal(out, clock.day, 1 + (directive == DAY))
    if directive == WEEKDAY:
        return put_text(out, weekday_names() + 3 * clock.weekday, 3)
    if directive == HOUR or directive == BARE_HOUR:
        return put_decimal(out, clock.hour, 1 + (directive == HOUR))
    if directive == CLOCK_HOUR or directive == BARE_CLOCK_HOUR:
        return put_decimal(out, (clock.hour + 11) % 12 + 1, 1 + (directive == CLOCK_HOUR))
    if directive == MERIDIEM:
        return put_text(out, <char*>"AMPM" + 2 * (clock.hour >= 12), 2)
    if directive == MINUTE or directive == BARE_MINUTE:
        return put_decimal(out, clock.minute, 1 + (directive == MINUTE))
    if directive == SECOND or directive == BARE_SECOND:
        return put_decimal(out, clock.second, 1 + (directive == SECOND))
    return out


cdef Quotient simplest_quotient(uint64_t ticks, uint32_t decimals) noexcept nogil:
    """By the continued fraction that both ends share. No part of it exceeds theirs."""
    if not 0 < ticks <= POWERS[MOST_DECIMALS]:
        return Quotient(0, 1)
    cdef Quotient low = Quotient(2 * ticks - 1, 2 * POWERS[decimals])
    cdef Quotient high = Quotient(2 * ticks + 1, low.over)
    cdef Quotient last = Quotient(1, 0), before = Quotient(0, 1)
    cdef uint64_t whole, rest
    cdef bint is_final = False
    while not is_final:
        whole, rest = low.times // low.over, low.times % low.over
        is_final = rest == 0 or high.times - whole * high.over >= high.over
        low, high = Quotient(high.over, high.times - whole * high.over), Quotient(low.over, rest)
        whole += is_final and rest != 0
        before, last = last, Quotient(
            whole * last.times + before.times, whole * last.over + before.over
        )
    return last


cdef double float_at(const Format* format, int64_t number, int64_t ticks) noexcept nogil:
    if format.kind == SINGLE:
        return single_at(number)
    cdef double numeral = <double>ticks / <double>POWERS[format.decimals]
    if format.kind == SHORT_SINGLE:
        return single_at(rank_of_single(numeral))
    if format.kind == NEAR_DOUBLE:
        return from_bits(to_bits(numeral) + format.ulps * (ticks != 0))
    cdef Quotient quotient = simplest_quotient(magnitude_of(ticks), format.decimals)
    return <double>quotient.times / <double>quotient.over * (-1 if ticks < 0 else 1)


cdef inline double top_half(double x) noexcept nogil:
    cdef double scaled = x * 134217729.0
    return scaled - (scaled - x)


cdef int64_t short_double_ticks(const Format* format, int64_t ticks) noexcept nogil:
    """Add the decimals that rounding brings. Dekker's product finds its error exactly."""
    cdef uint64_t scale = POWERS[format.most_decimals - format.decimals], ulps = 0
    cdef int power = <int>format.decimals - format.exponent
    cdef double over, amount, high, low, error
    if 0 < power <= MOST_DECIMALS:
        over = <double>POWERS[power]
        amount = ticks / over
        high, low = top_half(over), over - top_half(over)
        error = (top_half(amount) * high - ticks) + top_half(amount) * low
        error += (amount - top_half(amount)) * high
        error += (amount - top_half(amount)) * low
        ulps = nearest_integer(error * <double>scale)
    return <int64_t>(<uint64_t>ticks * scale + ulps)


cdef int64_t float_ticks(double amount, const Format* format, uint32_t* decimals) noexcept nogil:
    """Round to the format's digits, or to the fewest that tell it from the doubles beside it, as
    Steele and White do. It is right below 2^53 if no bit is worth less than 2^-60."""
    cdef uint32_t n_digits = format.width
    cdef int n_bits = 1075 - <int>(to_bits(amount) >> 52 & 0x7FF)
    cdef uint64_t rest = to_bits(amount) & (1ULL << 52) - 1 | 1ULL << 52
    cdef double slack = 0 if n_digits else 0.5  # half a gap between doubles
    while n_bits > 60 and rest % 2 == 0:
        n_bits, rest, slack = n_bits - 1, rest // 2, slack / 2
    decimals[0] = 0
    if not 0 <= n_bits <= 60:
        return 0
    cdef uint64_t one = 1ULL << n_bits, ticks = rest >> n_bits
    cdef uint64_t most = POWERS[n_digits - 1 if 0 < n_digits <= MOST_DECIMALS else MOST_DECIMALS]
    rest &= one - 1
    while min(rest, one - rest) > slack and ticks < most and decimals[0] < format.most_decimals:
        ticks, rest = 10 * ticks + (10 * rest >> n_bits), 10 * rest & (one - 1)
        slack *= 10
        decimals[0] += 1
    ticks += 2 * rest + (ticks & 1) > one
    return <int64_t>(-ticks if amount < 0 else ticks)


cdef uint8_t* print_number(
    const Format* format, const uint8_t* pattern, uint32_t size, int64_t number, uint8_t* out
) noexcept nogil:
    cdef int64_t ticks = <int64_t>(<uint64_t>number * format.step + format.offset)
    cdef Format exact
    if format.kind >= SHORT_DOUBLE:
        exact = format[0]
        if format.kind == SHORT_DOUBLE:
            ticks, exact.decimals = short_double_ticks(format, ticks), format.most_decimals
        else:
            ticks = float_ticks(float_at(format, number, ticks), format, &exact.decimals)
        exact.width, format = 0, &exact
        while exact.decimals < exact.least_decimals:
            ticks, exact.decimals = <int64_t>(10 * <uint64_t>ticks), exact.decimals + 1
    cdef uint64_t whole = magnitude_of(ticks), fraction = 0, scale = POWERS[format.decimals]
    cdef Clock clock = Clock(0, 1, 1, 0, 0, 0, 0)
    cdef const uint8_t* end = pattern + size
    cdef uint8_t byte
    if format.decimals:
        whole, fraction = whole // scale, whole % scale
    if format.kind == TIME:
        if ticks < 0:
            whole, fraction = -whole - (fraction > 0), (scale - fraction) % scale
        clock = clock_at(whole + DAYS_TO_1970 * 86400ULL)
    while pattern < end:
        byte = pattern[0]
        pattern += 1
        if byte >= FIRST_LITERAL:
            out[0] = byte
            out += 1
        elif byte == SIGN:
            out[0] = c"-"
            out += ticks < 0
        elif byte == DECIMAL:
            out = put_decimal(out, whole, format.width)
        elif byte == FRACTION and pattern < end:
            out = put_fraction(out, format, fraction, pattern[0])
            pattern += 1
        elif byte == BARE_FRACTION:
            out = put_decimal(out, fraction, 1)
        elif byte == GROUPED and pattern < end:
            out = put_grouped(out, whole, pattern[0])
            pattern += 1
        elif byte == SEXAGESIMAL:
            out = put_decimal(out, whole + whole // 60 * 40 + whole // 3600 * 4000, format.width)
        elif byte == HEX or byte == UPPER_HEX:
            out = put_hex(out, whole, format.width, c"a" if byte == HEX else c"A")
        else:
            out = put_field(out, byte, &clock)
    return out
