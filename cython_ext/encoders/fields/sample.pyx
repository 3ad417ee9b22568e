"""The records on which the searches run, and what one column's rows can see of them."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from ...codecs.fields.formats cimport amount_of
from ...codecs.fields.plan cimport (
    FIRST_COLUMN,
    NOTHING,
    POOL,
    STREAM,
    TEMPLATES,
    PoolItem,
    Recipe,
    ValueRef,
    most_words,
)
from ...codecs.fields.values cimport (
    IDENTITY,
    N_AGES,
    N_SEASONAL,
    RECENT_HASH,
    WORD,
    PastValue,
    Season,
    Value,
    next_past_value,
    pass_season,
    roll_hash,
    season_size,
    seasonal_amount,
    smooth,
    view_word,
)
from ...codecs.fields.words cimport append
from ...mixing.bit_coder cimport tick
from ...mixing.hashing cimport table_bits
from ...runtime.buffer cimport Buffer
from .periods cimport LONGEST_SERIES, SHORTEST_SERIES, period_of
from .search cimport PlannerSettings
from .sheet cimport Sheet, sort_by_group

cdef enum:
    MOST_CHUNKS = 8
    SHORTEST_CHUNK = 150  # rows
    MOST_WATCHED = 1 << 16  # cells, for periods
    LEAST_ROWS = 32  # of a column that has so many
    N_LEADERS = 3    # the first cells of a record, which are often its key
    LEAST_SEARCHED = 64  # rows
    LEAST_LINES = 200    # likewise in a log, whose default recipes do well


cdef int take(BlockSample self, uint32_t cell) except -1 nogil:
    cdef uint32_t number = self.cells.size // sizeof(SampleCell), item = self.sheet.cells()[cell], i
    cdef uint16_t column = self.sheet.columns_of_cells()[cell]
    cdef Value value = self.sheet.contents.item(item).value
    cdef bint is_word = not self.sheet.is_number(value)
    cdef SampleCell* taken = <SampleCell*>self.cells.extend(1, sizeof(SampleCell))
    cdef SampleCounts* by_column = self.by_column + column
    cdef SampleCounts* by_pool = self.by_pool + self.sheet.plan.column(column).pool
    taken.item, taken.is_new = item, is_word and self.sheet.contents.item(item).index == 0
    taken.before, taken.before_in_pool = by_column.last, by_pool.last
    taken.past = next_past_value(
        &self.cell(taken.before).past, Value(item, WORD) if is_word else value,
        amount_of(self.sheet.plan.format(value.form), value.number), taken.is_new,
    )
    taken.average = smooth(self.cell(taken.before).average, taken.past.amount)
    taken.stream_hash = roll_hash(
        self.cell(number - 1).stream_hash, taken.past.views[IDENTITY]
    )
    if is_word and column != TEMPLATES:
        view_word(&taken.past, self.sheet.spelling(item), self.sheet.size_of(item))
    for i in range(N_SEASONAL if by_column.season.period else 0):
        taken.seasonal[i] = seasonal_amount(&by_column.season, i)
    by_column.last = by_pool.last = number
    by_column.n_taken += 1
    return append(self.columns, <uint8_t*>&column, sizeof(column))


cdef int find_seasons(BlockSample self) except -1 nogil:
    """Look for each column's period in the middle of the block."""
    cdef uint32_t n_cells = min(self.sheet.n_cells() - self.sheet.n_listed, <uint32_t>MOST_WATCHED)
    cdef uint32_t first = (self.sheet.n_cells() + self.sheet.n_listed - n_cells) // 2
    cdef uint32_t n_columns = self.sheet.plan.n_columns, room = 0, column, count, period, i
    cdef const uint32_t* order = sort_by_group(
        self.sheet.columns_of_cells() + first, n_cells, n_columns, self.starts, self.order
    )
    cdef const uint32_t* starts = <uint32_t*>self.starts.data
    cdef float[LONGEST_SERIES] steps
    cdef double amount = 0, before
    for column in range(n_columns):
        tick(self.sheet.coder)
        count = min(starts[column + 1] - starts[column], <uint32_t>LONGEST_SERIES)
        if count < SHORTEST_SERIES or not self.sheet.is_numeric(column):
            continue
        for i in range(count):
            before, amount = amount, self.sheet.amount(self.sheet.contents.item(
                self.sheet.cells()[first + order[starts[column] + i]]
            ).value, amount)
            steps[i] = amount - before
        period = period_of(steps + 1, count - 1)
        if room + season_size(period) <= most_words(self.sheet.plan.size):
            self.by_column[column].season.period = period
            room += season_size(period)
    cdef double* amounts = <double*>self.season_memory.reset(room, sizeof(double))
    for column in range(n_columns):
        self.by_column[column].season.amounts = amounts
        amounts += season_size(self.by_column[column].season.period)
    return 0


