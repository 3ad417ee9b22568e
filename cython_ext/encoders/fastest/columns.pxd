from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.records cimport ColumnFormat
from .cells cimport CellList
from .masks cimport PaddedText


cdef struct SplitColumn:
    ColumnFormat format
    uint32_t count      # of cells
    uint32_t n_strings
    uint32_t text_size  # of those, with their endings
    uint64_t all_bits   # of its numbers' magnitudes


cdef struct ColumnString:
    uint64_t head  # its first and last bytes, which settle most comparisons
    uint64_t tail
    uint32_t start
    uint32_t size
    uint32_t number  # in its column
    uint16_t column
    uint16_t hole    # the column of the cell after a piece


cdef struct RecordTable:
    # The steps of a text: each is a piece, and a cell unless its column is 0.
    uint32_t count
    uint32_t* pieces
    uint16_t* holes
    uint64_t* values
    SplitColumn* columns
    uint32_t n_columns
    ColumnString* strings
    uint32_t n_strings


# Choose the columns' types, and read the cells, which are spoiled. Return whether all went well.
cdef bint read_cells(
    Arena arena, PaddedText text, CellList found, RecordTable* table
) except -1 nogil
