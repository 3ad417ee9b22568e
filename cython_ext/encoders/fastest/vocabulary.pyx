"""Sorts a vocabulary, and spells each word by how it differs from the one before."""

from libc.stdint cimport uint8_t
from libc.string cimport memset

from ...codecs.fastest.bits cimport lowest_bit, store64
from ...codecs.fastest.side cimport SIZE
from ...codecs.fastest.words cimport JOINS_LEFT, LONGEST_WORD, N_JOININGS, NEXT_WORD
from ...runtime.sorting cimport sort_by_digits, sort_by_insertion
from .sequence cimport write_numbers
from .tokens cimport ID_BITS, WordKey

cdef enum:
    FEW_KEYS = 40      # are sorted by insertion
    USE_BITS = 22
    ID_MASK = (1 << ID_BITS) - 1
    PREFIX_BITS = 40   # of a spelling, that one sort looks at
    CAUTION = 12       # copies gain little here


cdef inline uint64_t big_endian(uint64_t word) noexcept nogil:
    word = word << 32 | word >> 32
    word = (word & 0x0000FFFF0000FFFFULL) << 16 | word >> 16 & 0x0000FFFF0000FFFFULL
    return (word & 0x00FF00FF00FF00FFULL) << 8 | word >> 8 & 0x00FF00FF00FF00FFULL


cdef void sort_keys(uint64_t* keys, uint64_t* spare, uint32_t count, int n_bits) noexcept nogil:
    """By the `n_bits` above ID_BITS. Ties that came in the order of their ids stay in it."""
    if count <= FEW_KEYS:
        sort_by_insertion(keys, count)
    else:
        sort_by_digits(keys, spare, count, ID_BITS, n_bits)


cdef inline uint64_t sort_key(uint64_t spelling, uint32_t id) noexcept nogil:
    return big_endian(spelling) >> 64 - PREFIX_BITS << ID_BITS | id


cdef int sort_by_spelling(Arena arena, const WordList* words, uint32_t* order) except -1 nogil:
    """Only the first ten bytes count, which is nearly all the gain."""
    cdef uint64_t top = arena.top
    cdef uint32_t count = words.n_types, first = 0, last, i
    cdef uint64_t* keys = <uint64_t*>arena.take(count, sizeof(uint64_t))
    cdef uint64_t* spare = <uint64_t*>arena.take(count, sizeof(uint64_t))
    cdef WordKey word
    for i in range(count):
        word = words.keys[i]
        keys[i] = (word.high >> 56) // JOINS_LEFT << PREFIX_BITS + ID_BITS | sort_key(word.low, i)
    sort_keys(keys, spare, count, PREFIX_BITS + 2)
    for last in range(1, count + 1):
        if last < count and (keys[last] ^ keys[first]) >> ID_BITS == 0:
            continue
        if last - first > 1:
            for i in range(first, last):
                word = words.keys[keys[i] & ID_MASK]
                keys[i] = sort_key(
                    word.low >> PREFIX_BITS | word.high << 64 - PREFIX_BITS, keys[i] & ID_MASK
                )
            sort_keys(keys + first, spare, last - first, PREFIX_BITS)
        first = last
    for i in range(count):
        order[i] = keys[i] & ID_MASK
    return arena.release(top)


cdef int sort_by_uses(
    Arena arena, const WordList* words, const uint32_t* order, uint32_t* ranking
) except -1 nogil:
    cdef uint64_t top = arena.top, most = (1 << USE_BITS) - 1
    cdef uint32_t count = words.n_types, i
    cdef uint64_t* keys = <uint64_t*>arena.take(count, sizeof(uint64_t))
    for i in range(count):
        keys[i] = most - min(words.uses[order[i]], most) << ID_BITS | i
    sort_keys(keys, <uint64_t*>arena.take(count, sizeof(uint64_t)), count, USE_BITS)
    for i in range(count):
        ranking[i] = order[keys[i] & ID_MASK]
    return arena.release(top)


cdef int write_spellings(
    StaticWriter writer, const WordList* words, const uint32_t* order
) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef uint32_t* values = <uint32_t*>writer.arena.take(
        words.n_types * (LONGEST_WORD + 1), sizeof(uint32_t)
    )
    cdef uint32_t[N_JOININGS] counts = [0, 0, 0, 0]
    cdef uint32_t* value = values
    cdef uint32_t n_left = words.n_types, length, last_length = 0, shared, i
    cdef size_t j
    cdef uint8_t spelling[2 * (LONGEST_WORD + 1)]
    cdef WordKey word = WordKey(0, 0), last
    memset(spelling, 0, sizeof(spelling))
    for i in range(words.n_types):
        last, word = word, words.keys[order[i]]
        store64(spelling, word.low)
        store64(spelling + 8, word.high)
        shared = lowest_bit(word.low ^ last.low) // 8 if word.low != last.low else (
            8 + lowest_bit(word.high ^ last.high | 1ULL << 63) // 8
        )
        length = spelling[LONGEST_WORD] & LONGEST_WORD
        counts[spelling[LONGEST_WORD] // JOINS_LEFT] += 1
        shared, last_length = min(shared, length, last_length), length
        value[0] = NEXT_WORD + shared
        for j in range(LONGEST_WORD + 1):  # a fixed number of steps is quicker
            value[1 + j] = (spelling + shared)[j]
        value += 1 + length - shared
    writer.arena.shrink(values, value - values, sizeof(uint32_t))
    write_numbers(writer, values, value - values, CAUTION)
    for i in range(N_JOININGS):
        n_left -= writer.side.code_number(SIZE, counts[i], n_left)
    return writer.arena.release(top)
