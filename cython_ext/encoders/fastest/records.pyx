"""Writes a text as pieces, and the columns of the cells between them."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ...codecs.fastest.arena cimport SLACK, Arena
from ...codecs.fastest.bits cimport bit_length, put_bytes
from ...codecs.fastest.records cimport (
    CELL_END, HAS_MORE, IS_NEGATIVE, MOST_COLUMNS, MOST_MEMORY_BITS, PART_BITS,
    PIECE_END, STRING_CELL, ColumnFormat, code_format, memory_slot,
)
from ...codecs.fastest.sequence cimport MOST_ELEMENTS
from ...codecs.fastest.side cimport SIZE
from ...runtime.hints cimport unlikely
from .columns cimport SplitColumn, ColumnString
from .guesses cimport choose_guesses, residual_of
from .sequence cimport write_numbers

cdef enum:
    MEMORY_BITS = 16
    CAUTION = 4


cdef struct ColumnWriter:
    uint32_t* next
    uint32_t* residuals
    uint32_t n_seen
    ColumnFormat format
    uint8_t* text
    uint8_t* text_end


cdef int make_room(Arena arena, const RecordTable* table, ColumnWriter* writers) except -1 nogil:
    cdef const SplitColumn* column
    cdef uint32_t n_parts, i
    for i in range(table.n_columns):
        column = table.columns + i
        n_parts = 1 + bit_length(
            column.all_bits + table.columns[column.format.source].all_bits + 1
        ) // PART_BITS
        if column.format.is_keyed and column.format.is_relative:  # any column's value may turn up
            n_parts = 3
        writers[i].format = column.format
        writers[i].next = writers[i].residuals = <uint32_t*>arena.take(
            column.count * n_parts, sizeof(uint32_t)
        )
        writers[i].text = writers[i].text_end = <uint8_t*>arena.take(column.text_size, 1)
    return 0


cdef void deal_strings(
    PaddedText text, const RecordTable* table, ColumnWriter* writers, uint32_t* holes
) noexcept nogil:
    cdef const ColumnString* string
    cdef uint8_t* end
    cdef uint32_t i
    for i in range(table.n_strings):
        string = table.strings + i
        end = put_bytes(writers[string.column].text_end, text.start + string.start, string.size)
        end[0], writers[string.column].text_end = CELL_END if string.column else PIECE_END, end + 1
        if string.column == 0:
            holes[string.number] = string.hole


cdef int deal_values(
    Arena arena, const RecordTable* table, ColumnWriter* writers, int memory_bits
) except -1 nogil:
    """The pieces' numbers are replaced by their residuals."""
    cdef uint64_t top = arena.top, value, residual, magnitude
    cdef uint64_t* latest = <uint64_t*>arena.zeros(table.n_columns, sizeof(uint64_t))
    cdef uint64_t* memory = <uint64_t*>arena.zeros(1 << memory_bits, sizeof(uint64_t))
    cdef uint64_t* guess
    cdef uint32_t* pieces = table.pieces
    cdef uint32_t n_pieces = 0, piece, number, i
    cdef ColumnWriter* column
    cdef bint is_new
    for i in range(table.count):
        latest[0] = piece = pieces[i]
        pieces[i], n_pieces = 0 if piece == n_pieces else piece + 1, n_pieces + (piece == n_pieces)
        number, value = table.holes[i], table.values[i]
        if number == 0:
            continue
        column = writers + number
        guess = latest + column.format.source
        if column.format.is_keyed:
            guess = memory + memory_slot(guess[0], number, memory_bits)
        is_new = column.format.type == STRING_CELL and value == column.n_seen
        residual = residual_of(&column.format, value, guess[0], is_new)
        column.n_seen += is_new
        if column.format.is_keyed:
            guess[0] = value
        latest[number] = value
        magnitude = -residual if <int64_t>residual < 0 else residual
        while unlikely(magnitude >> PART_BITS):
            column.next[0] = HAS_MORE | magnitude % (1 << PART_BITS)
            column.next += 1
            magnitude >>= PART_BITS
        column.next[0] = (residual >> 63) * IS_NEGATIVE | magnitude
        column.next += 1
    return arena.release(top)


cdef int write_strings(
    StaticWriter writer, const SplitColumn* column, uint8_t* text, TextWriter write_text, int depth
) except -1 nogil:
    writer.side.code_number(SIZE, column.text_size, MOST_ELEMENTS)
    writer.side.code_number(SIZE, column.n_strings, column.text_size)
    writer.side.spend(column.text_size // 4 + column.n_strings)
    memset(text + column.text_size, 0, SLACK)
    return write_text(writer, PaddedText(text, column.text_size), depth + 1)


cdef int write_records(
    StaticWriter writer, PaddedText text, RecordTable* table, TextWriter write_text, int depth
) except -1 nogil:
    cdef uint32_t n_columns = table.n_columns, n_pieces = table.columns.n_strings, n_keyed = 1, i
    cdef ColumnWriter* writers = <ColumnWriter*>writer.arena.zeros(n_columns, sizeof(ColumnWriter))
    cdef uint32_t* holes = <uint32_t*>writer.arena.take(n_pieces, sizeof(uint32_t))
    choose_guesses(writer.arena, table)
    for i in range(n_columns):
        n_keyed += table.columns[i].count * table.columns[i].format.is_keyed
    cdef int memory_bits = min(bit_length(n_keyed), <uint32_t>MEMORY_BITS)
    make_room(writer.arena, table, writers)
    deal_strings(text, table, writers, holes)
    deal_values(writer.arena, table, writers, memory_bits)

    writer.side.code_number(SIZE, n_columns - 1, MOST_COLUMNS - 1)
    writer.side.code_number(SIZE, memory_bits - 1, MOST_MEMORY_BITS - 1)
    writer.side.spend(2 << memory_bits)
    write_strings(writer, table.columns, writers.text, write_text, depth)
    write_numbers(writer, holes, n_pieces, 0)
    write_numbers(writer, table.pieces, table.count, CAUTION)
    for i in range(1, n_columns):
        code_format(writer.side, &writers[i].format, n_columns)
        if writers[i].format.type == STRING_CELL:
            write_strings(writer, table.columns + i, writers[i].text, write_text, depth)
        write_numbers(writer, writers[i].residuals, writers[i].next - writers[i].residuals, CAUTION)
    return 0
