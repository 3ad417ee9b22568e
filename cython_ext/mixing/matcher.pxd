# The match model: find where the latest symbols occurred before, and expect what came next.

from libc.stdint cimport uint32_t

from .buffer cimport Buffer
from .hash_tables cimport aligned_table, table_bits
from .machine cimport prefetch

cdef enum:
    LONGEST_MATCH = 31
    MOST_MISSES = 7


cdef struct Matcher:
    uint32_t* positions  # by hash: where the symbols with that hash last ended
    uint32_t* pending    # the entry for the last hash, which had a symbol's time to be fetched
    int shift
    uint32_t position    # of the expected symbol; 0 if there is none
    uint32_t length      # symbols in agreement
    uint32_t misses      # a match outlives a few changed symbols


cdef inline int start_matcher(Matcher* matcher, Buffer memory, size_t count) except -1 nogil:
    cdef int bits = table_bits(count // 2, 8, 21)
    cdef uint32_t* positions = <uint32_t*>aligned_table(memory, sizeof(uint32_t) << bits)
    matcher[0] = Matcher(positions, positions, 32 - bits, 0, 0, 0)
    return 0


cdef inline uint32_t match_strength(const Matcher* matcher) noexcept nogil:
    """From 0 (no match) to 255."""
    if matcher.position == 0:
        return 0
    return max(1U, matcher.length + (LONGEST_MATCH + 1) * matcher.misses)


cdef inline void follow_match(
    Matcher* matcher, const uint32_t* symbols, uint32_t end, uint32_t hash, uint32_t enough
) noexcept nogil:
    """Take in symbols[end - 1]. A match shorter than `enough` gives way to a longer one."""
    cdef uint32_t candidate = matcher.pending[0] + 1, length = 0
    matcher.pending[0] = end - 1
    matcher.pending = matcher.positions + (hash >> matcher.shift)
    prefetch(matcher.pending)
    if matcher.position:
        if symbols[matcher.position] == symbols[end - 1]:
            matcher.length += matcher.length < LONGEST_MATCH
        else:
            matcher.length = 0
            matcher.misses += 1
        matcher.position = matcher.position + 1 if matcher.misses <= MOST_MISSES else 0
    if matcher.length < enough and 1 < candidate != matcher.position:
        while (length < min(candidate, <uint32_t>LONGEST_MATCH)
               and symbols[candidate - 1 - length] == symbols[end - 1 - length]):
            length += 1
        if length > matcher.length:
            matcher.position, matcher.length, matcher.misses = candidate, length, 0
