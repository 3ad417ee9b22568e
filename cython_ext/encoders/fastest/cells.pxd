from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ...codecs.fastest.arena cimport Arena
from .masks cimport PaddedText

cdef enum SplitterType:
    NO_SPLITTER
    LOG_SPLITTER    # for logs, JSON and all else with numbers in it
    TABLE_SPLITTER
    BLOB_SPLITTER   # for long hexadecimals, DNA and the like in other text

cdef enum:
    LEAST_BLOB = 56


cdef struct CellSplitter:
    SplitterType type
    uint8_t delimiter   # a line end, for records of several lines
    uint32_t n_lines    # in a record
    uint32_t n_columns  # after which fields share the last


cdef struct CellSpan:
    uint32_t start
    uint16_t size
    uint16_t column


cdef struct CellList:
    CellSpan* cells
    uint32_t count
    uint32_t n_columns  # with column 0, which has no cells


cdef inline const char* blob_bytes() noexcept nogil:
    return b"++/9==AZaz"


# A splitter only says where cells lie, and the text between them is kept, so none can lose a byte.
# Return whether the cells are few enough.
cdef bint split_cells(
    Arena arena, PaddedText text, CellSplitter splitter, CellList* found
) except -1 nogil
