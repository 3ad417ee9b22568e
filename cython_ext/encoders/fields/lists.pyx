"""Lists a pool's numbers up front, where they recur and lie far apart. A rank then skips the
gaps between them. Also settles each pool's usual form."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memmove

from ...codecs.fields.formats cimport LISTED, Format, amount_of
from ...codecs.fields.plan cimport Pool, PoolItem
from ...codecs.fields.values cimport WORD, Value, bit_length
from ...mixing.bit_coder cimport tick
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport log2
from .sheet cimport ItemCounts, Sheet

cdef enum:
    LIST_BITS = 120  # in the plan. A list must also save a bit for each value in it


cdef struct ListEntry:
    double amount
    uint32_t item


cdef int compare_entries(const void* a, const void* b) noexcept nogil:
    cdef const ListEntry* left = <const ListEntry*>a
    cdef const ListEntry* right = <const ListEntry*>b
    if left.amount != right.amount:
        return -1 if left.amount < right.amount else 1
    return -1 if left.item < right.item else 1


@cython.final
cdef class ListBuilder:
    cdef Sheet sheet
    cdef Buffer entries
    cdef Buffer votes    # by form
    cdef Buffer columns  # of the listed values

    def __cinit__(self, Sheet sheet):
        self.sheet, self.entries, self.votes, self.columns = sheet, Buffer(), Buffer(), Buffer()

    cdef int describe(self, uint32_t pool) except -1 nogil:
        """The usual form is the commonest among the values that will have to state one."""
        self.votes.hold(self.sheet.plan.n_formats, sizeof(uint32_t))
        cdef uint32_t* votes = <uint32_t*>self.votes.data
        cdef uint32_t first = self.sheet.first_item(pool), end = self.sheet.first_item(pool + 1)
        cdef uint32_t usual = WORD, n_words = 0, item
        cdef Value value
        for item in range(first, end):
            value = self.sheet.contents.item(item).value
            n_words += not self.sheet.is_number(value)
            votes[value.form] += (
                self.sheet.counts_of(item).uses if self.sheet.is_number(value) else 1
            )
            if votes[value.form] > votes[usual]:
                usual = value.form
        for item in range(first, end):
            votes[self.sheet.contents.item(item).value.form] = 0
        self.sheet.plan.pool(pool).usual_form = usual
        self.sheet.plan.pool(pool).word_bits = bit_length(n_words)
        return 0

    cdef bint pays(self, uint32_t pool) except -1 nogil:
        """Sort the pool's numbers into the entries, unless they seldom come back."""
        cdef uint32_t usual = self.sheet.plan.pool(pool).usual_form, n_returns = 0, item, i
        cdef uint32_t first = self.sheet.first_item(pool), end = self.sheet.first_item(pool + 1)
        cdef Value value
        for item in range(first, end):
            if self.sheet.is_number(self.sheet.contents.item(item).value):
                n_returns += self.sheet.counts_of(item).returns
        if 4 * n_returns < end - first + LIST_BITS:
            return False
        self.entries.size = 0
        for item in range(first, end):
            value = self.sheet.contents.item(item).value
            if self.sheet.is_number(value):
                (<ListEntry*>self.entries.extend(1, sizeof(ListEntry)))[0] = ListEntry(
                    amount_of(self.sheet.plan.format(value.form), value.number), item
                )
        cdef ListEntry* entries = <ListEntry*>self.entries.data
        cdef uint32_t count = self.entries.size // sizeof(ListEntry)
        cdef double gain = -<double>(LIST_BITS + count), gap
        qsort(entries, count, sizeof(ListEntry), compare_entries)
        for i in range(1, count):
            tick(self.sheet.coder)
            value = self.sheet.contents.item(entries[i].item).value
            gap = entries[i].amount - entries[i - 1].amount
            if i + 1 < count:
                gap = 0.5 * (entries[i + 1].amount - entries[i - 1].amount)
            gain += self.sheet.counts_of(entries[i].item).returns * (
                log2(max(gap / self.sheet.plan.format(value.form).unit, 1.0))
                + 2 * (value.form != usual) - 0.3
            )
        return gain > 0

    cdef int make_list(self, uint32_t pool) except -1 nogil:
        """The numbers move to a new column with its own pool, and ranks take their places."""
        cdef uint32_t count = self.entries.size // sizeof(ListEntry), rank
        cdef uint32_t column = self.sheet.add_column(), n_items = self.sheet.first_item(
            self.sheet.plan.n_pools
        )
        cdef Format* format = <Format*>self.sheet.plan.formats.extend(1, sizeof(Format))
        cdef PoolItem* copies = <PoolItem*>self.sheet.contents.items.extend(count, sizeof(PoolItem))
        cdef ItemCounts* tallies = <ItemCounts*>self.sheet.tallies.extend(count, sizeof(ItemCounts))
        cdef double* amounts = <double*>self.sheet.amounts.extend(count, sizeof(double))
        cdef uint16_t* columns = <uint16_t*>self.columns.extend(count, sizeof(uint16_t))
        cdef ListEntry* entries = <ListEntry*>self.entries.data
        format.kind, format.n_listed, format.list_column, format.unit = LISTED, count, column, 1
        for rank in range(count):
            copies[rank], tallies[rank].uses = self.sheet.contents.item(entries[rank].item)[0], 1
            amounts[rank], columns[rank] = entries[rank].amount, column
            self.sheet.contents.item(entries[rank].item).value = Value(
                rank, self.sheet.plan.n_formats
            )
        self.sheet.plan.pool(pool).usual_form = self.sheet.plan.n_formats
        self.sheet.plan.n_formats += 1
        self.sheet.plan.column(column).pool = self.sheet.plan.n_pools
        self.sheet.plan.pools.extend(1, sizeof(Pool))
        self.sheet.plan.n_pools += 1
        (<uint32_t*>self.sheet.origins.extend(1, sizeof(uint32_t)))[0] = n_items + count
        return self.describe(self.sheet.plan.n_pools - 1)

    cdef int put_lists_first(self, uint32_t first_item) except -1 nogil:
        cdef uint32_t n_cells = self.sheet.n_cells(), i
        cdef const double* amounts = <double*>self.sheet.amounts.data
        for i in range(self.sheet.plan.n_formats):
            self.sheet.plan.format(i).amounts = amounts
            amounts += self.sheet.plan.format(i).n_listed
        cdef uint32_t count = self.columns.size // sizeof(uint16_t)
        self.sheet.contents.cells.extend(count, sizeof(uint32_t))
        self.sheet.cell_columns.extend(count, sizeof(uint16_t))
        cdef uint16_t* columns = self.sheet.columns_of_cells()
        memmove(self.sheet.cells() + count, self.sheet.cells(), n_cells * sizeof(uint32_t))
        memmove(columns + count, columns, n_cells * sizeof(uint16_t))
        for i in range(count):
            self.sheet.cells()[i], columns[i] = first_item + i, (<uint16_t*>self.columns.data)[i]
        self.sheet.n_listed = count
        return 0


def make_lists(Sheet sheet not None):
    cdef ListBuilder list_column = ListBuilder(sheet)
    cdef uint32_t n_pools = sheet.plan.n_pools, first_item = sheet.first_item(n_pools), pool
    with nogil:
        for pool in range(n_pools):
            list_column.describe(pool)
            if list_column.pays(pool):
                list_column.make_list(pool)
        list_column.put_lists_first(first_item)
