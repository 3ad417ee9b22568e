# Chooses a column's type, and how its numbers are printed, on a sample of its cells.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ...codecs.fastest.bits cimport POWERS_OF_TEN
from ...codecs.fastest.numerals cimport MOST_DIGITS, NumeralFormat
from ...codecs.fastest.records cimport (
    CLOCK_CELL, DECIMAL_CELL, LOWER_HEX_CELL, SINGLE_CELL, STRING_CELL, UPPER_HEX_CELL,
    ColumnFormat, flip_sign,
)
from ...runtime.sorting cimport sort_by_insertion
from .cells cimport CellSpan
from .distinct cimport count_distinct, hash_bytes
from .numerals cimport (
    CLOCK_DIGITS, FIRST_IN_CELL, LAST_IN_CELL, WHOLE_CELL, NumeralPlace, ReadNumeral, find_value,
    read_numeral,
)
from .samples cimport N_SAMPLES, ColumnSample

cdef enum:
    N_WAYS = 5
    FRAME_REPEATS = 6
    LABEL_SPREAD = 16
    LEAST_FOR_UNIT = 12    # distinct values
    LEAST_FOR_SINGLES = 9  # decimals
    MOST_UNIT_DIGITS = 6
    LONGEST_WITH_NUMERAL = 40


cdef struct NumeralSample:
    uint32_t n_filled  # cells
    uint32_t count
    uint32_t n_frames  # the distinct texts around the numerals
    ReadNumeral numerals[N_SAMPLES]
    uint32_t n_values
    uint64_t values[N_SAMPLES]  # of those that suit the format


cdef inline void read_sample(
    const uint8_t* text, const ColumnSample* sample, uint32_t type, NumeralPlace place,
    NumeralSample* read,
) noexcept nogil:
    cdef uint64_t frames[N_SAMPLES]
    cdef CellSpan cell, part
    cdef uint32_t end
    read.n_filled = read.count = 0
    for cell in sample.cells[:sample.n_taken]:
        if 5 * (read.n_filled - read.count) > sample.n_taken:  # too many have none
            break
        read.n_filled += cell.size > 0
        if cell.size > LONGEST_WITH_NUMERAL:
            continue
        part = read_numeral(text, cell, type, place, read.numerals + read.count)
        if read.numerals[read.count].type != STRING_CELL:
            end = part.start + part.size
            frames[read.count] = hash_bytes(
                text + end, cell.start + cell.size - end,
                hash_bytes(text + cell.start, part.start - cell.start, 0),
            )
            read.count += 1
    read.n_frames = count_distinct(frames, read.count)


cdef inline uint32_t list_values(NumeralSample* read, const ColumnFormat* format) noexcept nogil:
    cdef uint32_t i
    read.n_values = 0
    for i in range(read.count):
        read.n_values += find_value(read.numerals + i, format, read.values + read.n_values)
    return read.n_values


cdef inline void fit_style(NumeralSample* read, ColumnFormat* format) noexcept nogil:
    """To as many numerals as can be, though a few with very many decimals are left out."""
    cdef uint32_t with_decimals[MOST_DIGITS + 1]
    cdef uint32_t n_clocks = 0, width = MOST_DIGITS, least = MOST_DIGITS, point = c"."
    cdef bint is_padded = False
    cdef ReadNumeral numeral
    memset(with_decimals, 0, sizeof(with_decimals))
    for numeral in read.numerals[:read.count]:
        n_clocks += numeral.type == CLOCK_CELL
        is_padded |= numeral.starts_with_zero and numeral.n_whole > 1
        width, least = min(width, numeral.n_whole), min(least, numeral.decimals)
        with_decimals[min(numeral.decimals, <uint32_t>MOST_DIGITS)] += 1
        point = numeral.point or point
    cdef uint32_t most = MOST_DIGITS, n_longer = with_decimals[MOST_DIGITS]
    while n_longer <= read.count // 8:
        most -= 1
        n_longer += with_decimals[most]
    if 2 * n_clocks > read.count:
        format.type = CLOCK_CELL
    width = CLOCK_DIGITS if format.type == CLOCK_CELL else width if is_padded else 1
    format.style = NumeralFormat(width, most, most, point, 1, 0)
    cdef uint32_t n_fixed = list_values(read, format)
    format.style.least_decimals = least
    if least < most and list_values(read, format) <= n_fixed:
        format.style.least_decimals = most
        list_values(read, format)


