"""Decodes a text that is stored as pieces, with a cell from some column after each."""

from libc.string cimport memmove

from ...runtime.hints cimport unlikely
from .bits cimport load64, lowest_bit, put_bytes, select_below, zero_bytes
from .numerals cimport put_clock, put_decimal, put_hex, put_single
from .sequence cimport PAST_END, TAG_BITS, Sequence, read_sequence
from .side cimport reject


cdef struct StringSpan:
    uint32_t start
    uint32_t size


cdef struct ColumnReader:
    const uint32_t* entry  # the next
    uint64_t latest
    const uint64_t* source
    uint64_t* memory
    const uint8_t* text    # that the strings lie in. With a base, it is the output
    StringSpan* strings
    uint32_t n_strings
    uint32_t n_seen
    ColumnFormat format
    const uint8_t* rests   # the text that a string with a base lies in until it is first used
    const uint32_t* heads


cdef inline size_t string_size(const uint8_t* text) noexcept nogil:
    """Most are so short that a call of strlen would take longer."""
    cdef size_t size = 0
    while not zero_bytes(load64(text + size)):
        size += 8
    return size + lowest_bit(zero_bytes(load64(text + size))) // 8


cdef int read_strings(
    StaticReader reader, ColumnReader* column, bint are_lines, TextReader read_text, int depth
) except -1 nogil:
    cdef uint32_t size = reader.side.code_number(SIZE, 0, MOST_ELEMENTS), start = 0, i
    column.n_strings = reader.side.code_number(SIZE, 0, size)
    reader.side.spend(strings_work(size, column.n_strings))
    cdef uint8_t* text = <uint8_t*>reader.arena.take(size, 1)
    read_text(reader, text, size, depth + 1)
    if are_lines:
        swap_endings(text, size)
    column.text, text[size] = text, STRING_END
    column.strings = <StringSpan*>reader.arena.take(column.n_strings, sizeof(StringSpan))
    for i in range(column.n_strings):
        column.strings[i] = StringSpan(start, string_size(text + start))
        start += column.strings[i].size + 1
        if start > size:
            reject(b"a string is missing")
    return 0


cdef const uint32_t* read_for_each(StaticReader reader, uint32_t n_strings) except NULL nogil:
    """A sequence with an entry for each string."""
    cdef Sequence sequence
    read_sequence(reader, &sequence)
    if sequence.count != n_strings:
        reject(b"a sequence and its strings differ in number")
    return sequence.entries


cdef inline uint64_t next_residual(ColumnReader* column) noexcept nogil:
    """A column that has run out stays at its end."""
    cdef uint64_t magnitude = 0, sign
    cdef uint32_t entry, shift = 0
    while True:
        entry = column.entry[0]
        column.entry += <uint8_t>entry != PAST_END
        entry >>= TAG_BITS
        magnitude |= <uint64_t>(entry % IS_NEGATIVE) << shift
        if not unlikely(entry & HAS_MORE and shift < 2 * PART_BITS):
            sign = -<uint64_t>(entry >> PART_BITS & 1)
            return (magnitude ^ sign) - sign
        shift += PART_BITS


cdef inline uint64_t next_value(ColumnReader* column, bint is_string) noexcept nogil:
    cdef uint64_t residual = next_residual(column), guess = column.source[0], value
    cdef uint64_t* slot = column.memory
    if column.format.memory_bits:
        slot = memory_slot(slot, guess, column.format.memory_bits)
        guess = recall(slot, column.n_seen if is_string else column.latest)
    if column.format.is_relative:
        value = guess + residual
    elif is_string:
        value = select_below(residual, FIRST_STRING, column.n_seen, residual - FIRST_STRING)
        value = select_below(residual, NEW_STRING, guess, value)
    else:
        value = select_below(AS_GUESSED, residual, residual - 1 + (residual >> 63), guess)
    slot[0] = flip_sign(value)
    return value


cdef inline uint8_t* put_string(
    uint8_t* out, uint8_t* end, ColumnReader* column, uint64_t number
) except NULL nogil:
    if unlikely((number > column.n_seen) | (number >= column.n_strings)):
        reject(b"a string is missing")
    column.n_seen += number == column.n_seen
    cdef StringSpan string = column.strings[number]
    if string.size <= 16:  # which the slack has room for
        return <uint8_t*>memmove(out, column.text + string.start, 16) + string.size
    if unlikely(string.size > end - out):
        reject(b"its records do not fit")
    return put_bytes(out, column.text + string.start, string.size)


