"""Finds the cells of a table, a log or a text with blobs in it, and the column of each."""

from libc.stdint cimport uint64_t

from ...codecs.fastest.bits cimport lowest_bit
from ...codecs.fastest.records cimport MOST_COLUMNS
from .cursor cimport CellCursor, add_cell, add_field, next_bit, run_start
from .fields cimport FieldPlan, closing_quote, plan_fields
from .logs cimport KEY_BITS, KeyedColumn, LogMaps, NextPiece, split_log
from .masks cimport mark_bytes

cdef enum:
    LONGEST_BLOB = 1 << 12


cdef uint32_t split_table(
    CellCursor* shared, const uint64_t* stops, size_t size, CellSplitter splitter,
    const FieldPlan* plans,
) noexcept nogil:
    """Return the number of columns."""
    cdef CellCursor cursor = shared[0]
    cdef const uint8_t* text = cursor.text
    cdef const FieldPlan* field = plans
    cdef const FieldPlan* last = plans + splitter.n_columns - 1
    cdef size_t start = 0, line = 0, closed = 0, end, stop, i
    cdef bint ends_line
    cdef uint64_t word
    for i in range(size // 64 + 1):
        word = stops[i]
        while word:
            end = stop = 64 * i + lowest_bit(word)
            word &= word - 1
            if stop < closed:
                continue
            ends_line = text[stop] == c"\n"
            if ends_line or not field.joins_next:
                if ends_line:
                    end -= end > start and text[end - 1] == c"\r"
                if field.drops_quotes and closed > start:
                    start, end = start + 1, closed
                add_field(&cursor, start, end, field.column, splitter.n_columns + field.column)
                start = stop + 1
            field += field < last
            if ends_line:
                line += 1
                if line == splitter.n_lines:
                    field, line = plans, 0
            if text[stop + 1] == c'"' and splitter.n_lines == 1:
                closed = closing_quote(PaddedText(text, size), stop + 1, splitter.delimiter)
    shared[0] = cursor
    return 2 * splitter.n_columns + 1


cdef uint32_t split_blobs(CellCursor* cursor, const uint64_t* inside, size_t size) noexcept nogil:
    """It is enough to look at one byte in each stretch as long as the shortest blob."""
    cdef size_t at = 0, start, end = 0
    while at < size:
        if inside[at // 64] >> at % 64 & 1:
            start, end = run_start(inside, at, end), next_bit(inside, at, ~0ULL)
            while end - start >= LEAST_BLOB:
                add_cell(cursor, start, min(start + LONGEST_BLOB, end), 1)
                start = min(start + LONGEST_BLOB, end)
        at = max(at, end) + LEAST_BLOB
    return 2


cdef uint64_t* map_bytes(Arena arena, PaddedText text, const char* ranges) except NULL nogil:
    cdef size_t n_words = text.size // 64 + 1, done = 0
    cdef uint64_t* bitmap = <uint64_t*>arena.take(n_words, sizeof(uint64_t))
    while done < n_words:  # each range is a pass, so the text should stay in the cache
        mark_bytes(text.start + 64 * done, min(n_words - done, 256U), ranges, bitmap + done)
        done += 256
    return bitmap


cdef bint split_cells(
    Arena arena, PaddedText text, CellSplitter splitter, CellList* found
) except -1 nogil:
    cdef size_t most = text.size // 3
    found.cells = <CellSpan*>arena.take(most + 1, sizeof(CellSpan))
    cdef uint64_t top = arena.other.top
    cdef CellCursor cursor = CellCursor(text.start, found.cells, found.cells + most)
    cdef char[5] stops = [c"\n", c"\n", splitter.delimiter, splitter.delimiter, 0]
    cdef KeyedColumn* keyed
    cdef NextPiece* nexts
    cdef LogMaps maps
    if splitter.type == TABLE_SPLITTER:
        found.n_columns = split_table(
            &cursor, map_bytes(arena.other, text, stops), text.size, splitter,
            plan_fields(arena.other, text, splitter),
        )
    elif splitter.type == BLOB_SPLITTER:
        found.n_columns = split_blobs(
            &cursor, map_bytes(arena.other, text, blob_bytes()), text.size
        )
    else:
        maps.starts = map_bytes(arena.other, text, b"09\"\"''>>")
        maps.inside = map_bytes(arena.other, text, b"09AZaz-.__")
        maps.starts[text.size // 64] |= 1ULL << text.size % 64
        keyed = <KeyedColumn*>arena.other.zeros(1 << KEY_BITS, sizeof(KeyedColumn))
        nexts = <NextPiece*>arena.other.zeros(MOST_COLUMNS, sizeof(NextPiece))
        found.n_columns = split_log(&cursor, maps, text.size, keyed, nexts)
    found.count = cursor.next - found.cells
    arena.other.release(top)
    arena.shrink(found.cells, found.count + 1, sizeof(CellSpan))
    return found.count < most
