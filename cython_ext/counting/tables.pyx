"""Growth of the count tables, and their profiles."""

cimport cython
from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport hash_seed
from .profiles cimport CountClass, CountProfile


@cython.final
cdef class Tables:
    def __init__(self, uint64_t alphabet):
        self.headers, self.pool, self.classes = Buffer(), Buffer(), Buffer()
        self.alphabet, self.seed = alphabet, hash_seed()
        self.ensure(1)

    def __len__(self):
        return self.headers.size // sizeof(Table)

    def packed_profile(self, size_t index):
        """The table's profile, as the bytes of its CountClass array."""
        cdef CountProfile profile
        if index >= <size_t>len(self):
            return b""
        self.profile(self.get(index), &profile)
        return (<char*>profile.classes)[:profile.n_classes * sizeof(CountClass)]

    def vocabulary(self):
        """The root's entries, as bytes."""
        cdef Table* root = self.get(ROOT)
        cdef size_t size = root.distinct * sizeof(TableEntry)
        return (<char*>self.entries(root))[:size] if size else b""

    cdef int save_counts(self, const Table* table, size_t place, uint64_t count) except -1 nogil:
        cdef TableEntry* entries = self.entries(table)
        cdef uint64_t before = entries[place].count
        cdef uint64_t after = min(before + count, capacity(table) + 1)
        self.save_header(table)
        self.journal.save(self.pool, entries + place, sizeof(TableEntry))
        if capacity(table) > SCANNED and before <= capacity(table):
            self.journal.save(self.pool, class_sizes(entries, table) + before, sizeof(uint32_t))
            self.journal.save(self.pool, class_sizes(entries, table) + after, sizeof(uint32_t))
        return 0

    cdef int64_t insert(self, Table* table, uint32_t symbol) except -1 nogil:
        cdef uint32_t* slot
        self.save_header(table)
        if table.distinct == 0 or table.distinct == capacity(table):
            grow(self, table)
        cdef TableEntry* entries = self.entries(table)
        if capacity(table) > SCANNED:
            slot = index_slot(entries, table, self.seed, symbol)
            if self.journal is not None:
                self.journal.save(self.pool, slot, sizeof(uint32_t))
            slot[0] = table.distinct + 1
        entries[table.distinct].symbol = symbol
        table.distinct += 1
        return table.distinct - 1

    cdef int profile(self, const Table* table, CountProfile* profile) except -1 nogil:
        self.classes.size = 0
        self.classes.reserve(table.distinct, sizeof(CountClass))
        cdef CountClass* classes = <CountClass*>self.classes.data
        cdef TableEntry* entries = self.entries(table)
        cdef uint64_t tallied = capacity(table) if capacity(table) > SCANNED else 0, count = 0
        cdef size_t used = 0, left = table.distinct, place
        if tallied:
            left -= class_sizes(entries, table)[tallied + 1]
        while count < tallied and left:
            count += 1
            if class_sizes(entries, table)[count]:
                classes[used] = CountClass(count, class_sizes(entries, table)[count])
                left -= class_sizes(entries, table)[count]
                used += 1
        left = class_sizes(entries, table)[tallied + 1] if tallied else table.distinct
        cdef size_t found = 0
        for place in range(table.distinct):
            if found == left:
                break
            if entries[place].count > tallied:
                classes[used + found] = CountClass(entries[place].count, 1)
                found += 1
        used += sort_and_merge(classes + used, found)
        profile[0] = CountProfile(classes, used, table.tokens, table.distinct, self.unseen(table))
        return 0


cdef int grow(Tables self, Table* table) except -1 nogil:
    """Move to a block twice the size. All the blocks left behind add up to less than it."""
    cdef uint64_t room = 2 * capacity(table) if table.distinct else 1
    cdef uint64_t start = self.pool.size // sizeof(TableEntry)
    cdef uint64_t units = room + (3 * room // 4 + 1 if room > SCANNED else 0)
    if start + units > UINT32_MAX // 2:
        raise MemoryError("the model has outgrown its tables")
    cdef TableEntry* entries = <TableEntry*>self.pool.extend(units, sizeof(TableEntry))
    cdef uint32_t place
    memcpy(entries, self.entries(table), table.distinct * sizeof(TableEntry))
    table.block = start
    table.capacity_bits += table.distinct > 0
    if room > SCANNED:
        for place in range(table.distinct):
            index_slot(entries, table, self.seed, entries[place].symbol)[0] = place + 1
            class_sizes(entries, table)[min(entries[place].count, room + 1)] += 1
    return 0


cdef int compare_counts(const void* a, const void* b) noexcept nogil:
    cdef uint64_t first = (<CountClass*>a).count, second = (<CountClass*>b).count
    return (first > second) - (first < second)


cdef size_t sort_and_merge(CountClass* classes, size_t size) noexcept nogil:
    cdef size_t used = 0, i, j
    if size > SCANNED:
        qsort(classes, size, sizeof(CountClass), compare_counts)
    else:
        for i in range(1, size):
            j = i
            while j and classes[j].count < classes[j - 1].count:
                classes[j].count, classes[j - 1].count = classes[j - 1].count, classes[j].count
                j -= 1
    for i in range(size):
        if used and classes[used - 1].count == classes[i].count:
            classes[used - 1].size += 1
        else:
            classes[used] = classes[i]
            used += 1
    return used
