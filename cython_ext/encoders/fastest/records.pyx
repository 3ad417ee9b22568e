"""Writes a text as pieces, and the columns of the cells between them."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from ...codecs.fastest.arena cimport SLACK, Arena
from ...codecs.fastest.bits cimport bit_length, put_bytes
from ...codecs.fastest.records cimport (
    HAS_MORE, IS_NEGATIVE, MOST_COLUMNS, PART_BITS, STRING_CELL, STRING_END, ColumnFormat,
    code_format, flip_sign, memory_slot, recall, strings_work, swap_endings,
)
from ...codecs.fastest.sequence cimport MOST_ELEMENTS
from ...codecs.fastest.side cimport SIZE
from ...runtime.hints cimport unlikely
from .bases cimport Borrowing, borrow
from .columns cimport SplitColumn, TextSpan
from .guesses cimport choose_guesses, residual_of
from .sequence cimport write_numbers

cdef enum:
    # Contexts predict short repeats of steps and residuals as well as copies do, in less time.
    STEP_CAUTION = 8
    PART_CAUTION = 14
    HEAD_CAUTION = 4


cdef struct ColumnWriter:
    uint32_t* next
    uint64_t latest
    const uint64_t* source
    uint64_t* memory
    uint32_t n_seen
    ColumnFormat format
    uint32_t* parts
    uint32_t* bases  # for each string, one more than the number of its base, or 0


cdef int make_room(Arena arena, const RecordTable* table, ColumnWriter* writers) except -1 nogil:
    """The memories are on the other stack."""
    cdef const SplitColumn* column
    cdef ColumnWriter* writer
    cdef uint64_t most
    cdef uint32_t i
    for i in range(1, table.n_columns):
        column, writer = table.columns + i, writers + i
        most = column.all_bits + 2 + (
            column if column.format.memory_bits else table.columns + column.format.source
        ).all_bits
        writer.format, writer.source = column.format, &writers[column.format.source].latest
        writer.next = writer.parts = <uint32_t*>arena.take(
            column.count * (1 + bit_length(most) // PART_BITS), sizeof(uint32_t)
        )
        writer.memory = <uint64_t*>arena.other.zeros(
            1 << column.format.memory_bits, sizeof(uint64_t)
        )
        if column.format.base:
            writer.bases = <uint32_t*>arena.take(column.n_strings + 1, sizeof(uint32_t))
    return 0


cdef inline void add_residual(ColumnWriter* column, uint64_t residual) noexcept nogil:
    cdef uint64_t sign = -(residual >> 63), magnitude = (residual ^ sign) - sign
    while unlikely(magnitude >> PART_BITS):
        column.next[0] = HAS_MORE | magnitude % (1 << PART_BITS)
        column.next += 1
        magnitude >>= PART_BITS
    column.next[0] = sign & IS_NEGATIVE | magnitude
    column.next += 1


cdef inline uint64_t next_guess(
    ColumnWriter* column, uint64_t value, uint64_t fallback
) noexcept nogil:
    """The guess for a value, which the column's memory then learns."""
    if column.format.memory_bits == 0:
        return column.source[0]
    cdef uint64_t* slot = memory_slot(column.memory, column.source[0], column.format.memory_bits)
    cdef uint64_t guess = recall(slot, fallback)
    slot[0] = flip_sign(value)
    return guess


cdef void deal_values(RecordTable table, ColumnWriter* writers) noexcept nogil:
    """The pieces' numbers are replaced by the steps that stand for them."""
    cdef uint64_t value, guess
    cdef uint32_t n_pieces = 0, piece, i
    cdef ColumnWriter* column
    cdef const ColumnWriter* base
    cdef bint is_new
    for i in range(table.count):
        writers.latest = piece = table.pieces[i]
        table.pieces[i] = 0 if piece == n_pieces else piece + 1
        n_pieces += piece == n_pieces
        if table.holes[i] == 0:
            continue
        column, value = writers + table.holes[i], table.values[i]
        if column.format.type != STRING_CELL:
            guess = next_guess(column, value, column.latest)
            add_residual(column, residual_of(&column.format, value, guess, False))
        else:
            if column.format.base:
                base = writers + column.format.base
                column.bases[column.n_seen] = base.latest + (base.n_seen > 0)
            guess, is_new = next_guess(column, value, column.n_seen), value == column.n_seen
            add_residual(column, residual_of(&column.format, value, guess, is_new))
            column.n_seen += is_new
        column.latest = value


