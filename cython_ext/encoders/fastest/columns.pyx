"""Gives each column a type, and turns its cells into numbers.

A cell that does not suit its column stays in the piece around it. So do rare and constant columns.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from ...codecs.fastest.bits cimport first_bytes, load64
from ...codecs.fastest.records cimport STRING_CELL
from ...runtime.hints cimport unlikely
from .cells cimport CellSpan
from .formats cimport N_SAMPLES, ColumnSample, choose_type
from .numerals cimport (
    NumeralPlace, ReadNumeral, find_short_value, find_value, has_short_values, read_numeral,
)
from .strings cimport ColumnString, StringIndex, describe, intern, start_index

cdef enum:
    LEAST_CELLS = 24


cdef struct LatestPiece:
    # The piece before a column's latest cell, which the next is likely to be.
    uint64_t head
    uint64_t mask  # of its first eight bytes
    uint32_t start
    uint32_t size
    uint32_t number


cdef struct FoundColumn:
    SplitColumn* split  # NULL if its cells stay in the pieces
    uint32_t number     # in the payload
    NumeralPlace place
    bint has_short_values
    LatestPiece piece


cdef void add_to_sample(ColumnSample* sample, CellSpan cell) noexcept nogil:
    """A full sample drops every other cell, and takes half as many from then on."""
    cdef uint32_t i
    sample.cells[sample.n_taken] = cell
    sample.n_taken += 1
    if sample.n_taken == N_SAMPLES:
        sample.n_taken, sample.mask = N_SAMPLES // 2, 2 * sample.mask + 1
        for i in range(N_SAMPLES // 2):
            sample.cells[i] = sample.cells[2 * i + 1]


cdef ColumnSample* sample_columns(Arena arena, CellList found) except NULL nogil:
    cdef ColumnSample* samples = <ColumnSample*>arena.zeros(found.n_columns, sizeof(ColumnSample))
    cdef ColumnSample* sample
    cdef size_t i
    for i in range(found.n_columns):
        samples[i].cells = <CellSpan*>arena.take(N_SAMPLES, sizeof(CellSpan))
    for i in range(found.count):
        sample = samples + found.cells[i].column
        sample.count += 1
        if unlikely(sample.count & sample.mask == 0):
            add_to_sample(sample, found.cells[i])
    return samples


cdef bint is_constant(const uint8_t* text, const ColumnSample* sample) noexcept nogil:
    cdef CellSpan first = sample.cells[0], cell
    for cell in sample.cells[1:sample.n_taken]:
        if cell.size != first.size or memcmp(text + cell.start, text + first.start, cell.size):
            return False
    return True


cdef inline bint is_latest(
    const uint8_t* text, uint32_t start, uint32_t size, const LatestPiece* piece
) noexcept nogil:
    if (load64(text + start) ^ piece.head) & piece.mask | size ^ piece.size:
        return False
    if size <= 16:
        return size <= 8 or load64(text + start + size - 8) == load64(text + piece.start + size - 8)
    return memcmp(text + start, text + piece.start, size) == 0


cdef bint fill_table(
    Arena arena, PaddedText padded, CellList found, FoundColumn* columns, StringIndex* index,
    RecordTable* table,
) except -1 nogil:
    cdef const uint8_t* text = padded.start
    cdef const ColumnString* strings = index.strings
    cdef RecordTable steps = table[0]
    cdef size_t count = 0, taken = 0, size, place
    cdef uint64_t value
    cdef FoundColumn* column
    cdef SplitColumn* split
    cdef ReadNumeral numeral
    cdef CellSpan cell
    for cell in found.cells[:found.count]:
        column = columns + cell.column
        split = column.split
        if split == NULL:
            continue
        if split.format.type == STRING_CELL:
            place = intern(arena, index, describe(text, cell.start, cell.size, column.number, 0))
            if place == 0:
                return False
            value = strings[place].number
        else:
            if not (
                column.has_short_values
                and find_short_value(text + cell.start, cell.size, &split.format.style, &value)
            ):
                cell = read_numeral(text, cell, split.format.type, column.place, &numeral)
                if not find_value(&numeral, &split.format, &value):
                    continue
            split.all_bits |= value ^ <uint64_t>(<int64_t>value >> 63)
        size = cell.start - taken
        if not is_latest(text, taken, size, &column.piece):
            place = intern(arena, index, describe(text, taken, size, 0, column.number))
            if place == 0:
                return False
            column.piece = LatestPiece(
                strings[place].head, first_bytes(min(size, 8U), 0), strings[place].start, size,
                strings[place].number,
            )
        steps.pieces[count], steps.holes[count] = column.piece.number, column.number
        steps.values[count] = value
        count, taken = count + 1, cell.start + cell.size
        split.count += 1
    place = intern(arena, index, describe(text, taken, padded.size - taken, 0, 0))
    steps.pieces[count], steps.holes[count], steps.values[count] = strings[place].number, 0, 0
    table.count = count + 1
    return place != 0


cdef int list_strings(Arena arena, const StringIndex* index, RecordTable* table) except -1 nogil:
    """Hand the strings out to their columns."""
    cdef TextSpan* spans = <TextSpan*>arena.take(index.count, sizeof(TextSpan))
    cdef const ColumnString* string
    cdef uint32_t i
    table.piece_holes = <uint32_t*>arena.take(table.columns.n_strings, sizeof(uint32_t))
    for i in range(table.n_columns):
        table.columns[i].strings = spans
        spans += table.columns[i].n_strings
    for i in range(1, index.count):
        string = index.strings + i
        table.columns[string.column].strings[string.number] = TextSpan(string.start, string.size)
        if string.column == 0:
            table.piece_holes[string.number] = string.hole
    return 0


cdef FoundColumn* choose_columns(
    Arena arena, const uint8_t* text, CellList found, RecordTable* table
) except NULL nogil:
    cdef FoundColumn* columns = <FoundColumn*>arena.zeros(found.n_columns, sizeof(FoundColumn))
    cdef uint64_t top = arena.top
    cdef ColumnSample* samples = sample_columns(arena, found)
    cdef FoundColumn* column
    cdef uint32_t i
    table.n_columns = 1
    for i in range(1, found.n_columns):
        if samples[i].count >= LEAST_CELLS and not is_constant(text, samples + i):
            column = columns + i
            column.split, column.number = table.columns + table.n_columns, table.n_columns
            column.place = choose_type(text, samples + i, &column.split.format)
            column.has_short_values = has_short_values(&column.split.format, column.place)
            column.piece.size = 0xFFFFFFFFU  # which no piece has
            table.n_columns += 1
    arena.release(top)
    return columns


cdef bint read_cells(
    Arena arena, PaddedText text, CellList found, RecordTable* table
) except -1 nogil:
    cdef uint64_t top = arena.other.top
    cdef StringIndex index
    table.columns = <SplitColumn*>arena.zeros(found.n_columns, sizeof(SplitColumn))
    table.values = <uint64_t*>found.cells
    table.pieces = <uint32_t*>arena.take(found.count + 1, sizeof(uint32_t))
    table.holes = <uint16_t*>arena.take(found.count + 1, sizeof(uint16_t))
    cdef FoundColumn* columns = choose_columns(arena.other, text.start, found, table)
    start_index(arena.other, text, table.columns, &index)
    cdef bint is_read = table.n_columns > 1 and fill_table(
        arena.other, text, found, columns, &index, table
    )
    if is_read:
        list_strings(arena, &index, table)
    arena.other.release(top)
    return is_read
