# Hash tables that grow as a text is measured. No archive depends on them.
#
# An index is the top bits of a hash, so a wider one finds all that a narrower one did if each
# entry is repeated, as in the directory of extendible hashing.

from libc.stdint cimport uint8_t
from libc.string cimport memmove

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefer_huge_pages
from .hashing cimport CACHE_LINE, HUGE_PAGE, table_bits
from .histories cimport SlotTable
from .match_model cimport MatchEntry, MatchModel


cdef inline void* widened_table(
    Buffer memory, const void* old, size_t count, size_t entry_size, int more_bits
) except NULL nogil:
    """An `aligned_table` of `count` entries, with each repeated. It takes the old one's place."""
    cdef size_t offset = <char*>old - memory.data, old_size = count * entry_size, i
    cdef size_t size = old_size << more_bits
    cdef size_t alignment = HUGE_PAGE if size >= HUGE_PAGE else CACHE_LINE
    memory.size = offset + old_size  # which must be kept
    memory.reserve(size + alignment - old_size, 1)
    cdef char* table = memory.data + (-<size_t>memory.data & (alignment - 1))
    if alignment == HUGE_PAGE:
        prefer_huge_pages(table, size)
    memmove(table, memory.data + offset, old_size)
    for i in reversed(range(count << more_bits)):
        memmove(table + i * entry_size, table + (i >> more_bits) * entry_size, entry_size)
    return table


cdef inline int grow_slots(SlotTable* table, Buffer memory, int line_bits) except -1 nogil:
    """To the size that `start_slots` would give."""
    cdef int bits = 32 - table.shift
    if line_bits > bits:
        table.lines = <uint8_t*>widened_table(
            memory, table.lines, <size_t>1 << bits, CACHE_LINE, line_bits - bits
        )
        table.shift = 32 - line_bits
    return 0


cdef inline int grow_match_model(
    MatchModel* match, Buffer memory, size_t count, int most_bits
) except -1 nogil:
    """To the size that `start_match_model` would give."""
    cdef int bits = 32 - match.shift, more_bits = table_bits(count // 2, 8, most_bits) - bits
    cdef size_t pending = match.pending - match.entries
    if more_bits > 0:
        match.entries = <MatchEntry*>widened_table(
            memory, match.entries, <size_t>2 << bits, sizeof(MatchEntry), more_bits
        )
        match.pending = match.entries + (pending << more_bits)
        match.shift -= more_bits
    return 0
