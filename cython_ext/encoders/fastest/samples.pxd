# Takes a sample of each column's cells, from runs of cells all over a text.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport golden_hash
from ...runtime.hints cimport unlikely
from .cells cimport CellList, CellSpan

cdef enum:
    N_SAMPLES = 128       # at most. A full sample has at least half as many
    RUN = 256             # cells in a row
    LEAST_READ = 1 << 15  # cells, and beyond those one in MOST_STRIDE
    MOST_STRIDE = 8
    CHANGE_SPACING = 20


cdef struct ColumnSample:
    uint32_t count  # of the column's cells, roughly
    uint32_t mask   # a cell is taken when the count has none of these bits
    uint32_t n_taken
    CellSpan* cells


cdef inline void add_to_sample(ColumnSample* sample, CellSpan cell) noexcept nogil:
    """A full sample drops every other cell, and takes half as many from then on."""
    cdef uint32_t i
    sample.cells[sample.n_taken] = cell
    sample.n_taken += 1
    if sample.n_taken == N_SAMPLES:
        sample.n_taken, sample.mask = N_SAMPLES // 2, 2 * sample.mask + 1
        for i in range(N_SAMPLES // 2):
            sample.cells[i] = sample.cells[2 * i + 1]


cdef inline ColumnSample* sample_columns(Arena arena, CellList found) except NULL nogil:
    """The gaps between the runs vary, so that they keep out of step with the rows of a table."""
    cdef ColumnSample* samples = <ColumnSample*>arena.zeros(found.n_columns, sizeof(ColumnSample))
    cdef ColumnSample* sample
    cdef size_t stride = min(1 + found.count // LEAST_READ, <size_t>MOST_STRIDE), first = 0, i
    for i in range(found.n_columns):
        samples[i].cells = <CellSpan*>arena.take(N_SAMPLES, sizeof(CellSpan))
    while first < found.count:
        for i in range(first, min(first + RUN, found.count)):
            sample = samples + found.cells[i].column
            sample.count += 1
            if unlikely(sample.count & sample.mask == 0):
                add_to_sample(sample, found.cells[i])
        first += RUN + (2 * RUN * (stride - 1) * (golden_hash(first) >> 32) >> 32)
    for i in range(found.n_columns):
        samples[i].count *= stride
    return samples


cdef inline bint seldom_changes(const uint8_t* text, const ColumnSample* sample) noexcept nogil:
    """Like the date in a log."""
    cdef const CellSpan* cells = sample.cells
    cdef uint32_t n_changes = 0, i
    for i in range(1, sample.n_taken):
        n_changes += cells[i].size != cells[i - 1].size or memcmp(
            text + cells[i].start, text + cells[i - 1].start, cells[i].size
        ) != 0
    return n_changes <= min(sample.n_taken, <uint32_t>N_SAMPLES // 2) // CHANGE_SPACING
