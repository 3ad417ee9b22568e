"""Counts line ends several times as fast as `bytes.count`, and without the GIL."""

from libc.stdint cimport uint8_t

cdef enum:
    STRETCH = 240  # bytes whose count fits in one, so that compilers count 16 at a time


def count_line_ends(const uint8_t[::1] data not None):
    cdef size_t size = data.shape[0], total = 0, start = 0, i
    cdef const uint8_t* text = &data[0] if size else NULL
    cdef uint8_t count
    with nogil:
        while start + STRETCH <= size:
            count = 0
            for i in range(STRETCH):
                count += (text + start)[i] == c"\n"
            total, start = total + count, start + STRETCH
        for i in range(start, size):
            total += text[i] == c"\n"
    return total
