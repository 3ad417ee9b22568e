"""Turns the items of each pool into numbers, where a few formats print most of them.

Every number is printed and compared with its string, so a wrong guess here only costs size.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from ...codecs.fields.formats cimport (
    LONGEST_PIECE,
    MOST_DECIMALS,
    MOST_ULPS,
    NEAR_DOUBLE,
    NUMERAL,
    SHORT_DOUBLE,
    SINGLE,
    TIME,
    Format,
    power_of_ten,
    print_number,
)
from ...codecs.fields.plan cimport PoolItem
from ...codecs.fields.values cimport WORD, Value, magnitude_of, minus
from ...mixing.bit_coder cimport tick
from ...runtime.string_table cimport StringTable
from .catalogue cimport Candidate, form_of, intern_candidate, start_candidate
from .noise cimport find_noise
from .parsed_numbers cimport LONGEST_READ, ParsedNumber, round_to
from .quotients cimport propose_quotient
from .sheet cimport Sheet
from .singles cimport TELLING_DIGITS, propose_single
from .styles cimport ItemRange, NumberStyle, choose_style, has_singles, read_item, true_decimals
from .times cimport read_time

cdef enum:
    MOST_GROUPS = 250  # in a pool
    DOUBLE_DIGITS = 17
    LEAST_FOR_STEP = 8  # items, to trust their common divisor


cdef struct FormatGroup:
    # The items of a pool that share a candidate format.
    uint32_t n_items, form
    bint is_affixed
    int64_t first
    uint64_t divisor  # of their differences
    int64_t offset


cdef uint64_t common_divisor(uint64_t a, uint64_t b) noexcept nogil:
    while b:
        a, b = b, a % b
    return a


cdef Value in_steps(const FormatGroup* group, int64_t number) noexcept nogil:
    """A difference past 63 bits wraps, so the divisor may not divide them all."""
    cdef int64_t rest = minus(number, group.offset), divisor = group.divisor
    if group.form == WORD or rest % divisor:
        return Value(-1, WORD)
    return Value(rest // divisor, group.form)


@cython.final
cdef class NumberFinder:
    cdef Sheet sheet
    cdef StringTable catalogue
    cdef uint32_t first, end  # the items of the pool at hand
    cdef StringTable candidates
    cdef FormatGroup groups[MOST_GROUPS]
    cdef bint uses_quotients

    def __cinit__(self, Sheet sheet, bint uses_quotients):
        self.sheet, self.catalogue, self.uses_quotients = sheet, StringTable(), uses_quotients
        sheet.plan.formats.reset(1, sizeof(Format))
        sheet.plan.n_formats = 1

    cdef bint prints(
        self, uint32_t item, const Candidate* candidate, int64_t number
    ) noexcept nogil:
        cdef uint8_t[(LONGEST_READ + 8) * LONGEST_PIECE] text
        cdef size_t size = print_number(
            &candidate.format, candidate.pattern, candidate.size, number, text
        ) - <uint8_t*>text
        return size == self.sheet.size_of(item) and not memcmp(
            text, self.sheet.spelling(item), size
        )

    cdef bint fit_float(
        self, uint32_t item, const NumberStyle* style, const ParsedNumber* parsed,
        Candidate* candidate, int64_t* number,
    ) noexcept nogil:
        """As a quotient, a short single or any single, if the pool has those."""
        cdef int n_attempts = 1 + (style.singles.most_digits >= TELLING_DIGITS)
        cdef int attempt
        if style.quotient_digits and propose_quotient(
            parsed, style.quotient_digits, candidate, number
        ) and self.prints(item, candidate, number[0]):
            return True
        for attempt in range(n_attempts * has_singles(style)):
            number[0] = propose_single(&style.singles, parsed, attempt == 0, candidate)
            candidate.format.least_decimals = (
                style.least_decimals if style.least_decimals == candidate.format.most_decimals
                else not style.by_decimals[0]
            )
            if self.prints(item, candidate, number[0]):
                return True
        return False

    cdef bint fit_double(
        self, uint32_t item, const ParsedNumber* parsed, uint32_t decimals, Candidate* candidate,
        int64_t number,
    ) noexcept nogil:
        """Change the candidate for a numeral, if its last digits are a double's. Arithmetic, and
        pandas as it parses, leave a double or two of error."""
        cdef Format numeral = candidate.format
        cdef int64_t excess = magnitude_of(parsed.ticks) - (
            magnitude_of(number) * power_of_ten(parsed.decimals - decimals)
        )
        cdef int attempt
        if numeral.kind != NUMERAL:
            return False
        candidate.format.kind, candidate.format.decimals = NEAR_DOUBLE, decimals
        candidate.format.most_decimals, candidate.format.least_decimals = MOST_DECIMALS, 0
        for attempt in range(1, 2 * MOST_ULPS + 2 if parsed.exponent == 0 else 0):
            candidate.format.ulps = attempt // 2 * (-1 if excess < 0 else 1)
            candidate.format.width = DOUBLE_DIGITS * (attempt % 2)
            if self.prints(item, candidate, number):
                return True
        candidate.format = numeral
        candidate.format.kind, candidate.format.decimals = SHORT_DOUBLE, decimals
        candidate.format.most_decimals = parsed.decimals
        if self.prints(item, candidate, number):
            return True
        candidate.format = numeral
        return False

    cdef bint fit(
        self, uint32_t item, const NumberStyle* style, const ParsedNumber* parsed,
        Candidate* candidate, int64_t* number,
    ) noexcept nogil:
        """Propose the pool's usual format if it prints the item, and else one of the item's own."""
        cdef uint32_t decimals = true_decimals(parsed), missing = style.decimals - parsed.decimals
        cdef int64_t step
        if self.fit_float(item, style, parsed, candidate, number):
            return True
        start_candidate(candidate, TIME if style.parser == read_time else NUMERAL, parsed.pattern,
                        parsed.size)
        candidate.format.width, candidate.format.exponent = style.width, parsed.exponent
        if parsed.decimals <= style.decimals and (
            style.decimals <= 3 or missing <= 1 or 4 * style.by_decimals[parsed.decimals]
            * power_of_ten(min(missing, 9U)) <= 10ULL * style.n_read
        ) and magnitude_of(parsed.ticks) < power_of_ten(MOST_DECIMALS + 1 - missing) // 2:
            candidate.format.decimals = style.decimals
            candidate.format.least_decimals = min(style.least_decimals, style.decimals)
            number[0] = parsed.ticks * power_of_ten(missing)
            step = power_of_ten(style.zeros)
            if style.zeros and number[0] % step == 0:
                candidate.format.step, number[0] = step, number[0] // step
            if self.prints(item, candidate, number[0]):
                return True
        candidate.format.decimals = candidate.format.least_decimals = parsed.decimals
        candidate.format.step, number[0] = 1, parsed.ticks
        if decimals < parsed.decimals:
            decimals = max(<int>decimals, min(
                <int>style.decimals + parsed.exponent, <int>parsed.decimals - 4
            ))
            step = power_of_ten(parsed.decimals - decimals)
            number[0] = round_to(parsed, decimals)
            if self.fit_double(item, parsed, decimals, candidate, number[0]):
                return True
            candidate.format.step = step
            candidate.format.offset = parsed.ticks - <uint64_t>number[0] * step
        if self.prints(item, candidate, number[0]):
            return True
        candidate.format.width = parsed.width
        return self.prints(item, candidate, number[0])

    cdef int propose_formats(self, const NumberStyle* style) except -1 nogil:
        """Leave each item's number in its value, and its layout, plus 1, in its index."""
        cdef uint32_t item, number, n_known
        cdef ParsedNumber parsed
        cdef Candidate candidate
        cdef int64_t ticks = 0
        cdef FormatGroup* group
        for item in range(self.first, self.end):
            tick(self.sheet.coder)
            if not (read_item(self.sheet, item, style, &parsed)
                    and self.fit(item, style, &parsed, &candidate, &ticks)):
                continue
            n_known = self.candidates.size
            number = intern_candidate(self.candidates, &candidate)
            if number >= MOST_GROUPS:
                if number > 2 * MOST_GROUPS + (item - self.first) // 4:
                    break
                continue
            group = self.groups + number
            if number == n_known:
                group[0] = FormatGroup(0, WORD, parsed.n_affixed > 0, ticks, 0, 0)
            group.n_items += 1
            if group.divisor != 1:
                group.divisor = common_divisor(
                    magnitude_of(minus(ticks, group.first)), group.divisor
                )
            self.sheet.contents.item(item).value.number = ticks
            self.sheet.contents.item(item).index = number + 1
        return 0

    cdef inline bint is_worthwhile(
        self, const FormatGroup* group, const NumberStyle* style
    ) noexcept nogil:
        cdef uint32_t n_items = self.end - self.first
        if group.is_affixed and style.parser != read_time:
            return group.n_items >= max(3, n_items // 32)
        return group.n_items >= 2 or n_items < 16

    cdef int adopt(self, uint32_t number) except -1 nogil:
        cdef FormatGroup* group = self.groups + number
        cdef Candidate candidate
        memcpy(&candidate, self.candidates.spelling(number), self.candidates.size_of(number))
        if (candidate.format.offset or candidate.format.kind == SINGLE or group.divisor >> 40
                or group.n_items < LEAST_FOR_STEP):
            group.divisor = 1
        group.divisor = max(group.divisor, 1ULL)
        if candidate.format.offset == 0:
            # An amount is a double, so it could not tell large numbers apart.
            group.offset = (
                group.first if magnitude_of(group.first) >> 51 and candidate.format.kind == TIME
                else group.first % <int64_t>group.divisor
            )
            candidate.format.offset = group.offset * candidate.format.step
            candidate.format.step *= group.divisor
        group.form = form_of(self.sheet.plan, self.catalogue, &candidate)
        return 0

    cdef int convert(self) except -1 nogil:
        cdef NumberStyle style = choose_style(self.sheet, ItemRange(self.first, self.end))
        cdef uint32_t n_numbers = 0, n_commonest = 0, n_groups, i
        cdef PoolItem* item
        if 3 * style.n_read < style.n_sampled:
            return 0
        if style.quotient_digits:
            self.sheet.n_quotients += self.end - self.first
        style.quotient_digits *= self.uses_quotients
        with gil:
            self.candidates = StringTable()
        self.propose_formats(&style)
        n_groups = min(self.candidates.size, <uint32_t>MOST_GROUPS)
        for i in range(n_groups):
            if self.is_worthwhile(self.groups + i, &style):
                n_numbers += self.groups[i].n_items
                n_commonest = (
                    max(n_commonest, self.groups[i].n_items)
                    + self.groups[i].n_items * (not self.groups[i].is_affixed)
                )
        # Codes with many different affixes are better spelled.
        if 2 * n_numbers < self.end - self.first or 4 * n_commonest < self.end - self.first:
            n_groups = 0
        for i in range(n_groups):
            if self.is_worthwhile(self.groups + i, &style):
                self.adopt(i)
        for i in range(self.first, self.end):
            item = self.sheet.contents.item(i)
            if item.index:
                item.value = in_steps(self.groups + item.index - 1, item.value.number)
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
