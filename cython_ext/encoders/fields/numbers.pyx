"""Turns the items of each pool into numbers, where a few formats print most of them.

Every number is printed and compared with its string, so a wrong guess here only costs size.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from ...codecs.fields.formats cimport (
    LONGEST_PIECE,
    MOST_DECIMALS,
    MOST_SLIP,
    NEAR_DOUBLE,
    NUMERAL,
    SHORT_DOUBLE,
    SINGLE,
    TIME,
    Format,
    power_of_ten,
    print_number,
)
from ...codecs.fields.plan cimport Item
from ...codecs.fields.values cimport WORD, Value, magnitude_of, minus
from ...mixing.bit_coder cimport tick
from ...runtime.string_table cimport StringTable
from .catalogue cimport Sketch, form_of, intern_sketch, start_sketch
from .noise cimport find_noise
from .quotients cimport sketch_quotient
from .readings cimport LONGEST_READ, Reading, round_to
from .sheet cimport Sheet
from .singles cimport TELLING_DIGITS, sketch_single
from .styles cimport Items, Style, choose_style, has_singles, read_item, true_decimals
from .times cimport read_time

cdef enum:
    MOST_LAYOUTS = 250  # in a pool
    DOUBLE_DIGITS = 17
    LEAST_FOR_STEP = 8  # items, to trust their common divisor


cdef struct Layout:
    # The items of a pool that share a sketch.
    uint32_t n_items, form
    bint is_affixed
    int64_t first
    uint64_t divisor  # of their differences
    int64_t offset


cdef uint64_t common_divisor(uint64_t a, uint64_t b) noexcept nogil:
    while b:
        a, b = b, a % b
    return a


cdef Value in_steps(const Layout* layout, int64_t number) noexcept nogil:
    """A difference past 63 bits wraps, so the divisor may not divide them all."""
    cdef int64_t rest = minus(number, layout.offset), divisor = layout.divisor
    if layout.form == WORD or rest % divisor:
        return Value(-1, WORD)
    return Value(rest // divisor, layout.form)


@cython.final
cdef class NumberFinder:
    cdef Sheet sheet
    cdef StringTable catalogue
    cdef uint32_t first, end  # the items of the pool at hand
    cdef StringTable sketches
    cdef Layout layouts[MOST_LAYOUTS]
    cdef bint uses_quotients

    def __cinit__(self, Sheet sheet, bint uses_quotients):
        self.sheet, self.catalogue, self.uses_quotients = sheet, StringTable(), uses_quotients
        sheet.plan.formats.reset(1, sizeof(Format))
        sheet.plan.n_formats = 1

    cdef bint prints(self, uint32_t item, const Sketch* sketch, int64_t number) noexcept nogil:
        cdef uint8_t[(LONGEST_READ + 8) * LONGEST_PIECE] text
        cdef size_t size = print_number(
            &sketch.format, sketch.pattern, sketch.size, number, text
        ) - <uint8_t*>text
        return size == self.sheet.size_of(item) and not memcmp(
            text, self.sheet.spelling(item), size
        )

    cdef bint fit_float(
        self, uint32_t item, const Style* style, const Reading* reading, Sketch* sketch,
        int64_t* number,
    ) noexcept nogil:
        """As a quotient, a short single or any single, if the pool has those."""
        cdef int n_attempts = 1 + (style.singles.most_digits >= TELLING_DIGITS)
        cdef int attempt
        if style.quotient_digits and sketch_quotient(
            reading, style.quotient_digits, sketch, number
        ) and self.prints(item, sketch, number[0]):
            return True
        for attempt in range(n_attempts * has_singles(style)):
            number[0] = sketch_single(&style.singles, reading, attempt == 0, sketch)
            sketch.format.least_decimals = (
                style.least_decimals if style.least_decimals == sketch.format.most_decimals
                else not style.by_decimals[0]
            )
            if self.prints(item, sketch, number[0]):
                return True
        return False

    cdef bint fit_double(
        self, uint32_t item, const Reading* reading, uint32_t decimals, Sketch* sketch,
        int64_t number,
    ) noexcept nogil:
        """Change the sketch of a numeral, if its last digits are a double's. Arithmetic, and
        pandas as it parses, leave a double or two of error."""
        cdef Format numeral = sketch.format
        cdef int64_t excess = magnitude_of(reading.ticks) - (
            magnitude_of(number) * power_of_ten(reading.decimals - decimals)
        )
        cdef int attempt
        if numeral.kind != NUMERAL:
            return False
        sketch.format.kind, sketch.format.decimals = NEAR_DOUBLE, decimals
        sketch.format.most_decimals, sketch.format.least_decimals = MOST_DECIMALS, 0
        for attempt in range(1, 2 * MOST_SLIP + 2 if reading.exponent == 0 else 0):
            sketch.format.slip = attempt // 2 * (-1 if excess < 0 else 1)
            sketch.format.width = DOUBLE_DIGITS * (attempt % 2)
            if self.prints(item, sketch, number):
                return True
        sketch.format = numeral
        sketch.format.kind, sketch.format.decimals = SHORT_DOUBLE, decimals
        sketch.format.most_decimals = reading.decimals
        if self.prints(item, sketch, number):
            return True
        sketch.format = numeral
        return False

    cdef bint fit(
        self, uint32_t item, const Style* style, const Reading* reading, Sketch* sketch,
        int64_t* number,
    ) noexcept nogil:
        """Sketch the pool's usual format if it prints the item, and else one of the item's own."""
        cdef uint32_t decimals = true_decimals(reading), missing = style.decimals - reading.decimals
        cdef int64_t step
        if self.fit_float(item, style, reading, sketch, number):
            return True
        start_sketch(sketch, TIME if style.reader == read_time else NUMERAL, reading.pattern,
                     reading.size)
        sketch.format.width, sketch.format.exponent = style.width, reading.exponent
        if reading.decimals <= style.decimals and (
            style.decimals <= 3 or missing <= 1 or 4 * style.by_decimals[reading.decimals]
            * power_of_ten(min(missing, 9U)) <= 10ULL * style.n_read
        ) and magnitude_of(reading.ticks) < power_of_ten(MOST_DECIMALS + 1 - missing) // 2:
            sketch.format.decimals = style.decimals
            sketch.format.least_decimals = min(style.least_decimals, style.decimals)
            number[0] = reading.ticks * power_of_ten(missing)
            step = power_of_ten(style.zeros)
            if style.zeros and number[0] % step == 0:
                sketch.format.step, number[0] = step, number[0] // step
            if self.prints(item, sketch, number[0]):
                return True
        sketch.format.decimals = sketch.format.least_decimals = reading.decimals
        sketch.format.step, number[0] = 1, reading.ticks
        if decimals < reading.decimals:
            decimals = max(<int>decimals, min(
                <int>style.decimals + reading.exponent, <int>reading.decimals - 4
            ))
            step = power_of_ten(reading.decimals - decimals)
            number[0] = round_to(reading, decimals)
            if self.fit_double(item, reading, decimals, sketch, number[0]):
                return True
            sketch.format.step = step
            sketch.format.offset = reading.ticks - <uint64_t>number[0] * step
        if self.prints(item, sketch, number[0]):
            return True
        sketch.format.width = reading.width
        return self.prints(item, sketch, number[0])

    cdef int sketch_items(self, const Style* style) except -1 nogil:
        """Leave each item's number in its value, and its layout, plus 1, in its index."""
        cdef uint32_t item, number, n_known
        cdef Reading reading
        cdef Sketch sketch
        cdef int64_t ticks = 0
        cdef Layout* layout
        for item in range(self.first, self.end):
            tick(self.sheet.coder)
            if not (read_item(self.sheet, item, style, &reading)
                    and self.fit(item, style, &reading, &sketch, &ticks)):
                continue
            n_known = self.sketches.size
            number = intern_sketch(self.sketches, &sketch)
            if number >= MOST_LAYOUTS:
                if number > 2 * MOST_LAYOUTS + (item - self.first) // 4:
                    break
                continue
            layout = self.layouts + number
            if number == n_known:
                layout[0] = Layout(0, WORD, reading.n_affixed > 0, ticks, 0, 0)
            layout.n_items += 1
            if layout.divisor != 1:
                layout.divisor = common_divisor(
                    magnitude_of(minus(ticks, layout.first)), layout.divisor
                )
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
        cdef Sketch sketch
        memcpy(&sketch, self.sketches.spelling(number), self.sketches.size_of(number))
        if (sketch.format.offset or sketch.format.kind == SINGLE or layout.divisor >> 40
                or layout.n_items < LEAST_FOR_STEP):
            layout.divisor = 1
        layout.divisor = max(layout.divisor, 1ULL)
        if sketch.format.offset == 0:
            # An amount is a double, so it could not tell large numbers apart.
            layout.offset = (
                layout.first if magnitude_of(layout.first) >> 51 and sketch.format.kind == TIME
                else layout.first % <int64_t>layout.divisor
            )
            sketch.format.offset = layout.offset * sketch.format.step
            sketch.format.step *= layout.divisor
        layout.form = form_of(self.sheet.plan, self.catalogue, &sketch)
        return 0

    cdef int convert(self) except -1 nogil:
        cdef Style style = choose_style(self.sheet, Items(self.first, self.end))
        cdef uint32_t n_numbers = 0, n_commonest = 0, n_layouts, i
        cdef Item* item
        if 3 * style.n_read < style.n_tasted:
            return 0
        if style.quotient_digits:
            self.sheet.n_quotients += self.end - self.first
        style.quotient_digits *= self.uses_quotients
        with gil:
            self.sketches = StringTable()
        self.sketch_items(&style)
        n_layouts = min(self.sketches.size, <uint32_t>MOST_LAYOUTS)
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


def find_numbers(Sheet sheet not None, bint uses_quotients):
    """Return how many items became numbers or noise. Quotients are counted even if not used."""
    cdef NumberFinder finder = NumberFinder(sheet, uses_quotients)
    cdef uint32_t n_found = 0, pool, item
    with nogil:
        for pool in range(1, sheet.plan.n_pools):
            finder.first, finder.end = sheet.first_item(pool), sheet.first_item(pool + 1)
            if not find_noise(sheet, finder.catalogue, pool):
                finder.convert()
            for item in range(finder.first, finder.end):
                n_found += sheet.contents.item(item).value.form != WORD
    return n_found
