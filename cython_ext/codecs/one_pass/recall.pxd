# Text that was seen before, and the place in it that the present text seems to repeat.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef enum:
    LONGEST_RECALL = 32
    ENOUGH_RECALL = 16
    MOST_MISSES = 7


cdef struct Recall:
    uint8_t* text
    uint32_t size
    uint32_t capacity
    uint32_t* index  # by a key: the position after it. A stored one may hold anything
    size_t n_keys


cdef struct Cursor:
    uint32_t position  # of the expected byte, if that is below the text's size; 0 for none
    uint32_t length    # bytes in agreement
    uint32_t misses    # it outlives a few changed bytes


cdef struct Guess:
    uint32_t byte
    uint32_t strength  # from 1 to 64; 0 if there is no guess


cdef inline uint32_t* entry_of(const Recall* recall, uint32_t key) noexcept nogil:
    return recall.index + (<uint64_t>key * recall.n_keys >> 32)


cdef inline bint is_set(const Cursor* cursor, const Recall* recall) noexcept nogil:
    return 0 < cursor.position < recall.size


cdef inline Guess guess_at(const Cursor* cursor, const Recall* recall) noexcept nogil:
    if not is_set(cursor, recall):
        return Guess(0, 0)
    cdef uint32_t length = min(cursor.length, 5 + cursor.length // 3)
    return Guess(recall.text[cursor.position], 1 + length + 16 * min((cursor.misses + 1) // 2, 3U))


cdef inline void advance(Cursor* cursor, const Recall* recall, uint8_t byte) noexcept nogil:
    if not is_set(cursor, recall):
        cursor[0] = Cursor(0, 0, 0)
    elif recall.text[cursor.position] == byte:
        cursor.position += 1
        cursor.length += cursor.length < LONGEST_RECALL
    else:
        cursor.position = cursor.position + 1 if cursor.misses < MOST_MISSES else 0
        cursor.length = 0
        cursor.misses += 1


cdef inline void consider(
    Cursor* cursor, const Recall* recall, uint32_t key, const Recall* present, uint32_t least
) noexcept nogil:
    """Move to where `key` last occurred, if more of the `present` text agrees there."""
    if cursor.length >= ENOUGH_RECALL:
        return
    cdef uint32_t candidate = entry_of(recall, key)[0], length = 0
    if candidate >= recall.size or candidate == cursor.position:
        return
    cdef uint32_t most = min(candidate, present.size, <uint32_t>LONGEST_RECALL)
    while length < most and (
        recall.text[candidate - 1 - length] == present.text[present.size - 1 - length]
    ):
        length += 1
    if length >= least and length > cursor.length:
        cursor[0] = Cursor(candidate, length, 0)