cdef inline bint suits_most(const NumeralSample* read) noexcept nogil:
    return 5 * read.n_values >= 4 * read.n_filled


cdef inline void fit_singles(NumeralSample* read, ColumnFormat* format) noexcept nogil:
    """A single that is printed as a double has some 17 digits, of which only 7 are news."""
    cdef ColumnFormat single = format[0]
    if format.type != DECIMAL_CELL or format.style.decimals < LEAST_FOR_SINGLES:
        return
    single.type = SINGLE_CELL
    single.style.least_decimals = single.style.decimals = min(format.style.least_decimals, 1U)
    list_values(read, &single)
    if suits_most(read):
        format[0] = single
    else:
        list_values(read, format)


cdef inline bint are_multiples(const NumeralSample* read, int64_t unit) noexcept nogil:
    """Nearly all of them, and not only because they are zeros."""
    cdef uint32_t n_others = 0, n_zeros = 0, i
    for i in range(read.n_values):
        n_others += <int64_t>read.values[i] % unit != 0
        n_zeros += read.values[i] == 0
    return 24 * n_others < read.n_values - n_zeros


cdef inline void fit_unit(NumeralSample* read, ColumnFormat* format) noexcept nogil:
    """Numbers are often printed with more digits than were measured."""
    cdef uint32_t n_zeros = 0
    if format.type == SINGLE_CELL or count_distinct(read.values, read.n_values) < LEAST_FOR_UNIT:
        return
    while n_zeros < MOST_UNIT_DIGITS and are_multiples(read, POWERS_OF_TEN[n_zeros + 1]):
        n_zeros += 1
    if n_zeros:
        format.style.unit = POWERS_OF_TEN[n_zeros]
        list_values(read, format)


cdef inline bint are_labels(NumeralSample* read, uint32_t n_cells) noexcept nogil:
    """Whether the same few come back, and lie too far apart for bins to tell them."""
    cdef uint64_t* values = read.values
    cdef uint32_t count = read.n_values, n_repeats = count - count_distinct(values, count), i
    cdef uint64_t n_labels = count * count // (2 * n_repeats + 1)
    if n_repeats < 4 or 8 * n_labels >= n_cells:
        return False
    for i in range(count):
        values[i] = flip_sign(values[i])
    sort_by_insertion(values, count)
    return values[count - 1 - count // 8] - values[count // 8] > LABEL_SPREAD * n_labels


cdef inline bint are_varied(const uint8_t* text, const ColumnSample* sample) noexcept nogil:
    cdef uint64_t hashes[N_SAMPLES]
    cdef uint32_t i
    for i in range(sample.n_taken):
        hashes[i] = hash_bytes(text + sample.cells[i].start, sample.cells[i].size, 0)
    return 4 * count_distinct(hashes, sample.n_taken) > 3 * sample.n_taken


cdef inline NumeralPlace choose_type(
    const uint8_t* text, const ColumnSample* sample, ColumnFormat* format
) noexcept nogil:
    """By the first way to read numerals that suits most cells, and leaves few texts around them."""
    cdef uint32_t[N_WAYS] types = [
        DECIMAL_CELL, DECIMAL_CELL, DECIMAL_CELL, UPPER_HEX_CELL, LOWER_HEX_CELL
    ]
    cdef NumeralPlace[N_WAYS] places = [
        WHOLE_CELL, FIRST_IN_CELL, LAST_IN_CELL, LAST_IN_CELL, LAST_IN_CELL
    ]
    cdef NumeralSample read
    cdef uint32_t way
    for way in range(N_WAYS):
        if way == 1 and not are_varied(text, sample):
            break
        read_sample(text, sample, types[way], places[way], &read)
        if read.count == 0 or read.n_frames > 1 + read.count // FRAME_REPEATS:
            continue
        format.type = types[way]
        fit_style(&read, format)
        fit_singles(&read, format)
        if suits_most(&read):
            fit_unit(&read, format)
            if format.type == CLOCK_CELL or not are_labels(&read, sample.count):
                return places[way]
            break
    format.type = STRING_CELL
    return WHOLE_CELL
