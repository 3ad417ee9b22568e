"""Gives each column a type, and turns its cells into numbers.

A cell that does not suit its column stays in the piece around it. So do rare and constant columns.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memset

from ...codecs.fastest.bits cimport first_bytes, golden_hash, load64
from ...codecs.fastest.numerals cimport MOST_DIGITS, NumeralFormat
from ...codecs.fastest.records cimport CLOCK_CELL, DECIMAL_CELL, STRING_CELL
from ...runtime.hints cimport unlikely
from .cells cimport CellSpan
from .contexts cimport compare_descending
from .numerals cimport CLOCK_DIGITS, ReadNumeral, read_numeral, suits, value_in

cdef enum:
    N_SAMPLES = 96
    LEAST_CELLS = 24
    LABEL_SPREAD = 16
    MOST_PROBES = 256
    PLACE_BITS = 20


cdef struct ColumnSample:
    uint32_t count   # of the column's cells
    uint32_t wait    # until the next is taken
    uint32_t n_taken
    uint32_t number  # of the column in the payload, or 0
    CellSpan* cells
    uint32_t piece   # the place of the last one before a cell, which the next is likely to be


cdef struct StringIndex:
    const uint8_t* text
    uint32_t* slots  # a place in `strings`, whose first is unused, and above it bits of the hash
    uint32_t shift
    uint32_t count
    ColumnString* strings
    SplitColumn* columns


cdef ColumnSample* sample_columns(Arena arena, CellList found) except NULL nogil:
    cdef ColumnSample* samples = <ColumnSample*>arena.zeros(found.n_columns, sizeof(ColumnSample))
    cdef ColumnSample* sample
    cdef size_t i
    for i in range(found.count):
        samples[found.cells[i].column].count += 1
    for i in range(found.n_columns):
        samples[i].wait = 0xFFFFFFFFU
        if i and samples[i].count >= LEAST_CELLS:
            samples[i].cells = <CellSpan*>arena.take(N_SAMPLES, sizeof(CellSpan))
            samples[i].wait = 1 + samples[i].count // N_SAMPLES
    for i in range(found.count):
        sample = samples + found.cells[i].column
        sample.wait -= 1
        if unlikely(sample.wait == 0):
            sample.cells[sample.n_taken] = found.cells[i]
            sample.n_taken += 1
            sample.wait = 1 + sample.count // N_SAMPLES
    return samples


cdef bint is_constant(const uint8_t* text, const ColumnSample* sample) noexcept nogil:
    cdef CellSpan first = sample.cells[0], cell
    for cell in sample.cells[1:sample.n_taken]:
        if cell.size != first.size or memcmp(text + cell.start, text + first.start, cell.size):
            return False
    return True


cdef uint32_t list_values(
    const ReadNumeral* numerals, uint32_t count, const ColumnFormat* format, uint64_t* values
) noexcept nogil:
    """Those that suit the format. Return how many do."""
    cdef uint32_t n_values = 0, i
    for i in range(count):
        if suits(numerals + i, format):
            values[n_values] = value_in(numerals + i, &format.style) + (1ULL << 63)
            n_values += 1
    return n_values


cdef bint are_labels(uint64_t* values, uint32_t count, uint32_t n_cells) noexcept nogil:
    """Whether the same few come back, and lie too far apart for bins to tell them."""
    cdef uint32_t n_repeats = 0, i
    qsort(values, count, sizeof(uint64_t), compare_descending)
    for i in range(1, count):
        n_repeats += values[i] == values[i - 1]
    cdef uint64_t n_labels = count * count // (2 * n_repeats + 1)
    cdef uint64_t spread = values[count // 8] - values[count - 1 - count // 8]
    return n_repeats >= 4 and spread > LABEL_SPREAD * n_labels and 8 * n_labels < n_cells


cdef void choose_type(
    const uint8_t* text, const ColumnSample* sample, ColumnFormat* format
) noexcept nogil:
    cdef ReadNumeral numerals[N_SAMPLES]
    cdef uint64_t values[N_SAMPLES]
    cdef uint64_t decimals[N_SAMPLES]
    cdef uint32_t n_filled = 0, count = 0, n_clocks = 0, width = MOST_DIGITS, point = c"."
    cdef CellSpan cell
    for cell in sample.cells[:sample.n_taken]:
        n_filled += cell.size > 0
        read_numeral(text + cell.start, cell.size, numerals + count)
        if numerals[count].type != STRING_CELL:
            n_clocks += numerals[count].type == CLOCK_CELL
            width, decimals[count] = min(width, numerals[count].n_whole), numerals[count].decimals
            point = numerals[count].point or point
            count += 1
    if count == 0:
        return
    qsort(decimals, count, sizeof(uint64_t), compare_descending)
    cdef uint32_t most = min(decimals[count // 8], <uint64_t>MOST_DIGITS), i
    cdef bint is_padded = False
    for i in range(count):
        is_padded |= numerals[i].starts_with_zero and numerals[i].n_whole > 1
    format.type = CLOCK_CELL if 2 * n_clocks > count else DECIMAL_CELL
    width = CLOCK_DIGITS if format.type == CLOCK_CELL else width if is_padded else 1
    format.style = NumeralFormat(width, most, most, point, 0)
    cdef uint32_t n_fixed = list_values(numerals, count, format, values)
    format.style.least_decimals = min(decimals[count - 1], most)
    if list_values(numerals, count, format, values) <= n_fixed:
        format.style.least_decimals = most
    count = list_values(numerals, count, format, values)
    if count == 0 or 5 * count < 4 * n_filled or (
        format.type == DECIMAL_CELL and are_labels(values, count, sample.count)
    ):
        format.type = STRING_CELL


cdef inline uint64_t hash_string(const uint8_t* text, const ColumnString* string) noexcept nogil:
    cdef uint64_t hash = golden_hash(
        string.size ^ <uint64_t>string.column << 24 ^ <uint64_t>string.hole << 40
    ) ^ string.head
    cdef size_t i = 8
    while i + 8 < string.size:
        hash = golden_hash(hash ^ hash >> 32) ^ load64(text + string.start + i)
        i += 8
    return golden_hash(golden_hash(hash ^ hash >> 32) >> 16 ^ string.tail)


cdef inline uint32_t* home_of(
    const StringIndex* index, const ColumnString* string, uint32_t* check
) noexcept nogil:
    cdef uint64_t hash = hash_string(index.text, string)
    check[0] = hash >> index.shift - (32 - PLACE_BITS) << PLACE_BITS
    return index.slots + (hash >> index.shift)


cdef int grow_index(Arena arena, StringIndex* index) except -1 nogil:
    cdef uint32_t* slot
    cdef uint32_t check, place
    index.shift -= 2
    index.slots = <uint32_t*>arena.zeros(
        (1 << 64 - index.shift) + index.count + MOST_PROBES, sizeof(uint32_t)
    )
    for place in range(1, index.count):
        slot = home_of(index, index.strings + place, &check)
        while slot[0]:
            slot += 1
        slot[0] = check | place
    return 0


cdef inline ColumnString describe(
    const uint8_t* text, uint32_t start, uint32_t size, uint32_t column, uint32_t hole
) noexcept nogil:
    cdef uint64_t mask = first_bytes(min(size, 8U), 0)
    cdef uint64_t tail = load64(text + start + max(size, 8U) - 8)
    return ColumnString(load64(text + start) & mask, tail & mask, start, size, 0, column, hole)


cdef inline bint are_equal(
    const uint8_t* text, const ColumnString* a, const ColumnString* b
) noexcept nogil:
    return not (
        a.head ^ b.head | a.tail ^ b.tail | a.size ^ b.size | a.column ^ b.column | a.hole ^ b.hole
    ) and (b.size <= 16 or memcmp(text + a.start + 8, text + b.start + 8, b.size - 16) == 0)


cdef inline uint32_t intern(StringIndex* index, ColumnString string) noexcept nogil:
    """A string's place, or 0 if too many hashes are alike."""
    cdef uint32_t check, place
    cdef uint32_t* slot = home_of(index, &string, &check)
    cdef uint32_t* last = slot + MOST_PROBES
    while slot[0]:
        place = slot[0] ^ check
        if place >> PLACE_BITS == 0 and are_equal(index.text, index.strings + place, &string):
            return place
        slot += 1
        if slot == last:
            return 0
    string.number = index.columns[string.column].n_strings
    index.columns[string.column].n_strings += 1
    index.columns[string.column].text_size += string.size + 1
    index.strings[index.count], slot[0] = string, check | index.count
    index.count += 1
    return index.count - 1


