"""Rows of numbers as text. In Python, printing a line's scores takes longer than finding them."""

from libc.math cimport isfinite
from libc.string cimport memcpy, memmove, memset

from ..runtime.buffer cimport Buffer
from .decimals cimport LONGEST_DECIMAL, put_decimal


cdef struct Column:
    const char* before
    size_t size, width
    int places


def format_rows(const double[:, ::1] values not None, list columns not None, bytes end not None,
                bytes infinite not None):
    """Each column is the bytes that precede it, its places after the point and its least width."""
    cdef Buffer layout = Buffer(), text = Buffer()
    cdef Column* column = <Column*>layout.reset(len(columns), sizeof(Column))
    cdef size_t end_size = len(end), infinite_size = len(infinite), longest = end_size, size
    cdef const char* end_bytes = end
    cdef const char* infinite_bytes = infinite
    cdef Py_ssize_t row, k
    if values.shape[1] != len(columns):
        raise ValueError("each column needs a layout")
    for k, (before, places, width) in enumerate(columns):
        column[k] = Column(<bytes?>before, len(before), width, places)
        longest += column[k].size + max(column[k].width, infinite_size, <size_t>LONGEST_DECIMAL)
    text.reserve(values.shape[0], longest)
    cdef char* out = text.data
    with nogil:
        for row in range(values.shape[0]):
            for k in range(values.shape[1]):
                out = put(out, column[k].before, column[k].size)
                if isfinite(values[row, k]):
                    size = put_decimal(out, values[row, k], column[k].places) - out
                else:
                    size = put(out, infinite_bytes, infinite_size) - out
                if size < column[k].width:
                    memmove(out + column[k].width - size, out, size)
                    memset(out, c" ", column[k].width - size)
                out += max(size, column[k].width)
            out = put(out, end_bytes, end_size)
    return text.data[:out - text.data]


cdef inline char* put(char* out, const char* text, size_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size
