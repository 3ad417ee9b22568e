"""Rows of numbers and labels as text. In Python, printing scores takes longer than finding them."""

from libc.math cimport isfinite
from libc.string cimport memcpy, memmove, memset

from ..runtime.buffer cimport Buffer
from .decimals cimport LONGEST_DECIMAL, put_decimal


cdef struct CellLayout:
    const char* before
    size_t size, width
    int places
    bint has_labels


def format_rows(const double[:, ::1] values not None, list columns not None, bytes end not None,
                bytes infinite not None):
    """`values` has a row for each column. A column is the bytes that precede it, its places after
    the point, its least width, and None or else the list of bytes that its values index.
    """
    cdef Buffer layouts = Buffer(), text = Buffer()
    cdef CellLayout* layout = <CellLayout*>layouts.reset(len(columns), sizeof(CellLayout))
    cdef size_t longest = len(end), size
    cdef list labels = [column[3] for column in columns]
    cdef bytes label
    cdef char* out
    cdef Py_ssize_t row, k
    if values.shape[0] != len(columns):
        raise ValueError("each column needs a layout")
    for k, (before, places, width, _) in enumerate(columns):
        layout[k] = CellLayout(<bytes?>before, len(before), width, places, labels[k] is not None)
        longest += layout[k].size + max(width, len(infinite), LONGEST_DECIMAL)
    text.reserve(values.shape[1] // 4, longest)
    for row in range(values.shape[1]):
        text.reserve(longest, 1)
        out = text.data + text.size
        for k in range(values.shape[0]):
            out = put(out, layout[k].before, layout[k].size)
            if layout[k].has_labels:
                if not 0 <= values[k, row] < len(<list?>labels[k]):
                    raise ValueError("a value has no label")
                label, text.size = (<list>labels[k])[<Py_ssize_t>values[k, row]], out - text.data
                text.reserve(len(label) + longest, 1)
                out = put(text.data + text.size, label, len(label))
                continue
            if isfinite(values[k, row]):
                size = put_decimal(out, values[k, row], layout[k].places) - out
            else:
                size = put(out, infinite, len(infinite)) - out
            if size < layout[k].width:
                memmove(out + layout[k].width - size, out, size)
                memset(out, c" ", layout[k].width - size)
            out += max(size, layout[k].width)
        text.size = put(out, end, len(end)) - text.data
    return bytes(text)


cdef inline char* put(char* out, const char* text, size_t size) noexcept nogil:
    memcpy(out, text, size)
    return out + size