cdef inline uint32_t most_strings(PaddedText text) noexcept nogil:
    return text.size // 16 + 1024


cdef bint fill_table(
    Arena arena, PaddedText text, CellList found, ColumnSample* samples, RecordTable* table
) except -1 nogil:
    cdef ColumnString* strings = table.strings
    cdef StringIndex index = StringIndex(text.start, NULL, 64 - 10, 1, strings, table.columns)
    cdef uint32_t count = 0, taken = 0, place = 1
    cdef uint64_t value
    cdef ColumnSample* sample
    cdef SplitColumn* column
    cdef ColumnString piece
    cdef ReadNumeral numeral
    cdef CellSpan cell
    memset(strings, 0, sizeof(ColumnString))
    grow_index(arena, &index)
    for cell in found.cells[:found.count]:
        sample = samples + cell.column
        if sample.number == 0:
            continue
        column = table.columns + sample.number
        if column.format.type == STRING_CELL:
            place = intern(&index, describe(text.start, cell.start, cell.size, sample.number, 0))
            value = strings[place].number
        else:
            read_numeral(text.start + cell.start, cell.size, &numeral)
            if not suits(&numeral, &column.format):
                continue
            value = value_in(&numeral, &column.format.style)
            column.all_bits |= -value if <int64_t>value < 0 else value
        piece = describe(text.start, taken, cell.start - taken, 0, sample.number)
        if not are_equal(text.start, strings + sample.piece, &piece):
            sample.piece = intern(&index, piece)
        table.pieces[count], table.holes[count] = strings[sample.piece].number, sample.number
        table.values[count] = value
        count, taken = count + 1, cell.start + cell.size
        column.count += 1
        if unlikely(place == 0 or sample.piece == 0 or index.count > most_strings(text)):
            return False
        if unlikely(index.count >> 63 - index.shift):
            grow_index(arena, &index)
    place = intern(&index, describe(text.start, taken, text.size - taken, 0, 0))
    table.pieces[count], table.holes[count], table.values[count] = strings[place].number, 0, 0
    table.count, table.n_strings = count + 1, index.count - 1
    return place != 0


cdef bint read_cells(
    Arena arena, PaddedText text, CellList found, RecordTable* table
) except -1 nogil:
    cdef ColumnSample* samples = sample_columns(arena, found)
    cdef uint32_t i
    table.columns = <SplitColumn*>arena.zeros(found.n_columns, sizeof(SplitColumn))
    table.n_columns, table.n_strings = 1, 0
    for i in range(found.n_columns):
        if samples[i].n_taken and not is_constant(text.start, samples + i):
            choose_type(text.start, samples + i, &table.columns[table.n_columns].format)
            samples[i].number = table.n_columns
            table.n_columns += 1
    table.values = <uint64_t*>found.cells
    table.pieces = <uint32_t*>arena.take(found.count + 1, sizeof(uint32_t))
    table.holes = <uint16_t*>arena.take(found.count + 1, sizeof(uint16_t))
    table.strings = <ColumnString*>arena.take(most_strings(text) + 3, sizeof(ColumnString))
    cdef uint64_t top = arena.other.top
    cdef bint is_read = table.n_columns > 1 and fill_table(arena.other, text, found, samples, table)
    arena.other.release(top)
    arena.shrink(table.strings, table.n_strings + 1, sizeof(ColumnString))
    table.strings += 1
    return is_read
