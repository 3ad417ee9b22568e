cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from ...codecs.fields.formats cimport NOISE, amount_of
from ...codecs.fields.plan cimport Contents, Plan
from ...codecs.fields.values cimport WORD, Value
from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap
from ...runtime.string_table cimport StringTable


cdef struct ItemCounts:
    uint32_t uses
    uint32_t returns  # uses that no key would guess: not soon after the last, nor in its setting


@cython.final
cdef class Sheet:
    """A block on its way to becoming a plan and its contents.

    A splitter only says where cells lie and where records end. All the text between goes into
    templates, so no splitter can lose a byte.
    """
    cdef readonly Plan plan
    cdef readonly Contents contents  # its cells are strings at first, and items after pooling
    cdef BitCoder coder              # only for its checkpoint
    cdef Buffer text                 # the block, then a line end and some zeros
    cdef const uint8_t* start
    cdef const uint8_t* end
    cdef const uint8_t* taken        # the end of the last cell or record
    cdef bint is_log
    cdef Buffer cell_columns         # uint16 by cell
    cdef IntMap columns              # by the splitter's key
    cdef Buffer draft, draft_columns
    cdef StringTable drafts          # each template's text, then its columns
    cdef size_t record               # the cell of the template being drafted
    cdef Buffer origins              # uint32 by pool, and one more: its first item
    cdef Buffer tallies              # ItemCounts by item
    cdef Buffer amounts              # of all lists
    cdef readonly uint32_t n_records
    cdef readonly uint32_t n_quotients  # items of the pools that may be written as such
    cdef uint32_t n_listed           # cells, which come before the records

    # Cells with the same key share a column.
    cdef int add_cell(self, const uint8_t* start, const uint8_t* end, uint32_t key) except -1 nogil
    cdef int end_record(self, const uint8_t* end) except -1 nogil
    # Make a column with no key, and return its number.
    cdef int add_column(self) except -1 nogil

    cdef inline uint32_t* cells(self) noexcept nogil:
        return <uint32_t*>self.contents.cells.data

    cdef inline uint16_t* columns_of_cells(self) noexcept nogil:
        return <uint16_t*>self.cell_columns.data

    cdef inline uint32_t n_cells(self) noexcept nogil:
        return self.contents.cells.size // sizeof(uint32_t)

    cdef inline uint32_t first_item(self, uint32_t pool) noexcept nogil:
        return (<uint32_t*>self.origins.data)[pool]

    cdef inline uint32_t n_items(self, uint32_t pool) noexcept nogil:
        return self.first_item(pool + 1) - self.first_item(pool)

    cdef inline const uint8_t* spelling(self, uint32_t item) noexcept nogil:
        return self.contents.strings.spelling(self.contents.item(item).string)

    cdef inline uint32_t size_of(self, uint32_t item) noexcept nogil:
        return self.contents.strings.size_of(self.contents.item(item).string)

    cdef inline bint is_number(self, Value value) noexcept nogil:
        return value.form != WORD and self.plan.format(value.form).kind != NOISE

    cdef inline double amount(self, Value value, double otherwise) noexcept nogil:
        if not self.is_number(value):
            return otherwise
        return amount_of(self.plan.format(value.form), value.number)

    cdef inline bint is_numeric(self, uint32_t column) noexcept nogil:
        return self.is_number(Value(0, self.plan.pool(self.plan.column(column).pool).usual_form))

    cdef inline ItemCounts* counts_of(self, uint32_t item) noexcept nogil:
        return <ItemCounts*>self.tallies.data + item


# Sort the numbers from 0 to `count` by their groups, keeping their order. Group g then starts at
# index g of `starts`, as uint32.
cdef uint32_t* sort_by_group(
    const uint16_t* groups, uint32_t count, uint32_t n_groups, Buffer starts, Buffer order
) except NULL nogil
