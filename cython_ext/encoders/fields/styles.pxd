# Samples the items of a pool, to tell how most of them are written.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ...codecs.fields.formats cimport MOST_DECIMALS, count_digits, power_of_ten
from ...codecs.fields.values cimport bit_length, magnitude_of, minus
from ...mixing.hashing cimport combine
from ...runtime.portable_math cimport log2
from .numerals cimport read_decimal, read_hex
from .parsed_numbers cimport (
    BASE_SIXTY,
    COMMA_GROUPS,
    DAY_FIRST,
    DECIMAL_COMMA,
    LONGEST_READ,
    N_DATE_ORDERS,
    POINT_GROUPS,
    ParsedNumber,
)
from .quotients cimport decimals_needed
from .sheet cimport Sheet
from .singles cimport Singles, count_single
from .times cimport read_time

cdef enum:
    N_SAMPLED = 200     # items of a pool that decide its style
    N_DIVIDED = 24     # and whether they are quotients
    LEAST_FOR_ZEROS = 60
    MOST_ZEROS = 6
    LARGEST_ERROR = 99  # of a double from a short decimal, in up to 17 digits

ctypedef bint (*NumberParser)(
    const uint8_t*, const uint8_t*, uint32_t, ParsedNumber*
) noexcept nogil


cdef struct ItemRange:
    uint32_t first, end


cdef struct NumberStyle:
    # How most items of a pool are written.
    NumberParser parser
    uint32_t conventions, width, decimals, least_decimals
    uint32_t n_read, n_sampled, n_affixed
    Singles singles
    uint32_t quotient_digits  # the most that they are printed with, or 0 if there are few
    uint32_t zeros      # at the end of so many numbers that those get a coarser format
    uint32_t roughness  # the bits in the differences between the items
    uint32_t by_decimals[MOST_DECIMALS + 1]


cdef inline bint has_singles(const NumberStyle* style) noexcept nogil:
    return 4 * style.singles.count > style.n_read


cdef inline uint32_t true_decimals(const ParsedNumber* parsed) noexcept nogil:
    """2 for 0.29999999999999993 and for 0.30000000000000004, if asked for no fewer."""
    cdef uint64_t ticks = magnitude_of(parsed.ticks)
    cdef uint64_t ulps = max(ticks >> 53, <uint64_t>LARGEST_ERROR)
    cdef uint32_t dropped = 0
    if ticks + ulps < 100000000000000ULL or parsed.decimals < 7:
        return parsed.decimals
    while dropped < parsed.decimals and (ticks + ulps) % power_of_ten(dropped + 1) <= 2 * ulps:
        dropped += 1
    return parsed.decimals - dropped if dropped >= 7 else parsed.decimals


cdef inline uint32_t usual_decimals(const ParsedNumber* parsed) noexcept nogil:
    """Those that it is likely to share with its pool. A short decimal's do not move with the point
    of scientific notation."""
    cdef int decimals = true_decimals(parsed)
    if decimals < <int>parsed.decimals:
        decimals = max(0, min(decimals - parsed.exponent, <int>MOST_DECIMALS))
    return decimals


cdef inline bint read_item(
    Sheet sheet, uint32_t item, const NumberStyle* style, ParsedNumber* parsed
) noexcept nogil:
    cdef const uint8_t* start = sheet.spelling(item)
    cdef uint32_t size = sheet.size_of(item)
    return size <= LONGEST_READ and style.parser(start, start + size, style.conventions, parsed)


cdef inline NumberStyle sample_style(
    Sheet sheet, ItemRange items, NumberParser parser, uint32_t conventions
) noexcept nogil:
    cdef uint32_t stride = (items.end - items.first) // N_SAMPLED + 1, item = items.first
    cdef uint32_t n_clocks = 0, n_late = 0, n_grouped = 0, n_short = 0, decimals
    cdef int64_t before = 0
    cdef NumberStyle style
    cdef ParsedNumber parsed
    memset(&style, 0, sizeof(style))
    style.parser, style.conventions, style.least_decimals = parser, conventions, MOST_DECIMALS
    while item < items.end and not (style.n_sampled == 12 and style.n_read == 0):
        style.n_sampled += 1
        if read_item(sheet, item, &style, &parsed):
            style.n_read += 1
            style.n_affixed += parsed.n_affixed
            conventions |= parsed.conventions
            style.roughness += bit_length(magnitude_of(minus(parsed.ticks, before)))
            style.width = max(style.width, parsed.width)
            style.by_decimals[usual_decimals(&parsed)] += 1
            before = parsed.ticks
            count_single(&style.singles, &parsed)
            n_grouped += parsed.decimals == 3 and 1000 <= magnitude_of(before) < 1000000
            n_short += parsed.decimals == 0 and magnitude_of(before) < 1000
            n_clocks += 0 <= before < 240000 and before % 100 < 60 and before % 10000 < 6000
            n_late += before > 100 and 40 <= before % 100 < 60 and parsed.decimals == 0
        item += stride
    for decimals in reversed(range(MOST_DECIMALS + 1)):
        if 20 * style.by_decimals[decimals] > style.n_read or style.by_decimals[decimals] > 3:
            style.least_decimals = decimals
        if 3 * style.by_decimals[decimals] > style.by_decimals[style.decimals] * (
            1 if style.decimals < decimals else 9
        ):
            style.decimals = decimals
    if parser == read_decimal and n_clocks == style.n_read >= 32 and 6 * n_late > n_clocks:
        conventions |= BASE_SIXTY
    if n_grouped > 8 and n_short and n_grouped + n_short == style.n_read:
        conventions |= COMMA_GROUPS if conventions & DECIMAL_COMMA else POINT_GROUPS
    style.conventions = conventions & ~DECIMAL_COMMA if conventions & COMMA_GROUPS else conventions
    return style


