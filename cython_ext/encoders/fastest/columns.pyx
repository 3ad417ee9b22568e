"""Gives each column a type, and turns its cells into numbers.

A cell that does not suit its column stays in the piece around it. So do the cells of a column
that is rare, or that seldom changes.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from ...codecs.fastest.bits cimport first_bytes, load64
from ...codecs.fastest.records cimport ColumnFormat
from ...runtime.hints cimport prefetch, unlikely
from .cells cimport CellSpan
from .formats cimport choose_type
from .numerals cimport NumeralPlace, ReadNumeral, find_value, read_numeral
from .plain cimport NO_READER, STRING_READER, CellReader, read_plain, reader_for
from .samples cimport ColumnSample, sample_columns, seldom_changes
from .strings cimport (
    COLUMN_BITS, LAST_PLACE, ColumnString, StringIndex, column_of, describe, home_of, intern,
    start_index,
)

cdef enum:
    LEAST_CELLS = 24
    BATCH = 64
    MOST_CACHED = 1 << 16  # strings, beyond which the index is too large for the cache


cdef struct LatestPiece:
    # The piece before a column's latest cell, which the next is likely to be.
    uint64_t head
    uint64_t mask  # of its first eight bytes
    uint32_t start
    uint32_t size
    uint32_t number


cdef struct FoundColumn:
    CellReader reader
    NumeralPlace place
    uint32_t number  # in the payload
    uint32_t count
    uint64_t all_bits
    LatestPiece piece
    ColumnFormat format


cdef inline bint is_latest(
    const uint8_t* text, uint32_t start, uint32_t size, const LatestPiece* piece
) noexcept nogil:
    if (load64(text + start) ^ piece.head) & piece.mask | size ^ piece.size:
        return False
    if size <= 16:
        return size <= 8 or load64(text + start + size - 8) == load64(text + piece.start + size - 8)
    return memcmp(text + start, text + piece.start, size) == 0


cdef inline void prefetch_strings(
    const CellSpan* cells, size_t count, const FoundColumn* columns, const StringIndex* index
) noexcept nogil:
    """For a batch of cells, so that their misses of the cache overlap.

    It must be inline, because GCC drops the call of a function that only prefetches.
    """
    cdef const uint32_t* slots[BATCH]
    cdef const FoundColumn* column
    cdef uint32_t n_slots = 0, check, i
    cdef ColumnString string
    cdef CellSpan cell
    for cell in cells[:count]:
        column = columns + cell.column
        if column.reader == STRING_READER:
            string = describe(index.text, cell.start, cell.size, column.number, 0)
            slots[n_slots] = home_of(index, &string, &check)
            prefetch(slots[n_slots])
            n_slots += 1
    for i in range(n_slots):
        prefetch(index.strings + (slots[i][0] & LAST_PLACE))


cdef inline bint read_number(
    const uint8_t* text, CellSpan* cell, FoundColumn* column, uint64_t* value
) noexcept nogil:
    """Return whether the cell has one that suits its column, and narrow the cell to that."""
    cdef ReadNumeral numeral
    if not read_plain(column.reader, text + cell.start, cell.size, &column.format.style, value):
        if cell.size == 0:
            return False
        cell[0] = read_numeral(text, cell[0], column.format.type, column.place, &numeral)
        if not find_value(&numeral, &column.format, value):
            return False
    column.all_bits |= value[0] ^ <uint64_t>(<int64_t>value[0] >> 63)
    return True


cdef bint fill_table(
    Arena arena, PaddedText padded, CellList found, FoundColumn* columns, StringIndex* index,
    RecordTable* table,
) except -1 nogil:
    """Return whether the index had room for all strings."""
    cdef const uint8_t* text = padded.start
    cdef const ColumnString* strings = index.strings
    cdef RecordTable steps = table[0]
    cdef size_t count = 0, taken = 0, size, place, i
    cdef uint64_t value = 0
    cdef FoundColumn* column
    cdef CellSpan cell
    for i in range(found.count):
        if unlikely(i % BATCH == 0) and index.count > MOST_CACHED:
            prefetch_strings(found.cells + i, min(found.count - i, <size_t>BATCH), columns, index)
        cell = found.cells[i]
        column = columns + cell.column
        if column.reader == STRING_READER:
            place = intern(arena, index, describe(text, cell.start, cell.size, column.number, 0))
            if place == 0:
                return False
            value = strings[place].number
        elif column.reader == NO_READER or not read_number(text, &cell, column, &value):
            continue
        size = cell.start - taken
        if unlikely(not is_latest(text, taken, size, &column.piece)):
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
        column.count += 1
    place = intern(arena, index, describe(text, taken, padded.size - taken, 0, 0))
    steps.pieces[count], steps.holes[count], steps.values[count] = strings[place].number, 0, 0
    table.count = count + 1
    return place != 0


cdef void list_columns(
    const FoundColumn* columns, uint32_t count, RecordTable* table
) noexcept nogil:
    cdef FoundColumn column
    cdef SplitColumn* split
    for column in columns[:count]:
        if column.reader != NO_READER:
            split = table.columns + column.number
            split.format, split.count, split.all_bits = column.format, column.count, column.all_bits


cdef int list_strings(Arena arena, const StringIndex* index, RecordTable* table) except -1 nogil:
    """Hand the strings out to their columns."""
    cdef TextSpan* spans = <TextSpan*>arena.take(index.count, sizeof(TextSpan))
    cdef const ColumnString* string
    cdef SplitColumn* column
    cdef uint32_t i
    table.piece_holes = <uint32_t*>arena.take(table.columns.n_strings, sizeof(uint32_t))
    for i in range(table.n_columns):
        table.columns[i].strings = spans
        spans += table.columns[i].n_strings
    for i in range(1, index.count):
        string = index.strings + i
        column = table.columns + column_of(string)
        column.strings[string.number] = TextSpan(string.start, string.size)
        if column == table.columns:
            table.piece_holes[string.number] = string.owner >> COLUMN_BITS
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
        if samples[i].count >= LEAST_CELLS and not seldom_changes(text, samples + i):
            column = columns + i
            column.number = table.n_columns
            column.place = choose_type(text, samples + i, &column.format)
            column.reader = reader_for(&column.format, column.place)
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
        list_columns(columns, found.n_columns, table)
        list_strings(arena, &index, table)
    arena.other.release(top)
    return is_read
