# PAQ's match model: find where the latest symbols occurred before, and expect what came next.

from libc.stdint cimport uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from .hashing cimport aligned_table, table_bits

cdef enum:
    LONGEST_MATCH = 31
    MOST_MISSES = 7
    # One hash in so many is an anchor. Anchors have half of the table to themselves, so they
    # last long enough to find a copy from the far end of a block.
    ANCHOR_SPACING = 64


cdef struct MatchEntry:
    uint32_t position
    uint32_t symbol  # the one there, to rule out most candidates without a cache miss


cdef struct MatchModel:
    MatchEntry* entries  # by hash: what last followed the symbols with that hash
    MatchEntry* pending    # the entry for the last hash, which had a symbol's time to be fetched
    int shift
    uint32_t position    # of the expected symbol; 0 if there is none
    uint32_t length      # symbols in agreement
    uint32_t misses      # a match outlives a few changed symbols


cdef inline int start_match_model(
    MatchModel* match, Buffer memory, size_t count, int most_bits
) except -1 nogil:
    cdef int bits = table_bits(count // 2, 8, most_bits)
    cdef MatchEntry* entries = <MatchEntry*>aligned_table(memory, 2 * sizeof(MatchEntry) << bits)
    match[0] = MatchModel(entries, entries, 32 - bits, 0, 0, 0)
    return 0


cdef inline uint32_t match_strength(const MatchModel* match) noexcept nogil:
    """From 0 (no match) to 127."""
    if match.position == 0:
        return 0
    cdef uint32_t length = match.length
    return max(1U, min(length, 8 + length // 4) + 16 * match.misses)


cdef inline void follow_match(
    MatchModel* match, const uint32_t* symbols, uint32_t end, uint32_t hash, uint32_t enough
) noexcept nogil:
    """Take in symbols[end - 1]. A match shorter than `enough` gives way to a longer one."""
    cdef uint32_t candidate = match.pending.position + 1, length = 0
    cdef bint agrees = match.pending.symbol == symbols[end - 1]
    match.pending[0] = MatchEntry(end - 1, symbols[end - 1])
    cdef size_t is_anchor = hash % ANCHOR_SPACING == 0
    match.pending = match.entries + (
        hash >> match.shift | is_anchor << (32 - match.shift)
    )
    prefetch(match.pending)
    if match.position:
        if symbols[match.position] == symbols[end - 1]:
            match.length += match.length < LONGEST_MATCH
        else:
            match.length = 0
            match.misses += 1
        match.position = match.position + 1 if match.misses <= MOST_MISSES else 0
    if agrees & (match.length < enough) & (candidate > 1) & (candidate != match.position):
        while (length < min(candidate, <uint32_t>LONGEST_MATCH)
               and symbols[candidate - 1 - length] == symbols[end - 1 - length]):
            length += 1
        if length > match.length:
            match.position, match.length, match.misses = candidate, length, 0