cdef uint8_t* spell_string(
    uint8_t* out, uint8_t* end, ColumnReader* column, const ColumnReader* base
) except NULL nogil:
    """Put a column's next new string together from the latest of its base, and its own rest."""
    cdef uint32_t number = column.n_seen
    if unlikely(number == column.n_strings):
        reject(b"a string is missing")
    cdef StringSpan rest = column.strings[number], borrowed = StringSpan(0, 0)
    cdef const uint8_t* start = column.rests
    if base.n_seen:
        borrowed = base.strings[base.latest]
        start = base.text + borrowed.start
    cdef uint32_t head = column.heads[number] >> TAG_BITS
    cdef uint32_t kept = (head - 1) // N_RISES if head != WHOLE_BASE else borrowed.size
    cdef uint32_t rise = (head - 1) % N_RISES if head != WHOLE_BASE else 0
    head = kept + (rise > 0)
    cdef uint32_t size = head + rest.size
    if unlikely(head > borrowed.size or size > end - out):
        reject(b"a string is misspelled")
    put_bytes(out, start, head)
    out[kept] = start[kept] + rise
    put_bytes(out + head, column.rests + rest.start, rest.size)
    column.strings[number] = StringSpan(out - column.text, size)
    column.n_seen += 1
    return out + size


cdef inline uint8_t* put_number(
    uint8_t* out, uint64_t value, const ColumnFormat* format
) noexcept nogil:
    value *= format.style.unit
    if format.type == DECIMAL_CELL:
        return put_decimal(out, value, &format.style)
    if format.type == CLOCK_CELL:
        return put_clock(out, value, &format.style)
    if format.type == SINGLE_CELL:
        return put_single(out, value, &format.style)
    if format.type == UPPER_HEX_CELL:
        return put_hex(out, value, format.style.width, b"0123456789ABCDEF")
    return put_hex(out, value, format.style.width, b"0123456789abcdef")


cdef int join_records(
    ColumnReader* columns, Sequence steps, const uint32_t* holes, uint8_t* out, uint32_t size
) except -1 nogil:
    cdef uint8_t* end = out + size
    cdef ColumnReader pieces = columns[0]
    cdef ColumnReader* column
    cdef uint64_t piece, value
    cdef uint32_t step
    for step in steps.entries[:steps.count]:
        if unlikely(out > end):
            break
        columns.latest = piece = (step >> TAG_BITS) - 1 if step >> TAG_BITS else pieces.n_seen
        out = put_string(out, end, &pieces, piece)
        column = columns + (holes[piece] >> TAG_BITS)
        if column == columns:
            continue
        if column.format.type != STRING_CELL:
            value = next_value(column, False)
            out = put_number(out, value, &column.format)
        else:
            value = next_value(column, True)
            if column.format.base and value == column.n_seen:
                out = spell_string(out, end, column, columns + column.format.base)
            else:
                out = put_string(out, end, column, value)
        column.latest = value
    return reject(b"its records do not fit") if out != end else 0


cdef int read_records(
    StaticReader reader, uint8_t* out, uint32_t size, TextReader read_text, int depth
) except -1 nogil:
    cdef uint32_t n_columns = reader.side.code_number(SIZE, 0, MOST_COLUMNS - 1) + 1, i
    cdef ColumnReader* columns = <ColumnReader*>reader.arena.zeros(n_columns, sizeof(ColumnReader))
    cdef ColumnReader* column
    cdef Sequence steps, parts
    read_strings(reader, columns, False, read_text, depth)
    cdef const uint32_t* holes = read_for_each(reader, columns.n_strings)
    for i in range(columns.n_strings):
        if holes[i] >> TAG_BITS >= n_columns:
            reject(b"a column is out of range")
    read_sequence(reader, &steps)
    for i in range(1, n_columns):
        column = columns + i
        code_format(reader.side, &column.format, n_columns)
        column.source = &columns[column.format.source].latest
        column.memory = <uint64_t*>reader.arena.zeros(
            1 << column.format.memory_bits, sizeof(uint64_t)
        )
        if column.format.type == STRING_CELL:
            read_strings(reader, column, True, read_text, depth)
        if column.format.base:
            column.rests, column.text = column.text, out
            column.heads = read_for_each(reader, column.n_strings)
        read_sequence(reader, &parts)
        column.entry = parts.entries
    return join_records(columns, steps, holes, out, size)