cdef int write_strings(
    StaticWriter writer, const uint8_t* text, const SplitColumn* column, const TextSpan* strings,
    bint as_lines, TextWriter write_text, int depth,
) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef uint8_t* start = <uint8_t*>writer.arena.take(column.text_size, 1)
    cdef uint8_t* end = start
    cdef TextSpan string
    for string in strings[:column.n_strings]:
        end = put_bytes(end, text + string.start, string.size)
        end[0] = STRING_END
        end += 1
    cdef uint32_t size = end - start
    if as_lines:
        swap_endings(start, size)
    memset(end, 0, SLACK)
    writer.side.code_number(SIZE, size, MOST_ELEMENTS)
    writer.side.code_number(SIZE, column.n_strings, size)
    writer.side.spend(strings_work(size, column.n_strings))
    write_text(writer, PaddedText(start, size), depth + 1)
    return writer.arena.release(top)


cdef int write_borrowers(
    StaticWriter writer, const uint8_t* text, const SplitColumn* column, const TextSpan* lenders,
    const uint32_t* bases, TextWriter write_text, int depth,
) except -1 nogil:
    """The strings of a column with a base."""
    cdef uint64_t top = writer.arena.top
    cdef uint32_t count = column.n_strings, i
    cdef TextSpan* rests = <TextSpan*>writer.arena.take(count, sizeof(TextSpan))
    cdef uint32_t* heads = <uint32_t*>writer.arena.take(count, sizeof(uint32_t))
    cdef TextSpan base
    cdef Borrowing found
    for i in range(count):
        base = lenders[bases[i] - 1] if bases[i] else TextSpan(0, 0)
        found = borrow(text, column.strings[i], base, column.has_words)
        heads[i], rests[i] = found.head, found.rest
    write_strings(writer, text, column, rests, True, write_text, depth)
    write_numbers(writer, heads, count, HEAD_CAUTION)
    return writer.arena.release(top)


cdef int write_records(
    StaticWriter writer, PaddedText text, RecordTable* table, TextWriter write_text, int depth
) except -1 nogil:
    cdef uint32_t n_columns = table.n_columns, i
    cdef ColumnWriter* writers = <ColumnWriter*>writer.arena.zeros(n_columns, sizeof(ColumnWriter))
    cdef SplitColumn* column = table.columns
    cdef uint64_t top = writer.arena.other.top
    choose_guesses(writer.arena, text.start, table)
    make_room(writer.arena, table, writers)
    deal_values(table[0], writers)
    writer.arena.other.release(top)

    writer.side.code_number(SIZE, n_columns - 1, MOST_COLUMNS - 1)
    write_strings(writer, text.start, column, column.strings, False, write_text, depth)
    write_numbers(writer, table.piece_holes, column.n_strings, 0)
    write_numbers(writer, table.pieces, table.count, STEP_CAUTION)
    for i in range(1, n_columns):
        column = table.columns + i
        code_format(writer.side, &column.format, n_columns)
        if column.format.base:
            write_borrowers(
                writer, text.start, column, table.columns[column.format.base].strings,
                writers[i].bases, write_text, depth,
            )
        elif column.format.type == STRING_CELL:
            write_strings(writer, text.start, column, column.strings, True, write_text, depth)
        write_numbers(writer, writers[i].parts, writers[i].next - writers[i].parts, PART_CAUTION)
    return 0
