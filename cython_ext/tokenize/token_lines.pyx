"""Formats per-token results as lines of text, ten times as fast as Python does."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer

cdef int DECIMALS = 9
cdef uint64_t SCALE = 10**9
cdef double MAX_BITS = 1e9
cdef size_t NUMBER_ROOM = 80  # for the three numbers of a line


cdef inline char* put_text(char* out, bytes text) noexcept:
    memcpy(out, <char*>text, len(text))
    return out + len(text)


cdef inline char* put_number(char* out, uint64_t value, int least_digits) noexcept nogil:
    cdef char[20] digits
    cdef int count = 0, i
    while value or count < least_digits:
        digits[count] = c"0" + value % 10
        value //= 10
        count += 1
    for i in range(count):
        out[i] = digits[count - 1 - i]
    return out + count


def format_lines(
    tuple pieces not None,
    uint64_t position,
    const int64_t[::1] offsets not None,
    list cells not None,
    const int64_t[::1] cell_of not None,
    const uint8_t[::1] new not None,
    const double[::1] bits not None,
):
    """One line for each token: its position (from `position` on), offset, cell and bits.

    `pieces` is the text before the position, before the offset, before the cell,
    before the bits of an old token and of a new one, and at the end of the line.
    """
    cdef bytes opening, before_offset, before_cell, if_old, if_new, closing, cell
    opening, before_offset, before_cell, if_old, if_new, closing = pieces
    cdef size_t room = NUMBER_ROOM + len(b"".join(pieces))
    cdef Py_ssize_t count = bits.shape[0], i
    if not count == offsets.shape[0] == cell_of.shape[0] == new.shape[0]:
        raise ValueError("the columns differ in length")
    cdef Buffer lines = Buffer()
    cdef char* out
    cdef uint64_t scaled
    for i in range(count):
        if not (0 <= cell_of[i] < len(cells) and -1e-9 < bits[i] < MAX_BITS):
            raise ValueError(f"token {position + i} has no cell, or impossible bits")
        cell = cells[cell_of[i]]
        lines.reserve(room + len(cell), 1)
        out = put_number(put_text(lines.data + lines.size, opening), position + i, 1)
        out = put_number(put_text(out, before_offset), offsets[i], 1)
        out = put_text(put_text(put_text(out, before_cell), cell), if_new if new[i] else if_old)
        scaled = <uint64_t>(max(bits[i], 0.0) * SCALE + 0.5)
        out = put_number(out, scaled // SCALE, 1)
        out[0] = c"."
        out = put_text(put_number(out + 1, scaled % SCALE, DECIMALS), closing)
        lines.size = out - lines.data
    return bytes(lines)
