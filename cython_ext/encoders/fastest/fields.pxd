# Finds which fields of a table are best kept together, on a sample of its rows.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport golden_hash
from .cells cimport CellSplitter
from .distinct cimport count_distinct, hash_bytes
from .lines cimport next_line
from .masks cimport PaddedText

cdef enum:
    MOST_ROWS = 192
    LEAST_ROWS = 32
    ROW_SHARE = 16  # of the text, at most

    # How often each value must come in the sample. Numbers lose more, such as their differences.
    NAME_REPEATS = 2
    NUMBER_REPEATS = 3

    IS_QUOTED = 1
    IS_NAME = 2
    N_FLAGS = 2


cdef struct FieldPlan:
    uint32_t column
    bint joins_next
    bint drops_quotes  # into the pieces. If only some rows have them, they cost less in the cells


cdef inline size_t closing_quote(PaddedText text, size_t start, uint8_t delimiter) noexcept nogil:
    """Of the field that a quote opens at `start`. If none ends a field, `start` again."""
    cdef const uint8_t* at = text.start + start
    while True:
        at = <const uint8_t*>memchr(at + 1, c'"', text.start + text.size - at - 1)
        if at == NULL:
            return start
        if at[1] == delimiter or at[1] == c"\n" or at[1] == c"\r":
            return at - text.start
        if at[1] == c'"':
            at += 1
        elif (at - 1)[0] != c"\\":
            return start


cdef inline size_t hash_row(
    PaddedText text, size_t at, CellSplitter splitter, uint64_t* hashes, size_t* n_found
) noexcept nogil:
    """Hash each field, above its flags, and count those that are there. Return the row's end."""
    cdef const uint8_t* first
    cdef size_t start, field
    n_found[0] = 1
    for field in range(splitter.n_columns):
        start = at
        if text.start[at] == c'"':
            at = closing_quote(text, at, splitter.delimiter)
        while at < text.size and text.start[at] != splitter.delimiter and text.start[at] != c"\n":
            at += 1
        first = text.start + start
        hashes[field * MOST_ROWS] = (
            hash_bytes(first, at - start, 0) << N_FLAGS
            | IS_QUOTED * (first[0] == c'"') | IS_NAME * (first[first[0] in b' "'] >= c"A")
        )
        if text.start[at] == splitter.delimiter:
            at, n_found[0] = at + 1, n_found[0] + 1
    return at


cdef inline size_t hash_rows(
    PaddedText text, CellSplitter splitter, uint64_t* hashes
) noexcept nogil:
    """Return their number. A line with few fields is left out, as it may start within quotes."""
    cdef const uint8_t* end = text.start + text.size
    cdef size_t n_rows = 0, n_read = 0, n_found, start, i
    for i in range(1, 3 * MOST_ROWS):
        start = text.size * (golden_hash(i) >> 32) >> 32
        start = next_line(text.start + start, end) - text.start
        n_read += hash_row(text, start, splitter, hashes + n_rows, &n_found) - start
        n_rows += 3 * n_found >= splitter.n_columns
        if n_rows == MOST_ROWS or n_read >= 4096 + text.size // ROW_SHARE:
            break
    return n_rows


cdef inline bint join_if_few(uint64_t* joint, const uint64_t* next, uint32_t n_rows) noexcept nogil:
    """If two cells take few values together, one cell is as small, and takes half the time."""
    cdef uint32_t row, n_names = 0
    for row in range(n_rows):
        n_names += joint[row] & next[row] & IS_NAME != 0
        joint[row] = (golden_hash(joint[row] ^ joint[row] >> 32) << N_FLAGS) ^ next[row]
    return count_distinct(joint, n_rows) <= n_rows // (
        NAME_REPEATS if 2 * n_names > n_rows else NUMBER_REPEATS
    )


cdef inline FieldPlan* plan_fields(
    Arena arena, PaddedText text, CellSplitter splitter
) except NULL nogil:
    cdef size_t n_fields = splitter.n_columns, n_quoted, field, row
    cdef FieldPlan* plans = <FieldPlan*>arena.zeros(n_fields, sizeof(FieldPlan))
    cdef uint64_t* hashes = <uint64_t*>arena.take(n_fields * MOST_ROWS, sizeof(uint64_t))
    cdef uint64_t joint[MOST_ROWS]
    cdef size_t n_rows = hash_rows(text, splitter, hashes) if splitter.n_lines == 1 else 0
    for field in range(n_fields):
        n_quoted = 0
        for row in range(n_rows):
            n_quoted += hashes[row] & IS_QUOTED
        plans[field].drops_quotes = 4 * n_quoted > 3 * n_rows
        if field and plans[field - 1].joins_next:
            plans[field].column, plans[field].drops_quotes = plans[field - 1].column, False
        else:
            plans[field].column = field + 1
            memcpy(joint, hashes, n_rows * sizeof(uint64_t))
        hashes += MOST_ROWS
        if n_rows >= LEAST_ROWS and field + 2 < n_fields:
            plans[field].joins_next = join_if_few(joint, hashes, n_rows)
    return plans
