"""Decodes a text that is stored as pieces, with a cell from some column after each."""

from libc.string cimport memchr

from ...runtime.hints cimport unlikely
from .bits cimport put_bytes
from .numerals cimport put_clock, put_decimal
from .sequence cimport MOST_ELEMENTS, PAST_END, TAG_BITS, Sequence, read_sequence
from .side cimport reject


cdef struct ColumnReader:
    const uint32_t* entry  # the next
    ColumnFormat format
    const uint8_t* text
    uint32_t* starts       # of each string, and of one more
    uint32_t n_strings
    uint32_t n_seen


cdef struct RecordState:
    ColumnReader* columns
    uint64_t* latest  # by column
    uint64_t* memory
    int memory_bits


cdef int read_strings(
    StaticReader reader, ColumnReader* column, uint8_t ending, TextReader read_text, int depth
) except -1 nogil:
    cdef uint32_t size = reader.side.code_number(SIZE, 0, MOST_ELEMENTS), i
    column.n_strings = reader.side.code_number(SIZE, 0, size)
    reader.side.spend(size // 4 + column.n_strings)
    cdef uint8_t* text = <uint8_t*>reader.arena.take(size, 1)
    cdef const uint8_t* end
    read_text(reader, text, size, depth + 1)
    column.text = text
    column.starts = <uint32_t*>reader.arena.take(column.n_strings + 1, sizeof(uint32_t))
    column.starts[0] = 0
    for i in range(column.n_strings):
        end = <const uint8_t*>memchr(text + column.starts[i], ending, size - column.starts[i])
        if end == NULL:
            reject(b"a string is missing")
        column.starts[i + 1] = end + 1 - text
    return 0


cdef inline uint64_t next_residual(ColumnReader* column) noexcept nogil:
    """A column that has run out stays at its end."""
    cdef uint64_t magnitude = 0
    cdef uint32_t entry, shift = 0
    while True:
        entry = column.entry[0]
        column.entry += <uint8_t>entry != PAST_END
        entry >>= TAG_BITS
        magnitude |= <uint64_t>(entry % IS_NEGATIVE) << shift
        if not unlikely(entry & HAS_MORE and shift < 2 * PART_BITS):
            return -magnitude if entry & IS_NEGATIVE else magnitude
        shift += PART_BITS


cdef inline uint64_t next_value(RecordState* state, uint32_t number) noexcept nogil:
    cdef ColumnReader* column = state.columns + number
    cdef uint64_t residual = next_residual(column), value
    cdef uint64_t* guess = state.latest + column.format.source
    if column.format.is_keyed:
        guess = state.memory + memory_slot(guess[0], number, state.memory_bits)
    if column.format.is_relative:
        value = guess[0] + residual
    elif column.format.type == STRING_CELL:
        value = column.n_seen if residual == NEW_STRING else residual - FIRST_STRING
        column.n_seen += residual == NEW_STRING
        value = guess[0] if residual == AS_GUESSED else value
    else:
        value = guess[0] if residual == AS_GUESSED else residual - 1 + (residual >> 63)
    if column.format.is_keyed:
        guess[0] = value
    state.latest[number] = value
    return value


cdef inline uint8_t* put_string(
    uint8_t* out, uint8_t* end, const ColumnReader* column, uint64_t number
) except NULL nogil:
    if unlikely(number >= column.n_strings):
        reject(b"a string is missing")
    cdef uint32_t start = column.starts[number], size = column.starts[number + 1] - 1 - start
    if unlikely(size > end - out):
        reject(b"its records do not fit")
    return put_bytes(out, column.text + start, size)


cdef int join_records(
    RecordState state, Sequence pieces, const uint32_t* holes, uint8_t* out, uint32_t size
) except -1 nogil:
    cdef uint8_t* end = out + size
    cdef const ColumnReader* column
    cdef uint64_t piece, value
    cdef uint32_t n_seen = 0, number, i
    for i in range(pieces.count):
        piece = pieces.entries[i] >> TAG_BITS
        piece, n_seen = piece - 1 if piece else n_seen, n_seen + (piece == 0)
        out = put_string(out, end, state.columns, piece)
        state.latest[0] = piece
        number = holes[piece] >> TAG_BITS
        if number == 0:
            continue
        column, value = state.columns + number, next_value(&state, number)
        if column.format.type == STRING_CELL:
            out = put_string(out, end, column, value)
        elif column.format.type == DECIMAL_CELL:
            out = put_decimal(out, value, &column.format.style)
        else:
            out = put_clock(out, value, &column.format.style)
        if unlikely(out > end):
            break
    return reject(b"its records do not fit") if out != end else 0


cdef int read_records(
    StaticReader reader, uint8_t* out, uint32_t size, TextReader read_text, int depth
) except -1 nogil:
    cdef uint32_t n_columns = reader.side.code_number(SIZE, 0, MOST_COLUMNS - 1) + 1, i
    cdef RecordState state
    cdef Sequence holes, pieces, cells
    state.memory_bits = reader.side.code_number(SIZE, 0, MOST_MEMORY_BITS - 1) + 1
    reader.side.spend(2 << state.memory_bits)
    state.memory = <uint64_t*>reader.arena.zeros(1 << state.memory_bits, sizeof(uint64_t))
    state.latest = <uint64_t*>reader.arena.zeros(n_columns, sizeof(uint64_t))
    state.columns = <ColumnReader*>reader.arena.zeros(n_columns, sizeof(ColumnReader))
    read_strings(reader, state.columns, PIECE_END, read_text, depth)
    read_sequence(reader, &holes)
    if holes.count != state.columns.n_strings:
        reject(b"its pieces and their columns differ in number")
    for i in range(holes.count):
        if holes.entries[i] >> TAG_BITS >= n_columns:
            reject(b"a column is out of range")
    read_sequence(reader, &pieces)
    for i in range(1, n_columns):
        code_format(reader.side, &state.columns[i].format, n_columns)
        if state.columns[i].format.type == STRING_CELL:
            read_strings(reader, state.columns + i, CELL_END, read_text, depth)
        read_sequence(reader, &cells)
        state.columns[i].entry = cells.entries
    return join_records(state, pieces, holes.entries, out, size)
