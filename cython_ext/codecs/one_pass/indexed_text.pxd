# The match model of the one-pass codec: a text that was seen before, with a hash index, and the
# place in it that the present text seems to repeat.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef enum:
    LONGEST_MATCH = 32
    ENOUGH_MATCH = 16
    MOST_MISSES = 7


cdef struct IndexedText:
    uint8_t* text
    uint32_t size
    uint32_t capacity
    uint32_t* index  # by a key: the position after it. A stored one may hold anything
    size_t n_keys


cdef struct MatchCursor:
    uint32_t position  # of the expected byte, if that is below the text's size; 0 for none
    uint32_t length    # bytes in agreement
    uint32_t misses    # it outlives a few changed bytes


cdef struct ByteGuess:
    uint32_t byte
    uint32_t strength  # from 1 to 64; 0 if there is no guess


cdef inline uint32_t* entry_of(const IndexedText* indexed, uint32_t key) noexcept nogil:
    return indexed.index + (<uint64_t>key * indexed.n_keys >> 32)


cdef inline bint is_set(const MatchCursor* cursor, const IndexedText* indexed) noexcept nogil:
    return 0 < cursor.position < indexed.size


cdef inline ByteGuess guess_at(
    const MatchCursor* cursor, const IndexedText* indexed
) noexcept nogil:
    if not is_set(cursor, indexed):
        return ByteGuess(0, 0)
    cdef uint32_t length = min(cursor.length, 5 + cursor.length // 3)
    return ByteGuess(
        indexed.text[cursor.position], 1 + length + 16 * min((cursor.misses + 1) // 2, 3U)
    )


cdef inline void advance(
    MatchCursor* cursor, const IndexedText* indexed, uint8_t byte
) noexcept nogil:
    if not is_set(cursor, indexed):
        cursor[0] = MatchCursor(0, 0, 0)
    elif indexed.text[cursor.position] == byte:
        cursor.position += 1
        cursor.length += cursor.length < LONGEST_MATCH
    else:
        cursor.position = cursor.position + 1 if cursor.misses < MOST_MISSES else 0
        cursor.length = 0
        cursor.misses += 1


cdef inline void try_match(
    MatchCursor* cursor, const IndexedText* indexed, uint32_t key, const IndexedText* present,
    uint32_t least,
) noexcept nogil:
    """Move to where `key` last occurred, if more of the `present` text agrees there."""
    if cursor.length >= ENOUGH_MATCH:
        return
    cdef uint32_t candidate = entry_of(indexed, key)[0], length = 0
    if candidate >= indexed.size or candidate == cursor.position:
        return
    cdef uint32_t most = min(candidate, present.size, <uint32_t>LONGEST_MATCH)
    while length < most and (
        indexed.text[candidate - 1 - length] == present.text[present.size - 1 - length]
    ):
        length += 1
    if length >= least and length > cursor.length:
        cursor[0] = MatchCursor(candidate, length, 0)
