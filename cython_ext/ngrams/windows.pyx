"""Sorts the windows of a stream of ids. A window ends with the first boundary after its start."""

cimport cython
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..lookup.level cimport bit_length
from ..lookup.word_index cimport BOUNDARY
from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from ..runtime.sorting cimport sort_by_digits, sort_by_insertion
from .counter cimport HELD_OUT

cdef enum:
    FEW = 32  # items that are sorted by insertion
    AHEAD = 16
    ID = HELD_OUT - 1  # masks the mark off an id


@cython.final
cdef class SortedWindows:
    """The `count` windows of `length` ids that start at 1, 1 + `step`, and so on."""
    cdef const uint32_t[::1] ids
    cdef Buffer items  # where each window starts, under the id that is being compared
    cdef int length, id_bits
    cdef readonly size_t count

    def __init__(self, const uint32_t[::1] ids not None, size_t count, size_t step, int length,
                 uint32_t n_words):
        if ids.shape[0] > UINT32_MAX or count and (count - 1) * step + length >= <size_t>len(ids):
            raise ValueError("the windows do not fit the ids")
        self.ids, self.count, self.length = ids, count, length
        self.id_bits = bit_length(n_words - 1)
        self.items = Buffer()
        self.items.reserve(count, sizeof(uint64_t))
        cdef Buffer spare = Buffer()
        spare.reserve(count, sizeof(uint64_t))
        cdef uint64_t* items = <uint64_t*>self.items.data
        cdef size_t i
        with nogil:
            for i in range(count):
                items[i] = 1 + i * step
            if count:
                sort_from(self, items, <uint64_t*>spare.data, count, 0)

    def rows(self, size_t start, uint32_t[:, ::1] out not None):
        """Write windows from number `start` on: the id before each with its mark, its ids, and
        boundaries to fill the row.
        """
        if out.shape[1] != self.length + 1 or start + out.shape[0] > self.count:
            raise ValueError("the rows do not fit the windows")
        cdef const uint64_t* items = <uint64_t*>self.items.data + start
        cdef const uint32_t* window
        cdef uint32_t* row
        cdef uint32_t inside
        cdef size_t n = out.shape[0], i
        cdef int k
        with nogil:
            for i in range(n):
                prefetch(&self.ids[<uint32_t>items[min(i + AHEAD, n - 1)]])
                window, row = &self.ids[<uint32_t>items[i] - 1], &out[i, 0]
                row[0], row[1], inside = window[0], window[1] & ID, ID
                for k in range(2, self.length + 1):
                    row[k] = window[k] & inside
                    inside = ID if row[k] != BOUNDARY else 0


cdef void sort_from(
    SortedWindows self, uint64_t* items, uint64_t* spare, size_t n, int depth
) noexcept nogil:
    """Sort windows that agree in their first `depth` ids."""
    cdef const uint32_t* ids = &self.ids[0] + depth
    cdef size_t i, start = 0
    for i in range(n):
        items[i] = <uint64_t>(ids[<uint32_t>items[i]] & ID) << 32 | <uint32_t>items[i]
    if n <= FEW:
        sort_by_insertion(items, n)
    else:
        sort_by_digits(items, spare, n, 32, self.id_bits)
    if depth + 1 == self.length:
        return
    for i in range(1, n + 1):
        if i == n or items[i] >> 32 != items[start] >> 32:
            if i - start > 1 and (depth == 0 or items[start] >> 32 != BOUNDARY):
                sort_from(self, items + start, spare, i - start, depth + 1)
            start = i
