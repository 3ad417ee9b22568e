"""Reads the lines of an ARPA file's longer n-grams."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from ..lookup.word_index cimport BOUNDARY, UNKNOWN_WORD, WordIndex, key_of


cdef extern from "Python.h":
    double PyOS_string_to_double(const char* text, char** end, void* overflow) except? -1


def parse_lines(bytes text not None, WordIndex index not None, uint32_t[:, ::1] rows not None,
                float[:, ::1] values not None):
    """Write the ids of each line's n-gram in `rows`, from column 1, and its log probability and
    backoff in `values`. Column 0 says whether a record can hold the n-gram.

    Returns the number of rows. A ValueError carries the fault and its line, counted from 0.
    """
    cdef bytes padded = text + b"\n\0\0\0\0\0\0\0\0"
    cdef char* at = padded
    cdef char* end = at + len(text)
    cdef Py_ssize_t n = 0, line = 0
    try:
        while at < end:
            at = after_blanks(at)
            if at[0] != c"\n":
                if n == rows.shape[0] or n == values.shape[0]:
                    raise IndexError("the arrays are too short")
                at = parse_line(at, index, &rows[n, 0], rows.shape[1] - 1, &values[n, 0])
                n += 1
            at, line = at + 1, line + 1
    except ValueError as error:
        raise ValueError(str(error), line) from None
    return n


cdef char* parse_line(
    char* at, WordIndex index, uint32_t* row, Py_ssize_t length, float* values
) except NULL:
    cdef Py_ssize_t k
    cdef char* word
    values[0], values[1], row[0] = read_number(&at), 0, True
    if values[0] > 0:
        raise ValueError("its probability is above 1")
    for k in range(1, length + 1):
        word = at
        while not is_blank(at[0]) and at[0] != c"\n":
            at += 1
        if at == word:
            raise ValueError(f"it has fewer than {length} words")
        row[k] = index.find(key_of(<uint8_t*>word, at - word, index.seed))
        if row[k] == UNKNOWN_WORD:
            spelling = word[:at - word]
            if spelling in (b"<s>", b"</s>"):
                row[k] = BOUNDARY
                row[0] &= k == (1 if spelling == b"<s>" else length)
            elif spelling not in (b"<unk>", b"<UNK>"):
                raise ValueError(f"{spelling[:40].decode(errors='replace')!r} is not a 1-gram")
        at = after_blanks(at)
    if at[0] != c"\n":
        values[1] = read_number(&at)
    if at[0] != c"\n":
        raise ValueError(f"it has more than {length} words")
    return at


cdef double read_number(char** at) except? -1:
    cdef char* start = at[0]
    cdef double value = read_decimal(at)
    if not (is_blank(at[0][0]) or at[0][0] == c"\n"):
        try:
            value = PyOS_string_to_double(start, at, NULL)
        except ValueError:
            at[0] = start
    if at[0] == start or not value < 1e38 or not (is_blank(at[0][0]) or at[0][0] == c"\n"):
        raise ValueError("a number is missing")
    at[0] = after_blanks(at[0])
    return value


cdef inline double read_decimal(char** at) noexcept:
    """Up to 15 digits, such as -1.25, several times as fast as a full parser."""
    cdef char* digits = at[0] + (at[0][0] == c"-")
    cdef char* end = digits
    cdef char* point = NULL
    cdef int64_t whole = 0, scale = 1
    while end - digits < 15 and (c"0" <= end[0] <= c"9" or end[0] == c"." and point == NULL):
        if end[0] == c".":
            point = end
        else:
            whole, scale = 10 * whole + (end[0] - c"0"), 10 * scale if point != NULL else 1
        end += 1
    if digits != at[0]:
        whole = -whole
    if end - digits > (point != NULL):
        at[0] = end
    return whole / <double>scale


cdef inline bint is_blank(char letter) noexcept:
    return letter == c" " or letter == c"\t"


cdef inline char* after_blanks(char* at) noexcept:
    while is_blank(at[0]):
        at += 1
    return at
