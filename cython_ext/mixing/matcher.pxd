# The match model: find where the latest symbols occurred before, and expect what came next.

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


cdef struct Sighting:
    uint32_t position
    uint32_t symbol  # the one there, to rule out most candidates without a cache miss


cdef struct Matcher:
    Sighting* sightings  # by hash: what last followed the symbols with that hash
    Sighting* pending    # the entry for the last hash, which had a symbol's time to be fetched
    int shift
    uint32_t position    # of the expected symbol; 0 if there is none
    uint32_t length      # symbols in agreement
    uint32_t misses      # a match outlives a few changed symbols


cdef inline int start_matcher(
    Matcher* matcher, Buffer memory, size_t count, int most_bits
) except -1 nogil:
    cdef int bits = table_bits(count // 2, 8, most_bits)
    cdef Sighting* sightings = <Sighting*>aligned_table(memory, 2 * sizeof(Sighting) << bits)
    matcher[0] = Matcher(sightings, sightings, 32 - bits, 0, 0, 0)
    return 0


cdef inline uint32_t match_strength(const Matcher* matcher) noexcept nogil:
    """From 0 (no match) to 127."""
    if matcher.position == 0:
        return 0
    cdef uint32_t length = matcher.length
    return max(1U, min(length, 8 + length // 4) + 16 * matcher.misses)


cdef inline void follow_match(
    Matcher* matcher, const uint32_t* symbols, uint32_t end, uint32_t hash, uint32_t enough
) noexcept nogil:
    """Take in symbols[end - 1]. A match shorter than `enough` gives way to a longer one."""
    cdef uint32_t candidate = matcher.pending.position + 1, length = 0
    cdef bint agrees = matcher.pending.symbol == symbols[end - 1]
    matcher.pending[0] = Sighting(end - 1, symbols[end - 1])
    cdef size_t is_anchor = hash % ANCHOR_SPACING == 0
    matcher.pending = matcher.sightings + (
        hash >> matcher.shift | is_anchor << (32 - matcher.shift)
    )
    prefetch(matcher.pending)
    if matcher.position:
        if symbols[matcher.position] == symbols[end - 1]:
            matcher.length += matcher.length < LONGEST_MATCH
        else:
            matcher.length = 0
            matcher.misses += 1
        matcher.position = matcher.position + 1 if matcher.misses <= MOST_MISSES else 0
    if agrees & (matcher.length < enough) & (candidate > 1) & (candidate != matcher.position):
        while (length < min(candidate, <uint32_t>LONGEST_MATCH)
               and symbols[candidate - 1 - length] == symbols[end - 1 - length]):
            length += 1
        if length > matcher.length:
            matcher.position, matcher.length, matcher.misses = candidate, length, 0
