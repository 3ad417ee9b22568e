"""Writes a text as a sorted vocabulary and a sequence of words.

Words of one class and of like frequency form a group, which is one bin of the sequence.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport highest_bit, lowest_bit, store64
from ...codecs.fastest.side cimport MOST_BINS, MOST_WIDTH, SIZE, Alphabet, Bin
from ...codecs.fastest.words cimport JOINS_LEFT, LONGEST_WORD, N_JOININGS, NEXT_WORD, ShortWord
from .bins cimport quick_log2
from .classes cimport N_CLASSES, N_RARE_CLASSES, classify_words
from .copies cimport COST_SCALE, Copy, CopyList, CopySearch, find_copies
from .sequence cimport write_numbers, write_sequence

cdef enum:
    FEW_WORDS = 24   # are sorted by insertion
    MANY_USES = 255
    N_ALL_CLASSES = N_CLASSES + N_RARE_CLASSES


cdef struct SortedWord:
    uint64_t prefix  # the joining, and then the next seven bytes that are yet to be compared
    uint32_t id


cdef inline uint64_t big_endian(uint64_t word) noexcept nogil:
    word = word << 32 | word >> 32
    word = (word & 0x0000FFFF0000FFFFULL) << 16 | word >> 16 & 0x0000FFFF0000FFFFULL
    return (word & 0x00FF00FF00FF00FFULL) << 8 | word >> 8 & 0x00FF00FF00FF00FFULL


cdef int sort_alphabetically(Arena arena, const WordList* words, uint32_t* order) except -1 nogil:
    """By joining and by the first few bytes, which is most of the gain from shared prefixes."""
    cdef uint64_t top = arena.top
    cdef uint32_t n = words.n_types, i, digit
    cdef uint64_t* keys = <uint64_t*>arena.take(n, sizeof(uint64_t))
    cdef uint64_t* spare = <uint64_t*>arena.take(n, sizeof(uint64_t))
    for i in range(n):
        keys[i] = (words.keys[i].high >> 60) << 60 | big_endian(words.keys[i].low) >> 24 << 20 | i
    sort_keys(keys, spare, n, 20, 62)
    cdef uint32_t first = 0, last
    for last in range(1, n + 1):
        if last == n or (keys[last] ^ keys[first]) >> 20:
            if last - first > 1:
                for i in range(first, last):
                    digit = keys[i] % (1 << 20)
                    keys[i] = words.keys[digit].low >> 40 | words.keys[digit].high << 24
                    keys[i] = big_endian(keys[i]) >> 20 << 20 | digit
                sort_keys(keys + first, spare, last - first, 20, 64)
            first = last
    for i in range(n):
        order[i] = keys[i] % (1 << 20)
    return arena.release(top)


cdef void sort_keys(uint64_t* keys, uint64_t* spare, uint32_t n, int low, int high) noexcept nogil:
    """A stable sort by the bits from `low` up to `high`."""
    cdef uint32_t starts[1 << 11]
    cdef uint32_t i, j, total, mask
    cdef uint64_t key
    cdef uint64_t* source = keys
    cdef int width = 11 if n >= 1 << 10 else 8 if n >= 1 << 7 else 6, shift = low
    if n <= 48:
        for i in range(1, n):
            key, j = keys[i], i
            while j and keys[j - 1] > key:
                keys[j] = keys[j - 1]
                j -= 1
            keys[j] = key
        return
    mask = (1U << width) - 1
    while shift < high:
        memset(starts, 0, sizeof(uint32_t) << width)
        for i in range(n):
            starts[source[i] >> shift & mask] += 1
        total = 0
        for i in range(mask + 1):
            starts[i], total = total, total + starts[i]
        for i in range(n):
            spare[starts[source[i] >> shift & mask]] = source[i]
            starts[source[i] >> shift & mask] += 1
        source, spare, shift = spare, source, shift + width
    if source != keys:
        memcpy(keys, source, n * sizeof(uint64_t))


cdef int parse_words(Arena arena, WordList* words, CopyList* copies) except -1 nogil:
    """Find copies, and leave in `uses` only the uses as a literal."""
    cdef uint8_t* costs = <uint8_t*>arena.take(words.n_types, 1)
    cdef double total = quick_log2(words.count), share = COST_SCALE * 75 / 100.0, wo = 0
    cdef uint32_t* uses = words.uses
    cdef const uint32_t* ids = words.ids
    cdef size_t i
    cdef Copy copy
    for i in range(words.n_types):
        costs[i] = <int>max(share * (total - quick_log2(uses[i])) + wo, 1)
    find_copies(arena, ids, words.count, CopySearch(costs, 0, 4, 1), copies)
    memset(uses, 0, words.n_types * sizeof(uint32_t))
    i = 0
    for copy in copies.copies[:copies.count + 1]:
        for i in range(i, copy.start):
            uses[ids[i]] += 1
        i = copy.start + copy.length
    return 0


cdef int rank_by_uses(
    Arena arena, const WordList* words, const uint32_t* order, uint32_t* ranking
) except -1 nogil:
    """Equals stay in alphabetical order."""
    cdef uint64_t top = arena.top
    cdef uint64_t* keys = <uint64_t*>arena.take(words.n_types, sizeof(uint64_t))
    cdef uint32_t i
    for i in range(words.n_types):
        keys[i] = <uint64_t>((1 << 22) - min(words.uses[order[i]], 1U << 22)) << 20 | i
    sort_keys(keys, <uint64_t*>arena.take(words.n_types, sizeof(uint64_t)), words.n_types, 20, 42)
    for i in range(words.n_types):
        ranking[i] = order[keys[i] % (1 << 20)]
    return arena.release(top)


cdef void group_class(
    const uint32_t* members, uint32_t count, const uint32_t* uses, uint32_t least_alone,
    uint8_t tag, Alphabet* groups, uint32_t* group_of,
) noexcept nogil:
    """Cut the members of a class, the commonest first, into groups of a power of two."""
    cdef uint32_t first = 0, last = 0, width, size, i, ratio = 24
    while first < count:
        while last < count and ratio * uses[members[last]] >= 8 * uses[members[first]]:
            last += 1
        size = min(last - first, 1U << MOST_WIDTH) if uses[members[first]] < least_alone else 1
        width = highest_bit(size)
        if first + size == count and 4 * size >= 7U << width:  # the last may be short of full
            width += 1
        last = max(last, first + 1)
        for i in range(first, min(first + (1U << width), count)):
            group_of[members[i]] = groups.count
        groups.bins[groups.count] = Bin(0, width, tag)
        groups.count += 1
        first += 1U << width


cdef int group_words(
    Arena arena, const WordList* words, const uint32_t* ranking, const uint8_t* classes,
    Alphabet* groups, uint32_t* group_of,
) except -1 nogil:
    cdef uint32_t ends[N_ALL_CLASSES + 1]
    cdef uint32_t* members = <uint32_t*>arena.take(words.n_types, sizeof(uint32_t))
    cdef uint32_t n_literals = 0, first = 0, i
    memset(ends, 0, sizeof(ends))
    for i in range(words.n_types):
        ends[classes[i] + 1] += 1
        n_literals += words.uses[i]
    for i in range(N_ALL_CLASSES):
        ends[i + 1] += ends[i]
    for i in range(words.n_types):
        members[ends[classes[ranking[i]]]] = ranking[i]
        ends[classes[ranking[i]]] += 1
    cdef uint32_t least_alone = 8 + <uint32_t>sqrt(n_literals) * 20 // 100
    least_alone = max(least_alone, words.uses[ranking[min(words.n_types - 1, 2000U)]] + 1)
    groups[0] = Alphabet(<Bin*>arena.take(MOST_BINS, sizeof(Bin)), 0)
    for i in range(N_ALL_CLASSES):
        group_class(members + first, ends[i] - first, words.uses, least_alone, i, groups, group_of)
        first = ends[i]
    return 0


cdef int write_spellings(
    StaticWriter writer, const WordList* words, const uint32_t* order
) except -1 nogil:
    cdef uint32_t* values = <uint32_t*>writer.arena.take(
        words.n_types, sizeof(ShortWord) * sizeof(uint32_t)
    )
    cdef uint32_t[N_JOININGS] counts = [0, 0, 0, 0]
    cdef uint32_t count = 0, n_left = words.n_types, length, last_length = 0, shared, i, j
    cdef uint8_t word[LONGEST_WORD + 1]
    cdef uint64_t low = 0, high = 0
    for i in range(words.n_types):
        low, high = low ^ words.keys[order[i]].low, high ^ words.keys[order[i]].high
        shared = lowest_bit(low) // 8 if low else 8 + lowest_bit(high | 1ULL << 63) // 8
        low, high = words.keys[order[i]].low, words.keys[order[i]].high
        store64(word, low)
        store64(word + 8, high)
        length = high >> 56 & LONGEST_WORD
        counts[(high >> 56) // JOINS_LEFT] += 1
        shared, last_length = min(shared, length, last_length), length
        values[count] = NEXT_WORD + shared
        for j in range(shared, length):
            count += 1
            values[count] = word[j]
        count += 1
    writer.arena.shrink(values, count, sizeof(uint32_t))
    write_numbers(writer, values, count, 4, False)
    for i in range(N_JOININGS):
        n_left -= writer.side.code_number(SIZE, counts[i], n_left)
    return 0


cdef int write_words(StaticWriter writer, WordList words) except -1 nogil:
    cdef uint32_t n_types = words.n_types, i
    cdef uint32_t* order = <uint32_t*>writer.arena.take(n_types, sizeof(uint32_t))
    cdef uint32_t* ranking = <uint32_t*>writer.arena.take(n_types, sizeof(uint32_t))
    cdef uint32_t* codes = <uint32_t*>writer.arena.take(n_types, sizeof(uint32_t))
    cdef uint8_t* classes = <uint8_t*>writer.arena.take(n_types, 1)
    cdef CopyList copies
    cdef Alphabet groups
    parse_words(writer.arena, &words, &copies)
    sort_alphabetically(writer.arena, &words, order)
    rank_by_uses(writer.arena, &words, order, ranking)
    classify_words(writer.arena, &words, copies, ranking, classes)
    group_words(writer.arena, &words, ranking, classes, &groups, codes)

    cdef uint32_t* sizes = <uint32_t*>writer.arena.zeros(groups.count, sizeof(uint32_t))
    cdef uint32_t* listed = ranking
    cdef size_t n_places = 0
    for i in range(n_types):
        listed[i] = codes[order[i]]
        codes[order[i]] = listed[i] << MOST_WIDTH | sizes[listed[i]]
        sizes[listed[i]] += 1
    for i in range(groups.count):
        n_places += 1U << groups.bins[i].width
    write_numbers(writer, listed, n_types, 0, False)
    writer.side.spend(4 * n_places + MOST_BINS)
    write_spellings(writer, &words, order)
    cdef uint32_t* ids = words.ids
    for i in range(words.count):
        ids[i] = codes[ids[i]]
    return write_sequence(writer, ids, words.count, groups, copies)