cdef inline NumberStyle choose_style(Sheet sheet, ItemRange items) noexcept nogil:
    cdef NumberStyle best = sample_style(sheet, items, read_time, 0), style
    cdef uint32_t order
    for order in range(1, N_DATE_ORDERS):
        style = sample_style(sheet, items, read_time, order * DAY_FIRST)
        # In the wrong order a date is not read, or is taken for an affix of its time of day.
        if style.n_read > best.n_read or style.n_read == best.n_read and (
            style.n_affixed < best.n_affixed
            or style.n_affixed == best.n_affixed and style.roughness < best.roughness
        ):
            best = style
    if 2 * best.n_read > best.n_sampled:
        return best
    best = sample_style(sheet, items, read_decimal, 0)
    if best.conventions:
        best = sample_style(sheet, items, read_decimal, best.conventions)
    if looks_hex(sheet, items):
        return sample_style(sheet, items, read_hex, 0)
    if best.decimals == 0 and best.n_read > LEAST_FOR_ZEROS:
        best.zeros = count_zeros(sheet, items, &best)
    if not has_singles(&best):
        best.quotient_digits = find_quotients(sheet, items, &best)
    return best


cdef inline uint32_t find_quotients(
    Sheet sheet, ItemRange items, const NumberStyle* style
) noexcept nogil:
    cdef uint32_t n_items = items.end - items.first, n_found = 0, most_digits = 0, i
    cdef ParsedNumber parsed
    for i in range(N_DIVIDED):
        if read_item(sheet, items.first + i * n_items // N_DIVIDED, style, &parsed):
            n_found += true_decimals(&parsed) == parsed.decimals and decimals_needed(&parsed) > 0
            most_digits = max(most_digits, count_digits(magnitude_of(parsed.ticks)))
    return most_digits if 5 * n_found > N_DIVIDED else 0


cdef inline uint32_t count_zeros(
    Sheet sheet, ItemRange items, const NumberStyle* style
) noexcept nogil:
    """Prices and estimates are often round, but seldom all of them."""
    cdef uint32_t stride = (items.end - items.first) // N_SAMPLED + 1, item = items.first
    cdef uint32_t best = 0, zeros, uses
    cdef double[MOST_ZEROS + 1] counts
    cdef double most = 0.4, share, gain
    cdef ParsedNumber parsed
    memset(counts, 0, sizeof(counts))
    while item < items.end:
        if read_item(sheet, item, style, &parsed) and parsed.ticks and not parsed.decimals:
            uses, zeros = min(sheet.counts_of(item).uses, 8U), 0
            while zeros <= MOST_ZEROS and parsed.ticks % <int64_t>power_of_ten(zeros) == 0:
                counts[zeros] += uses
                zeros += 1
        item += 1 + combine(0, item) % (2 * stride - 1)  # row numbers would fool even steps
    for zeros in range(1, MOST_ZEROS + 1):
        share = (counts[zeros] + 0.01) / (counts[0] + 8)
        gain = share * log2(share * power_of_ten(zeros)) + (1 - share) * log2(1 - share)
        if gain > most:
            best, most = zeros, gain
    return best


cdef inline bint looks_hex(Sheet sheet, ItemRange items) noexcept nogil:
    """Whether nearly all items read as hexadecimal, and many not as the same in decimal."""
    cdef uint32_t n_items = min(items.end - items.first, 64U), n_read = 0, n_lettered = 0, i
    cdef NumberStyle hexadecimal, decimal
    cdef ParsedNumber as_hex, as_decimal
    hexadecimal.parser, decimal.parser = read_hex, read_decimal
    hexadecimal.conventions = decimal.conventions = 0
    for i in range(items.end - n_items, items.end):
        if read_item(sheet, i, &hexadecimal, &as_hex):
            n_read += 1
            n_lettered += (read_item(sheet, i, &decimal, &as_decimal)
                           and as_decimal.n_affixed > as_hex.n_affixed)
    return 5 * n_read >= 4 * n_items and 4 * n_lettered > n_items
