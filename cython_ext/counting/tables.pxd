# Tables of symbol counts, one for each context. Memory grows with the symbols seen.
#
# Table ROOT is the vocabulary. Its symbols are token ids, and an id's place in it, which
# is its order of first appearance, is the symbol in every other table.
#
# A large table indexes its own entries, in four bytes a slot and next to them in memory. With one
# IntMap for all tables instead, the classical rules score the Bible about 10% more slowly.

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from ..runtime.journal cimport Journal
from .profiles cimport CountProfile

cdef enum:
    ROOT = 0
    ABSENT = -1
    SCANNED = 8  # a table with room for no more entries than this has no index


cdef struct TableEntry:
    uint32_t symbol
    float coded_weight  # the coder's copy of its weight
    uint64_t count


cdef struct Table:
    uint64_t tokens
    double seen_mass    # the rule's weights, summed over the symbols seen
    double unseen_mass  # and over the rest of the alphabet
    uint64_t stale_at   # the rule refreshes the table once `tokens` reaches this
    uint32_t distinct
    # Where its block starts in the pool: the entries in order of first appearance and, past
    # SCANNED, a hash index of them and the number of symbols with each count up to `capacity`.
    uint32_t block
    uint32_t weights    # where a rule keeps its weights, or other notes, for this table
    uint8_t capacity_bits
    uint8_t order       # the length of its context


@cython.final
cdef class Tables:
    cdef Buffer headers
    cdef Buffer pool     # in units of TableEntry
    cdef Buffer classes  # behind the last `profile`
    cdef readonly uint64_t alphabet
    cdef uint64_t seed   # of the hash indexes
    cdef Journal journal  # None unless the engine is marked

    # Pointers to tables last until the next `ensure`, and to entries until the next `insert`.
    cdef inline Table* get(self, size_t index) noexcept nogil:
        return <Table*>self.headers.data + index

    cdef inline TableEntry* entries(self, const Table* table) noexcept nogil:
        return <TableEntry*>self.pool.data + table.block

    cdef inline double unseen(self, const Table* table) noexcept nogil:
        return <int64_t>(self.alphabet - table.distinct)

    # The symbol's place among the entries, or ABSENT.
    cdef inline int64_t find(self, const Table* table, uint32_t symbol) noexcept nogil:
        cdef TableEntry* entries = self.entries(table)
        cdef int64_t place
        if capacity(table) > SCANNED:
            return <int64_t>index_slot(entries, table, self.seed, symbol)[0] - 1
        for place in range(table.distinct):
            if entries[place].symbol == symbol:
                return place
        return ABSENT

    cdef inline int add(self, Table* table, size_t place, uint64_t count) except -1 nogil:
        if unlikely(self.journal is not None):
            self.save_counts(table, place, count)
        cdef TableEntry* entries = self.entries(table)
        cdef uint64_t before = entries[place].count
        entries[place].count += count
        table.tokens += count
        if capacity(table) > SCANNED and before <= capacity(table):
            class_sizes(entries, table)[before] -= 1
            class_sizes(entries, table)[min(before + count, capacity(table) + 1)] += 1
        return 0

    # How many symbols have this positive count. May be 0 for counts above table.distinct.
    cdef inline uint32_t class_size(self, const Table* table, uint64_t count) noexcept nogil:
        cdef TableEntry* entries = self.entries(table)
        cdef uint32_t size = 0, place
        if capacity(table) > SCANNED:
            return class_sizes(entries, table)[count] if count <= capacity(table) else 0
        for place in range(table.distinct):
            size += entries[place].count == count
        return size

    cdef inline int ensure(self, size_t n_tables) except -1 nogil:
        return self.headers.hold(n_tables, sizeof(Table))

    cdef inline int save_header(self, const Table* table) except -1 nogil:
        if unlikely(self.journal is not None):
            self.journal.save(self.headers, table, sizeof(Table))
        return 0

    # Save to the journal what `add` is about to change.
    cdef int save_counts(self, const Table* table, size_t place, uint64_t count) except -1 nogil
    # Append an absent symbol, whose count the caller then raises from 0. Returns its place.
    cdef int64_t insert(self, Table* table, uint32_t symbol) except -1 nogil
    # Valid until the next call.
    cdef int profile(self, const Table* table, CountProfile* profile) except -1 nogil


cdef inline uint64_t capacity(const Table* table) noexcept nogil:
    return <uint64_t>1 << table.capacity_bits


cdef inline uint32_t* class_sizes(TableEntry* entries, const Table* table) noexcept nogil:
    return <uint32_t*>(entries + capacity(table)) + 2 * capacity(table)


cdef inline uint32_t* index_slot(
    TableEntry* entries, const Table* table, uint64_t seed, uint32_t symbol
) noexcept nogil:
    """The slot that holds the symbol's place plus one, or else the free slot where it goes."""
    cdef uint32_t* index = <uint32_t*>(entries + capacity(table))
    cdef uint64_t mixed = (symbol + seed) * 0x9E3779B97F4A7C15ULL
    cdef size_t at = (mixed ^ mixed >> 29) * 0xD6E8FEB86659FD93ULL >> (63 - table.capacity_bits)
    while index[at] and entries[index[at] - 1].symbol != symbol:
        at = (at + 1) & (2 * capacity(table) - 1)
    return index + at