cdef int fill(BlockSample self, uint32_t budget) except -1 nogil:
    """Take a few long chunks, and whatever other records hold a column that is short of rows.

    It also leaves in each word's index how many of its pool's came before it, plus 1.
    """
    cdef const uint16_t* columns = self.sheet.columns_of_cells()
    cdef uint32_t n_cells = self.sheet.n_cells(), n_listed = self.sheet.n_listed
    cdef uint32_t n_chunks = min(
        1 + budget // (self.sheet.plan.n_columns * SHORTEST_CHUNK), <uint32_t>MOST_CHUNKS
    )
    cdef uint32_t period = (n_cells - n_listed) // n_chunks + 1, start = 0, end, cell
    cdef bint is_wanted
    cdef PoolItem* item
    cdef SampleCounts* by_column = self.by_column
    cdef SampleCounts* pool
    cdef Season* season
    cdef size_t most = (budget + (1 << 17)) * sizeof(SampleCell)
    while start < n_cells:
        tick(self.sheet.coder)
        end = start + 1
        is_wanted = by_column[columns[start]].n_taken < LEAST_ROWS * (1 + 7 * (start < n_listed))
        is_wanted |= start >= n_listed and (n_cells - start) % period <= budget // n_chunks
        while start >= n_listed and end < n_cells and columns[end] != TEMPLATES:
            is_wanted |= by_column[columns[end]].n_taken < LEAST_ROWS
            end += 1
        for cell in range(start, end):
            by_column[columns[cell]].n_cells += 1
            item = self.sheet.contents.item(self.sheet.cells()[cell])
            season = &by_column[columns[cell]].season
            if season.period:
                pass_season(season, self.sheet.amount(item.value, season.amounts[season.newest]))
            if is_wanted and (self.cells.size < most or by_column[columns[cell]].n_taken < 8):
                take(self, cell)
            pool = self.by_pool + self.sheet.plan.column(columns[cell]).pool
            pool.n_cells += 1
            if item.index == 0 and not self.sheet.is_number(item.value):
                pool.n_words += 1
                item.index = pool.n_words
        start = end
    return 0


@cython.final
cdef class BlockSample:
    def __cinit__(self, Sheet sheet not None, uint32_t budget):
        """`budget` is in cells."""
        self.sheet, self.cells, self.columns = sheet, Buffer(), Buffer()
        self.starts, self.order, self.count_memory = Buffer(), Buffer(), Buffer()
        self.cells.reserve(min(budget, sheet.n_cells()) + 1024, sizeof(SampleCell))
        self.cells.reset(1, sizeof(SampleCell))
        self.season_memory = Buffer()
        self.columns.reset(1, sizeof(uint16_t))
        cdef uint32_t n_columns = sheet.plan.n_columns
        self.by_column = <SampleCounts*>self.count_memory.reset(2 * n_columns, sizeof(SampleCounts))
        self.by_pool = self.by_column + n_columns
        with nogil:
            find_seasons(self)
            fill(self, budget)
            sort_by_group(<uint16_t*>self.columns.data, self.columns.size // sizeof(uint16_t),
                          n_columns, self.starts, self.order)

    cdef void locate(
        self, ValueRef source, const uint32_t* rows, uint32_t count, uint32_t* found
    ) noexcept nogil:
        cdef const uint32_t* others
        cdef uint32_t n_others, passed = 0, i
        if source.track >= FIRST_COLUMN:
            others = self.rows_of(source.track - FIRST_COLUMN)
            n_others = self.count_rows(source.track - FIRST_COLUMN)
            for i in range(count):
                while passed < n_others and others[passed] < rows[i]:
                    passed += 1
                found[i] = others[passed - 1 - source.age] if passed > source.age else 0
            return
        for i in range(count):
            found[i] = rows[i]
            for _ in range(source.age + 1):
                found[i] = (
                    found[i] - (found[i] > 0) if source.track == STREAM
                    else self.cell(found[i]).before_in_pool if source.track == POOL
                    else self.cell(found[i]).before
                )

    cdef uint32_t find_neighbours(
        self, uint32_t row, uint32_t* columns, uint32_t most
    ) noexcept nogil:
        cdef const uint16_t* all_columns = <uint16_t*>self.columns.data
        cdef uint32_t count = 0, start = row, cell, i
        while start > 0 and all_columns[start] != TEMPLATES and row - start < 512:
            start -= 1
        cdef uint32_t n_leaders = min(<uint32_t>N_LEADERS, row - start - (start < row))
        for i in range(min(4 * most, row - 1)):
            cell = start + 1 + i if i < n_leaders else row - 1 - (i - n_leaders)
            if count < most:
                count += admit(self, all_columns[cell], all_columns[row], columns, count)
        return count


