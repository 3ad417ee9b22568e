# Numbers the distinct strings of each column, as they first appear.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport bit_length, first_bytes, golden_hash, load64
from ...runtime.hints cimport unlikely
from .columns cimport SplitColumn
from .distinct cimport hash_bytes
from .masks cimport PaddedText

cdef enum:
    MOST_PROBES = 256
    PLACE_BITS = 20
    LAST_PLACE = (1 << PLACE_BITS) - 1
    COLUMN_BITS = 16
    # A text may have one string in so many of its bytes so far, and one in so many of all its
    # bytes. So one that has too many to gain by records is soon given up.
    STRING_SPACING = 14
    SPARE_SPACING = 64


cdef struct ColumnString:
    uint64_t head  # its first and last bytes, which settle most comparisons
    uint64_t tail
    uint32_t size
    uint32_t owner   # its column, and above it the column of the cell after a piece
    uint32_t start
    uint32_t number  # in its column


cdef struct StringIndex:
    const uint8_t* text
    uint32_t* slots  # a place in `strings`, whose first is unused, and above it bits of the hash
    uint32_t shift
    uint32_t count
    uint32_t n_spare
    ColumnString* strings
    SplitColumn* columns


cdef inline uint32_t column_of(const ColumnString* string) noexcept nogil:
    return string.owner % (1 << COLUMN_BITS)


cdef inline int start_index(
    Arena arena, PaddedText text, SplitColumn* columns, StringIndex* index
) except -1 nogil:
    cdef uint32_t n_spare = text.size // SPARE_SPACING + 1024
    cdef uint32_t most = n_spare + text.size // STRING_SPACING
    cdef ColumnString* strings = <ColumnString*>arena.take(most + 1, sizeof(ColumnString))
    strings[0] = ColumnString(0, 0, 0, 0, 0, 0)
    index[0] = StringIndex(text.start, NULL, 0, 1, n_spare, strings, columns)
    return resize_index(arena, index, bit_length(most) - 1)


cdef inline uint32_t* home_of(
    const StringIndex* index, const ColumnString* string, uint32_t* check
) noexcept nogil:
    cdef uint64_t hash = golden_hash(string.size | <uint64_t>string.owner << 24)
    hash = golden_hash(hash ^ string.head)
    if string.size > 16:
        hash = hash_bytes(index.text + string.start + 8, string.size - 16, hash)
    hash = golden_hash(hash ^ hash >> 32 ^ string.tail)
    check[0] = hash >> index.shift - (32 - PLACE_BITS) << PLACE_BITS
    return index.slots + (hash >> index.shift)


cdef inline int resize_index(Arena arena, StringIndex* index, uint32_t bits) except -1 nogil:
    cdef uint32_t* slot
    cdef uint32_t check, place
    index.shift = 64 - bits
    index.slots = <uint32_t*>arena.zeros((1 << bits) + index.count + MOST_PROBES, sizeof(uint32_t))
    for place in range(1, index.count):
        slot = home_of(index, index.strings + place, &check)
        while slot[0]:
            slot += 1
        slot[0] = check | place
    return 0


cdef inline ColumnString describe(
    const uint8_t* text, uint32_t start, uint32_t size, uint32_t column, uint32_t hole
) noexcept nogil:
    cdef uint64_t mask = first_bytes(min(size, 8U), 0)
    cdef uint64_t tail = load64(text + start + max(size, 8U) - 8)
    return ColumnString(
        load64(text + start) & mask, tail & mask, size, hole << COLUMN_BITS | column, start, 0
    )


cdef inline bint are_equal(
    const uint8_t* text, const ColumnString* a, const ColumnString* b
) noexcept nogil:
    return not (a.head ^ b.head | a.tail ^ b.tail | a.size ^ b.size | a.owner ^ b.owner) and (
        b.size <= 16 or memcmp(text + a.start + 8, text + b.start + 8, b.size - 16) == 0
    )


cdef inline int intern(Arena arena, StringIndex* index, ColumnString string) except -1 nogil:
    """A string's place, or 0 if there are too many strings, or too many hashes are alike."""
    cdef uint32_t check, place
    cdef uint32_t* slot = home_of(index, &string, &check)
    cdef uint32_t* last = slot + MOST_PROBES
    while slot[0]:
        place = slot[0] ^ check
        if place >> PLACE_BITS == 0 and are_equal(index.text, index.strings + place, &string):
            return place
        slot += 1
        if slot == last:
            return 0
    if index.count > min(index.n_spare + string.start // STRING_SPACING, <uint32_t>LAST_PLACE):
        return 0
    cdef SplitColumn* column = index.columns + column_of(&string)
    string.number = column.n_strings
    column.n_strings += 1
    column.text_size += string.size + 1
    index.strings[index.count], slot[0] = string, check | index.count
    index.count += 1
    if unlikely(index.count >> 63 - index.shift):
        resize_index(arena, index, 66 - index.shift)
    return index.count - 1
