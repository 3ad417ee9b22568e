"""Splits delimited tables, SQL dumps with their INSERT and COPY rows, and JSON."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcmp

from ...mixing.hashing cimport combine
from .letters cimport behind, hash_text
from .sheet cimport Sheet

cdef enum:
    TEXT_KEY = 1  # for the lines of a dump that are not rows
    LONGEST_LIST = 32  # the values after these in a field share a column


cdef const uint8_t* skip_quoted(
    const uint8_t* at, const uint8_t* end, uint8_t delimiter
) noexcept nogil:
    """The end of the field that a quote opens, or `at` if it does not close as a field should."""
    cdef const uint8_t* quote = at
    while True:
        quote = <const uint8_t*>memchr(quote + 1, c'"', end - quote - 1)
        if quote == NULL:
            return at
        quote += 1
        if quote[0] != c'"':
            return quote if quote[0] in (delimiter, c"\n", c"\r") else at


cdef const uint8_t* split_row(
    Sheet sheet, const uint8_t* at, uint8_t delimiter, uint32_t key, uint32_t last_key,
    bint has_quotes,
) except NULL nogil:
    """Return the start of the next row."""
    cdef const uint8_t* start
    while True:
        start = at
        if has_quotes and at[0] == c'"':
            at = skip_quoted(at, sheet.end, delimiter)
        while at[0] != delimiter and at[0] != c"\n":
            at += 1
        if at[0] == c"\n":
            sheet.add_cell(start, at - (at > start and behind(at, 1) == c"\r"), key)
            sheet.end_record(at + 1)
            return at + 1
        sheet.add_cell(start, at, key)
        at, key = at + 1, key + (key != last_key)


def split_table(Sheet sheet not None, uint8_t delimiter, uint32_t n_apart):
    """The fields after the first `n_apart` of a row share one column."""
    cdef const uint8_t* at = sheet.start
    with nogil:
        while at < sheet.end:
            at = split_row(sheet, at, delimiter, 0, n_apart, True)


cdef const uint8_t* split_compound(
    Sheet sheet, const uint8_t* at, uint8_t delimiter, uint32_t field
) except NULL nogil:
    """Split a field such as `0/1:7,5` or `DP=12;AF=0.5` into its values. Return its end."""
    cdef const uint8_t* first = at
    cdef const uint8_t* start = at
    cdef uint32_t group = 0, place = 0  # a comma starts the next place of a group
    while True:
        while at[0] != delimiter and at[0] not in b"\n\r:;,=":
            at += 1
        if at[0] == c"=":
            group, place = hash_text(start, at), 0
        else:
            sheet.add_cell(start, at, combine(combine(field, group), place))
            if at[0] == delimiter or at[0] in b"\n\r":
                break
            group += at[0] != c","
            place = min(place + 1, <uint32_t>LONGEST_LIST) if at[0] == c"," else 0
        start = at = at + 1
    if start != first and at[0] == delimiter:  # or each mix of such fields would be a template
        sheet.end_record(at + 1)
    return at + (at[0] == c"\r" and at[1] == c"\n")


def split_compound_table(Sheet sheet not None, uint8_t delimiter, uint32_t n_apart):
    """As `split_table`, for fields that each hold several values, and have no quotes."""
    cdef const uint8_t* at = sheet.start
    cdef uint32_t field = 0
    with nogil:
        while at < sheet.end:
            at = split_compound(sheet, at, delimiter, field) + 1
            field += field != n_apart
            if behind(at, 1) == c"\n":
                sheet.end_record(at)
                field = 0
        if sheet.taken < sheet.end or sheet.record < sheet.n_cells():
            sheet.end_record(sheet.end)


cdef inline bint is_insert(const uint8_t* line) noexcept nogil:
    return memcmp(line, b"INSERT ", 7) == 0 or memcmp(line, b"insert ", 7) == 0


cdef const uint8_t* skip_blanks(const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end and at[0] in b" \t\r\n":
        at += 1
    return at


cdef const uint8_t* find_values(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """The end of the keyword, or NULL."""
    while at + 6 <= end:
        if memcmp(at, b"VALUES", 6) == 0 or memcmp(at, b"values", 6) == 0:
            if behind(at, 1) in b" )" and at[6] in b" (\r\n":
                return at + 6
        at += 1
    return NULL


cdef const uint8_t* skip_value(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """Go to the comma or bracket after a value. A damaged one ends at the next statement."""
    cdef int depth = 0
    cdef bint quoted = False
    while at < end and not (at[0] == c"\n" and is_insert(at + 1)):
        if at[0] == c"'":
            quoted = not quoted
        elif quoted:
            # MySQL escapes with a backslash. In other dumps a string may end with one.
            at += at[0] == c"\\" and (at[1] == c"\\" or at[1] == c"'" and at[2] not in b",)")
        elif at[0] in b",)" and depth == 0:
            break
        else:
            depth += (at[0] == c"(") - (at[0] == c")")
        at += 1
    return at


cdef const uint8_t* split_tuple(Sheet sheet, const uint8_t* at, uint32_t key) except NULL nogil:
    """From its opening bracket. Return the end of the record."""
    cdef const uint8_t* start
    while True:
        start = skip_blanks(at + 1, sheet.end)
        at = skip_value(start, sheet.end)
        sheet.add_cell(start, at, key)
        key += 1
        if at[0] != c",":
            break
    while at < sheet.end and at[0] in b"),;\r":
        at += 1
    at += at[0] == c"\n"
    sheet.end_record(at)
    return at


def split_dump(Sheet sheet not None):
    cdef const uint8_t* at = sheet.start
    cdef const uint8_t* line_end = NULL
    cdef const uint8_t* values
    cdef uint32_t table = combine(0, 0)
    with nogil:
        while at < sheet.end:
            if line_end < at:
                line_end = <const uint8_t*>memchr(at, c"\n", sheet.end + 1 - at)
            values = find_values(at, line_end) if is_insert(at) else NULL
            if values:
                table = combine(0, hash_text(at, values))
            values = skip_blanks(values, sheet.end) if values else skip_blanks(at, line_end)
            if values[0] == c"(":
                at = split_tuple(sheet, values, table)
            elif memchr(at, c"\t", line_end - at):
                at = split_row(sheet, at, c"\t", table, table - 1, False)
            else:
                if memcmp(at, b"COPY ", 5) == 0:
                    table = combine(0, hash_text(at, line_end))
                sheet.add_cell(at, line_end, TEXT_KEY)
                sheet.end_record(line_end + 1)
                at = line_end + 1


cdef enum:
    DEEPEST = 32
    LONGEST_TUPLE = 4  # the elements of an array after these share a column, each in a record


cdef struct JsonLevel:
    uint32_t path
    uint32_t key    # in an object
    uint32_t index  # in an array
    bint is_array


cdef const uint8_t* skip_string(const uint8_t* at) noexcept nogil:
    at += 1
    while at[0] != c'"' and at[0] != c"\n":
        at += 1 + (at[0] == c"\\" and at[1] != c"\n")
    return at + (at[0] == c'"')


cdef inline uint32_t path_of(const JsonLevel* level) noexcept nogil:
    cdef uint32_t place = min(level.index, <uint32_t>LONGEST_TUPLE)
    return combine(level.path, place if level.is_array else level.key)


def split_json(Sheet sheet not None, size_t room):
    """Keys and punctuation make the templates, and a value's path names its column.

    A record is a line. Keys that come and go would make a template of every line, so this gives
    up, and returns False, once templates take more than `room` bytes. With no room at all, a
    record is one key with its value.
    """
    cdef const uint8_t* at = sheet.start
    cdef const uint8_t* start
    cdef JsonLevel[DEEPEST] levels
    cdef JsonLevel* level = levels
    level[0] = JsonLevel(0, 0, 0, False)
    with nogil:
        while at < sheet.end:
            if room and sheet.plan.templates.text.size + sheet.draft.size > room:
                with gil:
                    return False
            start = at
            at += 1
            if start[0] == c'"':
                at = skip_string(start)
                if at[at[0] == c" "] == c":":
                    level.key = hash_text(start, at)
                else:
                    sheet.add_cell(start, at, path_of(level))
            elif start[0] in b"{[":
                if level < levels + DEEPEST - 1:
                    level[1] = JsonLevel(level.path if level.is_array else path_of(level), 0, 0,
                                         start[0] == c"[")
                    level += 1
            elif start[0] in b"}]":
                level -= level > levels
            elif start[0] == c",":
                level.index += 1
                if at[0] not in b"\r\n" and (room == 0 or level.is_array and (
                    level.index >= LONGEST_TUPLE or behind(start, 1) in b"}]"
                )):
                    sheet.end_record(at)
            elif start[0] == c"\n":
                sheet.end_record(at)
                if at[0] in b"{[":
                    level = levels
            elif start[0] not in b": \t\r":
                while at[0] not in b',}]"\r\n':
                    at += 1
                sheet.add_cell(start, at, path_of(level))
        if sheet.taken < sheet.end or sheet.record < sheet.n_cells():
            sheet.end_record(sheet.end)
    return True