cdef bint admit(
    BlockSample self, uint32_t column, uint32_t own, uint32_t* columns, uint32_t count
) noexcept nogil:
    cdef uint32_t pool = self.sheet.plan.column(column).pool, i
    for i in range(count):
        if columns[i] == column:
            return False
    columns[count] = column
    return column not in (own, TEMPLATES) and self.sheet.n_items(pool) > 1


@cython.final
cdef class TargetColumn:
    def __cinit__(self, BlockSample sample not None, PlannerSettings search):
        cdef uint32_t most = 1, column
        self.sample, self.sheet, self.memory = sample, sample.sheet, Buffer()
        self.search = search
        self.search.n_neighbours = min(search.n_neighbours, <uint32_t>MOST_NEIGHBOURS)
        for column in range(self.sheet.plan.n_columns):
            most = max(most, min(sample.count_rows(column), <uint32_t>MOST_ROWS))
        self.states = <PastValue*>self.memory.reset(
            most + 16, sizeof(PastValue) + sizeof(Value) + 5 * sizeof(uint32_t) + 8 * sizeof(KeyRow)
        )
        self.values = <Value*>(self.states + most)
        self.identities = <uint32_t*>(self.values + most)
        self.symbols, self.scratch = self.identities + most, self.identities + 2 * most
        self.cells, self.costs = self.identities + 3 * most, <float*>(self.identities + 4 * most)
        self.key_rows = <KeyRow*>(self.costs + most)

    cdef void turn_to(self, uint32_t column) noexcept nogil:
        cdef uint32_t n_sampled = self.sample.count_rows(column), i
        cdef uint32_t pool = self.sheet.plan.column(column).pool
        self.column, self.n_rows = column, min(n_sampled, <uint32_t>MOST_ROWS)
        self.rows = self.sample.rows_of(column + 1) - self.n_rows
        self.shift = 32 - table_bits(4 * self.n_rows - 1, 2, 31)
        self.cells_per_row = self.sample.by_column[column].n_cells / <double>self.n_rows
        self.n_items = self.sheet.n_items(pool)
        self.n_pool_cells = self.sample.by_pool[pool].n_cells
        self.located.track, self.n_repeats, self.error_width = NOTHING, 0, 0
        memset(&self.recipe, 0, sizeof(Recipe))
        memset(self.states, 0, self.n_rows * sizeof(PastValue))
        for i in range(self.n_rows):
            self.identities[i] = self.sample.cell(self.rows[i]).past.views[IDENTITY]
            self.values[i] = self.sheet.contents.item(self.sample.cell(self.rows[i]).item).value
            self.n_repeats += i > 0 and self.identities[i] == self.identities[i - 1]
        cdef bint is_steady = self.n_rows - self.n_repeats <= 8 + self.n_rows // 200
        self.is_searched = not is_steady and self.n_rows >= (
            LEAST_LINES if self.sheet.is_log else LEAST_SEARCHED
        )
        self.n_neighbours = 0
        if self.is_searched or not (is_steady or self.sheet.is_log):
            self.n_neighbours = self.sample.find_neighbours(
                self.rows[self.n_rows // 2], self.neighbours, self.search.n_neighbours
            )
        self.n_near = min(self.n_neighbours, self.search.n_near)

    cdef void gather(self, ValueRef source, uint32_t* views) noexcept nogil:
        cdef uint32_t i
        if source.age == N_AGES:
            for i in range(self.n_rows):
                views[i] = self.states[i].views[source.view]
            return
        if source.track != self.located.track or source.age != self.located.age:
            self.sample.locate(source, self.rows, self.n_rows, self.cells)
            self.located = source
        for i in range(self.n_rows):
            views[i] = (
                self.sample.cell(self.cells[i]).stream_hash
                if source.track == STREAM and source.view == RECENT_HASH
                else self.sample.cell(self.cells[i]).past.views[source.view]
            )

    cdef void find_previous(
        self, const uint32_t* keys, uint32_t count, uint32_t* earlier
    ) noexcept nogil:
        cdef uint32_t key, i
        cdef KeyRow* key_rows = self.key_rows
        cdef KeyRow* slot
        cdef int shift = self.shift
        cdef uint32_t salt = self.next_salt()
        for i in range(count):
            key = (keys[i] ^ salt) * 0x85EBCA6BU
            slot = key_rows + (key >> shift)
            earlier[i] = slot.row if slot.key == key and slot.row <= i else 0
            slot[0] = KeyRow(key, i + 1)
