"""Sums over the symbols that two tables share."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap
from .tables cimport ABSENT, ROOT, Table, TableEntry, Tables

cdef enum:
    SMALL = 64  # a context with no more symbols than this is summed afresh
    DIGITS = 16
    DIGIT_BITS = 4


cdef struct Overlap:
    double total
    uint64_t tokens    # that the shorter table had counted by then
    uint32_t distinct  # it covers this many of the longer table's first entries
    uint32_t top       # of its tree, which has no nodes for the last digit
    int height


cdef struct OverlapNode:
    double weights[DIGITS]
    uint32_t children[DIGITS]


cdef struct LoggedCount:
    uint32_t number
    uint32_t before  # the same table's previous record. Its latest is at `Table.weights`


@cython.final
cdef class Overlaps:
    def __init__(self, Tables tables not None, double discount):
        self.tables, self.discount, self.places = tables, discount, IntMap()
        self.kept, self.nodes, self.log = Buffer(), Buffer(), Buffer()

    cdef int note(self, Table* table, uint32_t number) except -1 nogil:
        if self.is_current and table.distinct > SMALL:
            (<LoggedCount*>self.log.extend(1, sizeof(LoggedCount)))[0] = LoggedCount(
                number, table.weights
            )
            table.weights = self.log.size // sizeof(LoggedCount) - 1
            self.is_current = 2 * self.log.size < self.tables.pool.size
        return 0

    cdef double total(self, const Table* table, const Table* longer, int height) except -1 nogil:
        cdef Overlap afresh = Overlap(0, 0, 0, 0, 0)
        cdef Overlap* overlap = &afresh
        cdef const TableEntry* entries = self.tables.entries(longer)
        cdef bint was_current = self.is_current
        cdef uint32_t i
        self.is_current = False  # in case memory runs out
        if longer.distinct > SMALL:
            overlap = kept_overlap(self, longer, was_current)
            catch_up(self, overlap, table, longer, height)
        for i in range(overlap.distinct, longer.distinct):
            add(self, overlap, entries[i].symbol, weight(self, table, entries[i].symbol))
        overlap.tokens, overlap.distinct = table.tokens, longer.distinct
        self.is_current = was_current or overlap != &afresh
        return overlap.total

    cdef void by_digit(
        self, const Table* table, const Table* longer, uint64_t prefix, int level, double* weights
    ) noexcept nogil:
        cdef const TableEntry* entries = self.tables.entries(longer)
        cdef const OverlapNode* nodes = <OverlapNode*>self.nodes.data
        cdef const Overlap* overlap
        cdef uint32_t number, node, i
        cdef int above
        memset(weights, 0, DIGITS * sizeof(double))
        if longer.distinct <= SMALL:
            for i in range(longer.distinct):
                number = entries[i].symbol >> DIGIT_BITS * level
                if number >> DIGIT_BITS == prefix:
                    weights[number % DIGITS] += weight(self, table, entries[i].symbol)
        elif level == 0:
            for i in range(DIGITS):
                if self.tables.find(longer, prefix * DIGITS + i) != ABSENT:
                    weights[i] = weight(self, table, prefix * DIGITS + i)
        else:
            overlap = <Overlap*>self.kept.data + self.places.get(longer - self.tables.get(ROOT))
            node = overlap.top
            for above in range(overlap.height - 2 - level, -1, -1):
                node = nodes[node].children[(prefix >> DIGIT_BITS * above) % DIGITS]
            memcpy(weights, nodes[node].weights, DIGITS * sizeof(double))


cdef inline double weight(Overlaps self, const Table* table, uint32_t number) noexcept nogil:
    cdef int64_t place = number
    if table != self.tables.get(ROOT):
        place = self.tables.find(table, number)
    if place == ABSENT:  # only a failure to grow could have left it out
        return 0
    return <int64_t>self.tables.entries(table)[place].count - self.discount


cdef Overlap* kept_overlap(Overlaps self, const Table* longer, bint is_current) except NULL nogil:
    if not is_current:
        self.places.clear()
        self.kept.reset(1, sizeof(Overlap))
        self.nodes.reset(1, sizeof(OverlapNode))  # the first stays empty
        self.log.size = 0
    cdef uint32_t place = self.places.get(longer - self.tables.get(ROOT))
    if not place:
        place = self.kept.size // sizeof(Overlap)
        self.kept.extend(1, sizeof(Overlap))
        self.places.add(longer - self.tables.get(ROOT), place)
    return <Overlap*>self.kept.data + place


cdef inline int catch_up(
    Overlaps self, Overlap* overlap, const Table* table, const Table* longer, int height
) except -1 nogil:
    """Add what `table` has counted of the entries that are covered, or else cover none."""
    cdef uint64_t lag = table.tokens - overlap.tokens
    cdef uint32_t at = table.weights
    cdef const LoggedCount* log = <LoggedCount*>self.log.data
    if height > overlap.height:
        overlap[0] = Overlap(0, 0, 0, new_node(self), height)
    elif lag > overlap.distinct // 2:
        overlap.total = overlap.distinct = 0
        if overlap.top:
            clear(self, overlap.top)
    else:
        for _ in range(lag):
            if 0 <= self.tables.find(longer, log[at].number) < overlap.distinct:
                add(self, overlap, log[at].number, 1)
            at = log[at].before
    return 0


cdef inline int add(Overlaps self, Overlap* overlap, uint32_t number, double part) except -1 nogil:
    cdef uint32_t node = overlap.top, digit, child
    cdef int level
    overlap.total += part
    for level in range(overlap.height - 1, 0, -1):
        digit = (number >> DIGIT_BITS * level) % DIGITS
        (<OverlapNode*>self.nodes.data)[node].weights[digit] += part
        child = (<OverlapNode*>self.nodes.data)[node].children[digit]
        if level > 1 and not child:
            child = new_node(self)
            (<OverlapNode*>self.nodes.data)[node].children[digit] = child
        node = child
    return 0


cdef inline uint32_t new_node(Overlaps self) except 0 nogil:
    self.nodes.extend(1, sizeof(OverlapNode))
    return self.nodes.size // sizeof(OverlapNode) - 1


cdef void clear(Overlaps self, uint32_t index) noexcept nogil:
    cdef OverlapNode* node = <OverlapNode*>self.nodes.data + index
    cdef int digit
    for digit in range(DIGITS):
        node.weights[digit] = 0
        if node.children[digit]:
            clear(self, node.children[digit])
