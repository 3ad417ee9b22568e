cimport cython
from libc.stdint cimport uint32_t

from ...codecs.fields.plan cimport Recipe, ValueRef
from ...codecs.fields.values cimport N_SEASONAL, PastValue, Season, Value
from ...runtime.buffer cimport Buffer
from .search cimport PlannerSettings
from .sheet cimport Sheet

cdef enum:
    MOST_ROWS = 1 << 13
    MOST_NEIGHBOURS = 40


cdef struct SampleCell:
    PastValue past
    double average           # of its column, up to it
    double seasonal[N_SEASONAL]  # after it
    uint32_t item
    uint32_t is_new          # whether it is a word's first coming in the block
    uint32_t before          # the cell before it in its column
    uint32_t before_in_pool
    uint32_t stream_hash


cdef struct SampleCounts:
    # Of a column or a pool.
    uint32_t n_cells, n_words  # in the block
    uint32_t n_taken, last     # in the sample
    Season season


@cython.final
cdef class BlockSample:
    """Some records of a block, as the model would see them. SampleCell 0 stands for none."""
    cdef Sheet sheet
    cdef Buffer cells
    cdef Buffer columns  # uint16 by cell
    cdef Buffer starts, order, count_memory, season_memory
    cdef SampleCounts* by_column
    cdef SampleCounts* by_pool

    cdef inline SampleCell* cell(self, uint32_t number) noexcept nogil:
        return <SampleCell*>self.cells.data + number

    cdef inline uint32_t* rows_of(self, uint32_t column) noexcept nogil:
        """The numbers of its cells. They end where those of the next column start."""
        return <uint32_t*>self.order.data + (<uint32_t*>self.starts.data)[column] + (column == 0)

    cdef inline uint32_t count_rows(self, uint32_t column) noexcept nogil:
        return self.rows_of(column + 1) - self.rows_of(column)

    # Find the cell that a source stands for when each of some rising `rows` is coded.
    cdef void locate(
        self, ValueRef source, const uint32_t* rows, uint32_t count, uint32_t* found
    ) noexcept nogil
    # Fill `columns` with up to `most` others that come shortly before a row, and count them.
    cdef uint32_t find_neighbours(
        self, uint32_t row, uint32_t* columns, uint32_t most
    ) noexcept nogil


cdef struct KeyRow:
    uint32_t key, row


@cython.final
cdef class TargetColumn:
    """The column whose recipe is being sought, with its rows in the sample."""
    cdef Sheet sheet
    cdef BlockSample sample
    cdef PlannerSettings search
    cdef uint32_t column
    cdef Recipe recipe
    cdef uint32_t error_width, index_width
    cdef uint32_t n_items, n_pool_cells
    cdef const uint32_t* rows
    cdef uint32_t n_rows
    cdef double cells_per_row  # the column's cells for each of these rows
    cdef uint32_t n_repeats  # of the value above
    cdef bint is_searched    # whether it has enough rows, and changes often enough
    cdef uint32_t n_neighbours, n_near
    cdef uint32_t neighbours[MOST_NEIGHBOURS]
    # By row:
    cdef Value* values
    cdef uint32_t* identities
    cdef uint32_t* symbols  # what the contexts have to predict
    cdef float* costs       # in bits, without keys or contexts
    cdef PastValue* states     # at age N_AGES
    cdef uint32_t* scratch

    cdef Buffer memory
    cdef ValueRef located
    cdef uint32_t* cells    # of that source
    cdef KeyRow* key_rows
    cdef int shift
    cdef uint32_t salt      # changes with each use of a table, which saves clearing it

    # Turn to a column, which then has an empty recipe.
    cdef void turn_to(self, uint32_t column) noexcept nogil
    # What each row sees of a source. Other views of the last source come more quickly.
    cdef void gather(self, ValueRef source, uint32_t* views) noexcept nogil
    # For each of the first rows, find the last one with the same key. Give its number plus 1, or 0.
    cdef void find_previous(
        self, const uint32_t* keys, uint32_t count, uint32_t* earlier
    ) noexcept nogil

    cdef inline uint32_t next_salt(self) noexcept nogil:
        self.salt += 0x9E3779B1U
        return self.salt

    cdef inline bint is_number(self, uint32_t row) noexcept nogil:
        return self.sheet.is_number(self.values[row])
