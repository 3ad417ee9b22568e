"""Turns the items of each pool into numbers, where a few formats print most of them.

Every number is printed and compared with its string, so a wrong guess here only costs size.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from ...codecs.fields.formats cimport (
    LONGEST_PIECE,
    MOST_DECIMALS,
    NUMERAL,
    SINGLE,
    TIME,
    Format,
    power_of_ten,
    print_number,
)
from ...codecs.fields.plan cimport Item
from ...codecs.fields.values cimport WORD, Value, bit_length, magnitude_of
from ...mixing.bit_coder cimport tick
from ...mixing.hashing cimport combine
from ...runtime.portable_math cimport log2
from ...runtime.string_table cimport StringTable
from .catalogue cimport Draft, form_of, intern_draft, start_draft
from .noise cimport find_noise
from .numerals cimport read_decimal, read_hex
from .readings cimport (
    BASE_SIXTY,
    COMMA_GROUPS,
    DAY_FIRST,
    DECIMAL_COMMA,
    LONGEST_READ,
    N_DATE_ORDERS,
    POINT_GROUPS,
    Reading,
)
from .sheet cimport Sheet
from .singles cimport Singles, count_single, draft_single
from .times cimport read_time

cdef enum:
    N_TASTED = 200     # items of a pool that decide its style
    MOST_LAYOUTS = 250  # in a pool
    LEAST_FOR_ZEROS = 60
    MOST_ZEROS = 6
    LEAST_FOR_STEP = 8  # items, to trust their common divisor
    LARGEST_SLIP = 99   # of a float from a short decimal, in its last digits

ctypedef bint (*Reader)(const uint8_t*, const uint8_t*, uint32_t, Reading*) noexcept nogil


cdef struct Style:
    # How most items of a pool are written.
    Reader reader
    uint32_t habits, width, decimals, least_decimals
    uint32_t n_read, n_tasted, n_affixed
    Singles singles
    uint32_t zeros      # at the end of so many numbers that those get a coarser format
    uint32_t roughness  # the bits in the differences between the items
    uint32_t by_decimals[MOST_DECIMALS + 1]


cdef struct Layout:
    # The items of a pool that share a draft.
    uint32_t n_items, form
    bint is_affixed
    int64_t first
    uint64_t divisor  # of their differences
    int64_t offset


cdef uint64_t common_divisor(uint64_t a, uint64_t b) noexcept nogil:
    while b:
        a, b = b, a % b
    return a


cdef uint32_t true_decimals(const Reading* reading) noexcept nogil:
    """2 for 0.29999999999999993 and for 0.30000000000000004, if asked for no fewer."""
    cdef uint64_t ticks = magnitude_of(reading.ticks) + LARGEST_SLIP
    cdef uint32_t dropped = 0
    if ticks < 100000000000000ULL or reading.decimals < 7:
        return reading.decimals
    while dropped < reading.decimals and ticks % power_of_ten(dropped + 1) <= 2 * LARGEST_SLIP:
        dropped += 1
    return reading.decimals - dropped if dropped >= 7 else reading.decimals


cdef Value in_steps(const Layout* layout, int64_t number) noexcept nogil:
    """A difference past 63 bits wraps, so the divisor may not divide them all."""
    cdef int64_t rest = <int64_t>(<uint64_t>number - layout.offset), divisor = layout.divisor
    if layout.form == WORD or rest % divisor:
        return Value(-1, WORD)
    return Value(rest // divisor, layout.form)


@cython.final
cdef class NumberFinder:
    cdef Sheet sheet
    cdef StringTable catalogue
    cdef uint32_t first, end  # the items of the pool at hand
    cdef StringTable drafts
    cdef Layout layouts[MOST_LAYOUTS]

    def __cinit__(self, Sheet sheet):
        self.sheet, self.catalogue = sheet, StringTable()
        sheet.plan.formats.reset(1, sizeof(Format))
        sheet.plan.n_formats = 1

    cdef inline bint read(self, uint32_t item, const Style* style, Reading* reading) noexcept nogil:
        cdef const uint8_t* start = self.sheet.spelling(item)
        cdef uint32_t size = self.sheet.size_of(item)
        return size <= LONGEST_READ and style.reader(start, start + size, style.habits, reading)

    cdef Style taste(self, Reader reader, uint32_t habits) noexcept nogil:
        cdef uint32_t stride = (self.end - self.first) // N_TASTED + 1, item = self.first
        cdef uint32_t n_clocks = 0, n_late = 0, n_grouped = 0, n_short = 0, decimals
        cdef int64_t before = 0
        cdef Style style
        cdef Reading reading
        memset(&style, 0, sizeof(style))
        style.reader, style.habits, style.least_decimals = reader, habits, MOST_DECIMALS
        while item < self.end and not (style.n_tasted == 12 and style.n_read == 0):
            style.n_tasted += 1
            if self.read(item, &style, &reading):
                style.n_read += 1
                style.n_affixed += reading.n_affixed
                habits |= reading.habits
                style.roughness += bit_length(magnitude_of(reading.ticks - before))
                style.width = max(style.width, reading.width)
                style.by_decimals[true_decimals(&reading)] += 1
                before = reading.ticks
                count_single(&style.singles, &reading)
                n_grouped += reading.decimals == 3 and 1000 <= magnitude_of(before) < 1000000
                n_short += reading.decimals == 0 and magnitude_of(before) < 1000
                n_clocks += 0 <= before < 240000 and before % 100 < 60 and before % 10000 < 6000
                n_late += before > 100 and 40 <= before % 100 < 60 and reading.decimals == 0
            item += stride
        for decimals in reversed(range(MOST_DECIMALS + 1)):
            if 20 * style.by_decimals[decimals] > style.n_read or style.by_decimals[decimals] > 3:
                style.least_decimals = decimals
            if 3 * style.by_decimals[decimals] > style.by_decimals[style.decimals] * (
                1 if style.decimals < decimals else 9
            ):
                style.decimals = decimals
        if reader == read_decimal and n_clocks == style.n_read >= 32 and 6 * n_late > n_clocks:
            habits |= BASE_SIXTY
        if n_grouped > 8 and n_short and n_grouped + n_short == style.n_read:
            habits |= COMMA_GROUPS if habits & DECIMAL_COMMA else POINT_GROUPS
        style.habits = habits & ~DECIMAL_COMMA if habits & COMMA_GROUPS else habits
        return style

    cdef Style choose_style(self) noexcept nogil:
        cdef Style best = self.taste(read_time, 0), style
        cdef uint32_t order
        for order in range(1, N_DATE_ORDERS):
            style = self.taste(read_time, order * DAY_FIRST)
            # In the wrong order a date is not read, or is taken for an affix of its time of day.
            if style.n_read > best.n_read or style.n_read == best.n_read and (
                style.n_affixed < best.n_affixed
                or style.n_affixed == best.n_affixed and style.roughness < best.roughness
            ):
                best = style
        if 2 * best.n_read > best.n_tasted:
            return best
        best = self.taste(read_decimal, 0)
        if best.habits:
            best = self.taste(read_decimal, best.habits)
        if self.looks_hex():
            return self.taste(read_hex, 0)
        if best.decimals == 0 and best.n_read > LEAST_FOR_ZEROS:
            best.zeros = self.count_zeros(&best)
        return best

    cdef uint32_t count_zeros(self, const Style* style) noexcept nogil:
        """Prices and estimates are often round, but seldom all of them."""
        cdef uint32_t stride = (self.end - self.first) // N_TASTED + 1, item = self.first
        cdef uint32_t best = 0, zeros, uses
        cdef double[MOST_ZEROS + 1] counts
        cdef double most = 0.4, share, gain
        cdef Reading reading
        memset(counts, 0, sizeof(counts))
        while item < self.end:
            if self.read(item, style, &reading) and reading.ticks and not reading.decimals:
                uses, zeros = min(self.sheet.tally(item).uses, 8U), 0
                while zeros <= MOST_ZEROS and reading.ticks % <int64_t>power_of_ten(zeros) == 0:
                    counts[zeros] += uses
                    zeros += 1
            item += 1 + combine(0, item) % (2 * stride - 1)  # row numbers would fool even steps
        for zeros in range(1, MOST_ZEROS + 1):
            share = (counts[zeros] + 0.01) / (counts[0] + 8)
            gain = share * log2(share * power_of_ten(zeros)) + (1 - share) * log2(1 - share)
            if gain > most:
                best, most = zeros, gain
        return best

    cdef bint looks_hex(self) noexcept nogil:
        """Whether nearly all items read as hexadecimal, and many not as the same in decimal."""
        cdef uint32_t n_items = min(self.end - self.first, 64U), n_read = 0, n_lettered = 0, i
        cdef Style hexadecimal, decimal
        cdef Reading as_hex, as_decimal
        hexadecimal.reader, decimal.reader = read_hex, read_decimal
        hexadecimal.habits = decimal.habits = 0
        for i in range(self.end - n_items, self.end):
            if self.read(i, &hexadecimal, &as_hex):
                n_read += 1
                n_lettered += (self.read(i, &decimal, &as_decimal)
                               and as_decimal.n_affixed > as_hex.n_affixed)
        return 5 * n_read >= 4 * n_items and 4 * n_lettered > n_items

    cdef bint prints(self, uint32_t item, const Draft* draft, int64_t number) noexcept nogil:
        cdef uint8_t[(LONGEST_READ + 8) * LONGEST_PIECE] text
        cdef size_t size = print_number(
            &draft.format, draft.pattern, draft.size, number, text
        ) - <uint8_t*>text
        return size == self.sheet.size_of(item) and not memcmp(
            text, self.sheet.spelling(item), size
        )

    cdef bint fit(
        self, uint32_t item, const Style* style, const Reading* reading, Draft* draft,
        int64_t* number,
    ) noexcept nogil:
        """Draft the pool's usual format if it prints the item, and else one of the item's own."""
        cdef uint32_t decimals = true_decimals(reading), missing = style.decimals - reading.decimals
        cdef int64_t step, half
        cdef int attempt
        for attempt in range(2 * (4 * style.singles.count > style.n_read)):
            number[0] = draft_single(&style.singles, reading, attempt == 0, draft)
            draft.format.least_decimals = not style.by_decimals[0]
            if self.prints(item, draft, number[0]):
                return True
        start_draft(draft, TIME if style.reader == read_time else NUMERAL, reading.pattern,
                    reading.size)
        draft.format.width = style.width
        if reading.decimals <= style.decimals and (
            style.decimals <= 3 or missing <= 1 or 4 * style.by_decimals[reading.decimals]
            * power_of_ten(min(missing, 9U)) <= 10ULL * style.n_read
        ) and magnitude_of(reading.ticks) < power_of_ten(MOST_DECIMALS + 1 - missing) // 2:
            draft.format.decimals = style.decimals
            draft.format.least_decimals = min(style.least_decimals, style.decimals)
            number[0] = reading.ticks * power_of_ten(missing)
            step = power_of_ten(style.zeros)
            if style.zeros and number[0] % step == 0:
                draft.format.step, number[0] = step, number[0] // step
            if self.prints(item, draft, number[0]):
                return True
        draft.format.decimals = draft.format.least_decimals = reading.decimals
        draft.format.step, number[0] = 1, reading.ticks
        if decimals < reading.decimals:
            decimals = max(decimals, min(style.decimals, reading.decimals - 4))
            step = power_of_ten(reading.decimals - decimals)
            half = -step // 2 if reading.ticks < 0 else step // 2
            number[0] = (reading.ticks + half) // step
            draft.format.step, draft.format.offset = step, reading.ticks - number[0] * step
        if self.prints(item, draft, number[0]):
            return True
        draft.format.width = reading.width
        return self.prints(item, draft, number[0])

    cdef int draft_items(self, const Style* style) except -1 nogil:
        """Leave each item's number in its value, and its layout, plus 1, in its index."""
        cdef uint32_t item, number, n_known
        cdef Reading reading
        cdef Draft draft
        cdef int64_t ticks = 0
        cdef Layout* layout
        for item in range(self.first, self.end):
            tick(self.sheet.coder)
            if not (self.read(item, style, &reading)
                    and self.fit(item, style, &reading, &draft, &ticks)):
                continue
            n_known = self.drafts.size
            number = intern_draft(self.drafts, &draft)
            if number >= MOST_LAYOUTS:
                if number > 2 * MOST_LAYOUTS + (item - self.first) // 4:
                    break
                continue
            layout = self.layouts + number
            if number == n_known:
                layout[0] = Layout(0, WORD, reading.n_affixed > 0, ticks, 0, 0)
            layout.n_items += 1
            if layout.divisor != 1:
                layout.divisor = common_divisor(magnitude_of(ticks - layout.first), layout.divisor)
            self.sheet.contents.item(item).value.number = ticks
            self.sheet.contents.item(item).index = number + 1
        return 0

    cdef inline bint is_worthwhile(self, const Layout* layout, const Style* style) noexcept nogil:
        cdef uint32_t n_items = self.end - self.first
        if layout.is_affixed and style.reader != read_time:
            return layout.n_items >= max(3, n_items // 32)
        return layout.n_items >= 2 or n_items < 16

    cdef int adopt(self, uint32_t number) except -1 nogil:
        cdef Layout* layout = self.layouts + number
        cdef Draft draft
        memcpy(&draft, self.drafts.spelling(number), self.drafts.size_of(number))
        if (draft.format.offset or draft.format.kind == SINGLE or layout.divisor >> 40
                or layout.n_items < LEAST_FOR_STEP):
            layout.divisor = 1
        layout.divisor = max(layout.divisor, 1ULL)
        if draft.format.offset == 0:
            # An amount is a double, so it could not tell large numbers apart.
            layout.offset = (
                layout.first if magnitude_of(layout.first) >> 51 and draft.format.kind == TIME
                else layout.first % <int64_t>layout.divisor
            )
            draft.format.offset = layout.offset * draft.format.step
            draft.format.step *= layout.divisor
        layout.form = form_of(self.sheet.plan, self.catalogue, &draft)
        return 0

    cdef int convert(self) except -1 nogil:
        cdef Style style = self.choose_style()
        cdef uint32_t n_numbers = 0, n_commonest = 0, n_layouts, i
        cdef Item* item
        if 3 * style.n_read < style.n_tasted:
            return 0
        with gil:
            self.drafts = StringTable()
        self.draft_items(&style)
        n_layouts = min(self.drafts.size, <uint32_t>MOST_LAYOUTS)
        for i in range(n_layouts):
            if self.is_worthwhile(self.layouts + i, &style):
                n_numbers += self.layouts[i].n_items
                n_commonest = (
                    max(n_commonest, self.layouts[i].n_items)
                    + self.layouts[i].n_items * (not self.layouts[i].is_affixed)
                )
        # Codes with many different affixes are better spelled.
        if 2 * n_numbers < self.end - self.first or 4 * n_commonest < self.end - self.first:
            n_layouts = 0
        for i in range(n_layouts):
            if self.is_worthwhile(self.layouts + i, &style):
                self.adopt(i)
        for i in range(self.first, self.end):
            item = self.sheet.contents.item(i)
            if item.index:
                item.value = in_steps(self.layouts + item.index - 1, item.value.number)
            item.index = 0
        return 0


def find_numbers(Sheet sheet not None):
    """Return how many items became numbers or noise."""
    cdef NumberFinder finder = NumberFinder(sheet)
    cdef uint32_t n_found = 0, pool, item
    with nogil:
        for pool in range(1, sheet.plan.n_pools):
            finder.first, finder.end = sheet.first_item(pool), sheet.first_item(pool + 1)
            if not find_noise(sheet, finder.catalogue, pool):
                finder.convert()
            for item in range(finder.first, finder.end):
                n_found += sheet.contents.item(item).value.form != WORD
    return n_found
