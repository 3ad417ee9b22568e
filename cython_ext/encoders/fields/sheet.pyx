"""Gathers a splitter's cells into records and templates, and then columns into pools."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memchr, memcpy

from ...codecs.fields.plan cimport (
    HOLE,
    TEMPLATES,
    ColumnPlan,
    Contents,
    Plan,
    Pool,
    PoolItem,
    Slot,
    most_columns,
    most_words,
)
from ...codecs.fields.values cimport WORD, Value
from ...codecs.fields.words cimport append
from ...mixing.bit_coder cimport BitCoder, fail, tick
from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap
from ...runtime.string_table cimport StringTable
from .letters cimport is_digit

cdef enum:
    LONGEST_RECORD = 1 << 14  # in cells
    NEAR = 64                 # cells. Numbers are equal by chance, unless they are near each other
    STRAY_KEY = 0x5712A7


cdef inline int push_cell(Sheet self, uint32_t number, uint16_t column) except -1 nogil:
    append(self.contents.cells, <uint8_t*>&number, sizeof(number))
    return append(self.cell_columns, <uint8_t*>&column, sizeof(column))


cdef inline int take_literal(Sheet self, const uint8_t* end) except -1 nogil:
    cdef size_t size = end - self.taken
    if size and (self.taken[0] == HOLE or size > 1 and memchr(self.taken, HOLE, size)):
        return self.add_cell(self.taken, end, STRAY_KEY)
    return append(self.draft, self.taken, size)


@cython.final
cdef class Sheet:
    def __cinit__(self, const uint8_t[::1] block not None, BitCoder coder not None, bint is_deep):
        cdef size_t size = block.shape[0]
        self.plan, self.contents, self.coder = Plan(size, is_deep), Contents(), coder
        self.text, self.cell_columns = Buffer(), Buffer()
        self.draft, self.draft_columns, self.drafts = Buffer(), Buffer(), StringTable()
        self.origins, self.tallies, self.amounts = Buffer(), Buffer(), Buffer()
        self.columns = IntMap()
        self.start = self.taken = <uint8_t*>memcpy(self.text.reset(size + 64, 1), &block[0], size)
        self.end = self.start + size
        self.text.data[size] = c"\n"
        self.draft.reserve(1, 1)
        self.draft_columns.reserve(1, 1)
        self.add_column()

    @property
    def n_values(self):
        return self.n_cells()

    @property
    def n_columns(self):
        return self.plan.n_columns

    cdef int add_column(self) except -1 nogil:
        self.plan.columns.extend(1, sizeof(ColumnPlan))
        self.plan.n_columns += 1
        return self.plan.n_columns - 1

    cdef int add_cell(self, const uint8_t* start, const uint8_t* end, uint32_t key) except -1 nogil:
        cdef uint8_t hole = HOLE
        tick(self.coder)
        if self.draft_columns.size >= LONGEST_RECORD * sizeof(uint16_t):
            self.end_record(self.taken)
        take_literal(self, start)
        if self.record == self.n_cells():
            push_cell(self, 0, TEMPLATES)
        cdef uint16_t column = self.columns.get(key)
        if column == 0 and self.plan.n_columns == most_columns(self.plan.size) // 2:
            column = self.plan.n_columns - 1  # the other half are for lists
        elif column == 0:
            column = self.add_column()
            self.columns.add(key, column)
        push_cell(self, self.contents.strings.intern(start, end - start), column)
        append(self.draft, &hole, 1)
        append(self.draft_columns, <uint8_t*>&column, sizeof(column))
        self.taken = end
        return 0

    cdef int end_record(self, const uint8_t* end) except -1 nogil:
        end = min(end, self.end)
        tick(self.coder)
        take_literal(self, end)
        if self.record == self.n_cells():
            push_cell(self, 0, TEMPLATES)
        cdef uint32_t size = self.draft.size, i
        cdef Slot* slots
        append(self.draft, <uint8_t*>self.draft_columns.data, self.draft_columns.size)
        append(self.draft, <uint8_t*>&size, sizeof(size))
        self.draft.reserve(8, 1)
        cdef uint32_t template = self.drafts.intern(<uint8_t*>self.draft.data, self.draft.size)
        if template == self.plan.n_templates:
            self.plan.n_templates += 1
            self.plan.templates.append(<uint8_t*>self.draft.data, size)
            slots = self.plan.add_slots(<uint8_t*>self.draft.data, size)
            for i in range(self.draft_columns.size // sizeof(uint16_t)):
                slots[i].column = (<uint16_t*>self.draft_columns.data)[i]
        self.cells()[self.record] = template
        self.n_records += 1
        self.record, self.taken = self.n_cells(), end
        self.draft.size = self.draft_columns.size = 0
        if (self.n_cells() > self.plan.size // 2 + (1 << 20)
                or self.contents.strings.size > most_words(self.plan.size)
                or template > self.plan.size // 16):
            fail("its records pass a limit")
        return 0


cdef uint32_t* sort_by_group(
    const uint16_t* groups, uint32_t count, uint32_t n_groups, Buffer starts, Buffer order
) except NULL nogil:
    cdef uint32_t* places = <uint32_t*>starts.reset(n_groups + 2, sizeof(uint32_t))
    cdef uint32_t i
    order.size = 0
    order.reserve(count + 1, sizeof(uint32_t))
    for i in range(count):
        places[groups[i] + 2] += 1
    for i in range(n_groups):
        places[i + 2] += places[i + 1]
    for i in range(count):
        (<uint32_t*>order.data)[places[groups[i] + 1]] = i
        places[groups[i] + 1] += 1
    return <uint32_t*>order.data


cdef struct StringSeen:
    # Of one string.
    uint32_t columns  # that it has come in
    uint32_t last     # cell, plus 1


cdef struct ColumnVotes:
    # Where a column's values were seen before they came in it. The leader is by majority vote.
    uint32_t n_values, n_votes, leader, lead
    uint32_t parent  # in a forest of columns, whose trees become the pools


cdef inline uint32_t root_of(ColumnVotes* ballots, uint32_t column) noexcept nogil:
    while ballots[column].parent != column:
        ballots[column].parent = ballots[ballots[column].parent].parent
        column = ballots[column].parent
    return column


cdef bint is_numeral(const uint8_t* string, uint32_t size) noexcept nogil:
    cdef uint32_t n_others = 0, i
    for i in range(size):
        n_others += not is_digit(string[i]) and string[i] not in b'-" '
    return n_others <= 1


cdef int vote(Sheet sheet, ColumnVotes* ballots, Buffer memory) except -1 nogil:
    """A string votes when it comes in a column for the first time, or so it seems: it keeps only
    a bit for each column, by the column's number modulo 32."""
    cdef StringSeen* traces = <StringSeen*>memory.reset(
        sheet.contents.strings.size + 1, sizeof(StringSeen)
    )
    cdef const uint16_t* columns = sheet.columns_of_cells()
    cdef uint32_t cell, string, size, other
    cdef StringSeen* trace
    cdef ColumnVotes* ballot
    for cell in range(sheet.n_cells()):
        if columns[cell] == TEMPLATES:
            tick(sheet.coder)
            continue
        string = sheet.cells()[cell]
        trace, ballot = traces + string, ballots + columns[cell]
        if not trace.columns >> columns[cell] % 32 & 1:
            trace.columns |= 1U << columns[cell] % 32
            ballot.n_values += 1
            size = sheet.contents.strings.size_of(string)
            if trace.last and (
                sheet.is_log and cell - trace.last < NEAR and size >= 2
                if is_numeral(sheet.contents.strings.spelling(string), size) else size >= 3
            ):
                other = columns[trace.last - 1]
                ballot.n_votes += 1
                if ballot.lead == 0:
                    ballot.leader = other
                ballot.lead += 1 if ballot.leader == other else -1
        trace.last = cell + 1
    return 0


