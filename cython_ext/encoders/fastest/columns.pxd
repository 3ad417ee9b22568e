from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.records cimport ColumnFormat
from .cells cimport CellList
from .masks cimport PaddedText


cdef struct TextSpan:
    uint32_t start
    uint32_t size


cdef struct SplitColumn:
    ColumnFormat format
    uint32_t count      # of cells
    uint32_t n_strings
    uint32_t text_size  # of those, with their endings
    uint64_t all_bits   # of its numbers, with the negative ones inverted
    TextSpan* strings
    bint has_words      # which are not to be cut when a string borrows from its base


cdef struct RecordTable:
    # The steps of a text: each is a piece, and a cell unless its column is 0.
    uint32_t count
    uint32_t* pieces
    uint16_t* holes
    uint64_t* values
    uint32_t* piece_holes  # by the number of a piece
    SplitColumn* columns
    uint32_t n_columns


# Choose the columns' types, and read the cells, which are spoiled. Return whether all went well.
cdef bint read_cells(
    Arena arena, PaddedText text, CellList found, RecordTable* table
) except -1 nogil