cdef int join_columns(Sheet sheet, Buffer ballot_memory, Buffer memory) except -1 nogil:
    cdef uint32_t n_columns = sheet.plan.n_columns, column, root, other
    cdef ColumnVotes* ballots = <ColumnVotes*>ballot_memory.reset(n_columns, sizeof(ColumnVotes))
    vote(sheet, ballots, memory)
    for column in range(n_columns):
        ballots[column].parent = column
    for column in range(n_columns):
        if 3 * ballots[column].n_votes > ballots[column].n_values:
            root, other = root_of(ballots, column), root_of(ballots, ballots[column].leader)
            ballots[max(root, other)].parent = min(root, other)
    for column in range(n_columns):
        root = root_of(ballots, column)
        if root == column:
            sheet.plan.column(column).pool = sheet.plan.n_pools
            sheet.plan.n_pools += 1
        else:
            sheet.plan.column(column).pool = sheet.plan.column(root).pool
    sheet.plan.pools.reset(sheet.plan.n_pools, sizeof(Pool))
    return 0


cdef struct StringUse:
    # Of one string, in the pool at hand if its item is not below the pool's first.
    uint32_t item   # plus 1
    uint32_t place  # among the pool's cells
    uint32_t after  # the cell before it


cdef int make_items(
    Sheet sheet, Buffer group_memory, Buffer starts, Buffer order_memory, Buffer memory
) except -1 nogil:
    cdef uint32_t n_pools = sheet.plan.n_pools, n_items = 0, pool, place, string, after
    cdef uint32_t closely = 16 if sheet.is_log else 1
    cdef uint32_t* cells = sheet.cells()
    cdef uint16_t* pools = <uint16_t*>group_memory.reset(sheet.n_cells(), sizeof(uint16_t))
    for place in range(sheet.n_cells()):
        pools[place] = sheet.plan.column(sheet.columns_of_cells()[place]).pool
    cdef uint32_t* order = sort_by_group(pools, sheet.n_cells(), n_pools, starts, order_memory)
    cdef uint32_t* origins = <uint32_t*>sheet.origins.reset(n_pools + 1, sizeof(uint32_t))
    cdef StringUse* last_uses = <StringUse*>memory.reset(
        max(sheet.contents.strings.size, sheet.plan.n_templates), sizeof(StringUse)
    )
    cdef StringUse* use
    for pool in range(n_pools):
        for place in range((<uint32_t*>starts.data)[pool], (<uint32_t*>starts.data)[pool + 1]):
            tick(sheet.coder)
            string = cells[order[place]]
            use = last_uses + string
            if use.item <= origins[pool]:
                (<PoolItem*>sheet.contents.items.extend(1, sizeof(PoolItem)))[0] = PoolItem(
                    Value(-1, WORD), string, 0
                )
                sheet.tallies.extend(1, sizeof(ItemCounts))
                n_items += 1
                if n_items > most_words(sheet.plan.size):
                    fail("its pools pass a limit")
                use[0] = StringUse(n_items, place, 0)
            cells[order[place]] = use.item - 1
            sheet.counts_of(use.item - 1).uses += 1
            after = cells[order[place] - (order[place] > 0)]
            sheet.counts_of(use.item - 1).returns += (
                (place - use.place > closely) & (after != use.after)
            )
            use.place, use.after = place, after
        origins[pool + 1] = n_items
    return 0


def pool_columns(Sheet sheet not None):
    """Put columns that share values in one pool, and turn the cells into the pools' items."""
    cdef Buffer first = Buffer(), second = Buffer(), third = Buffer(), fourth = Buffer()
    sheet.text = sheet.drafts = sheet.contents.strings.index = None  # splitting is over
    with nogil:
        join_columns(sheet, first, second)
        make_items(sheet, first, second, third, fourth)
