"""Cuts a text into words of at most 15 bytes, and numbers the distinct ones.

Each step is a short loop over a batch of words, so that their cache misses overlap.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memchr

from ...codecs.fastest.bits cimport (
    bit_length, first_bytes, golden_hash, highest_bit, load64, lowest_bit,
)
from ...codecs.fastest.words cimport JOINS_LEFT, JOINS_RIGHT, LONGEST_WORD
from ...runtime.hints cimport prefetch, unlikely
from .lexer cimport WordMaps, map_words

cdef enum:
    BATCH = 256
    MOST_IN_BATCH = 2 * BATCH + 64  # a long word's parts, and all the tokens after them
    LEAST_PART = 4
    MOST_PART = 12  # bytes in a part of a long word. Characters and escapes divide it
    MOST_PROBES = 128
    SLOTS_PER_TYPE = 4  # at least, since each collision costs a mispredicted branch
    JOINS = JOINS_LEFT | JOINS_RIGHT

cdef uint64_t SPACES = 0x2020202020202020ULL


cdef struct KeyPattern:
    WordKey mask
    WordKey filling


# By twice a token's length, plus one for marks. A word is filled up with spaces and not given its
# length, so that it has the same key whether or not it took the space after it.
cdef KeyPattern PATTERNS[2 * (LONGEST_WORD + 1)]
for _length in range(LONGEST_WORD + 1):
    PATTERNS[2 * _length].mask = WordKey(first_bytes(_length, 0), first_bytes(_length, 1))
    PATTERNS[2 * _length].filling = WordKey(
        SPACES & ~first_bytes(_length, 0),
        SPACES >> 8 & ~first_bytes(_length, 1) | <uint64_t>JOINS << 56,
    )
    PATTERNS[2 * _length + 1].mask = PATTERNS[2 * _length].mask
    PATTERNS[2 * _length + 1].filling = WordKey(0, <uint64_t>_length << 56)


cdef struct WordIndexer:
    # Ids start at 1 here, so that an empty slot leads to a key that no word has.
    uint32_t* slots
    uint32_t bits
    WordKey* keys
    uint32_t* uses
    uint32_t n_types
    uint32_t most_types
    uint32_t* next_id
    bint is_full


cdef inline WordKey key_of(const uint8_t* at, size_t length, uint64_t joining) noexcept nogil:
    return WordKey(
        load64(at) & first_bytes(length, 0),
        load64(at + 8) & first_bytes(length, 1) | (length | joining) << 56,
    )


cdef inline WordKey without_filling(WordKey key) noexcept nogil:
    """The key in the form that `key_of` gives."""
    cdef uint64_t low = key.low ^ SPACES, high = (key.high ^ SPACES) << 8
    cdef uint64_t length = 8 + highest_bit(high) // 8 if high else 1 + highest_bit(low | 1) // 8
    if key.high >> 56 != JOINS:
        return key
    return WordKey(
        key.low & first_bytes(length, 0), key.high & first_bytes(length, 1) | (length | JOINS) << 56
    )


cdef inline size_t home_of(WordKey key, uint32_t bits) noexcept nogil:
    return golden_hash(key.low) + key.high * 0xD6E8FEB86659FD93ULL >> 64 - bits


cdef inline bint differ(WordKey a, WordKey b) noexcept nogil:
    return (a.low ^ b.low | a.high ^ b.high) != 0


cdef uint32_t probe(WordIndexer* index, uint64_t low, uint64_t high) noexcept nogil:
    """The id of a word that is new or not at home, or 0 if there is no room for it."""
    cdef WordKey key = WordKey(low, high)
    cdef uint32_t* slot = index.slots + home_of(key, index.bits)
    cdef uint32_t* end = slot + MOST_PROBES
    while slot[0] and slot < end:
        if not differ(index.keys[slot[0]], key):
            return slot[0]
        slot += 1
    if slot == end or index.n_types == index.most_types:
        index.is_full = True
        return 0
    slot[0] = index.n_types = index.n_types + 1
    index.keys[index.n_types], index.uses[index.n_types] = key, 0
    return index.n_types


cdef int resize(Arena arena, WordIndexer* index, uint32_t bits) except -1 nogil:
    cdef uint32_t* slots = <uint32_t*>arena.zeros((1 << bits) + MOST_PROBES, sizeof(uint32_t))
    cdef uint32_t* slot
    cdef uint32_t id
    for id in range(1, index.n_types + 1):
        slot = slots + home_of(index.keys[id], bits)
        while slot[0] and slot < slots + (1 << bits) + MOST_PROBES - 1:
            slot += 1
        slot[0] = id
    index.slots, index.bits = slots, bits
    return 0


cdef int add_words(
    Arena arena, WordIndexer* index, const WordKey* batch, size_t count
) except -1 nogil:
    cdef const uint32_t* slots = index.slots
    cdef const WordKey* keys = index.keys
    cdef uint32_t* uses = index.uses
    cdef uint32_t* ids = index.next_id
    cdef size_t bits = index.bits, id, i
    cdef uint32_t homes[MOST_IN_BATCH]
    for i in range(count):  # unlike a load, a prefetch holds up no later step
        homes[i] = home_of(batch[i], bits)
        prefetch(slots + homes[i])
    for i in range(count):
        id = slots[homes[i]]
        if unlikely(differ(keys[id], batch[i])):
            id = probe(index, batch[i].low, batch[i].high)
        ids[i] = id - 1
        uses[id] += 1
    index.next_id += count
    if SLOTS_PER_TYPE * index.n_types >> bits and bits < ID_BITS:
        resize(arena, index, min(bits + 2, <size_t>ID_BITS))
    return 0


cdef inline uint32_t* list_starts(WordMaps maps, size_t i, uint32_t* out) noexcept nogil:
    """Each is twice its position, plus one for a word."""
    cdef uint64_t starts = maps.starts[i], letters = maps.letters[i]
    cdef uint32_t bit
    while starts:
        bit = lowest_bit(starts)
        out[0] = 2 * (64 * i + bit) + (letters >> bit & 1)
        out += 1
        starts &= starts - 1
    return out


cdef inline size_t first_part(const uint8_t* word) noexcept nogil:
    """A long word is cut where a capital follows a small letter, so that names share parts."""
    cdef uint64_t before = load64(word + LEAST_PART - 1), here = load64(word + LEAST_PART)
    cdef uint64_t small = before & before << 1 & ~before >> 1  # bytes 011xxxxx, as their bit 6
    cdef uint64_t capital = here & ~here << 1 & ~here >> 1     # bytes 010xxxxx
    cdef uint64_t cuts = small & capital & 0x4040404040404040ULL
    return LEAST_PART + lowest_bit(cuts) // 8 if cuts else MOST_PART


cdef int add_tokens(
    Arena arena, WordIndexer* index, const uint8_t* text, const uint32_t* start,
    const uint32_t* last,
) except -1 nogil:
    cdef WordKey batch[MOST_IN_BATCH]
    cdef WordKey* key = batch
    cdef const KeyPattern* pattern
    cdef const uint8_t* at
    cdef size_t shape, length, joining, size
    while start < last:
        at, shape = text + start[0] // 2, (start[1] | 1) - start[0]
        if unlikely(shape // 2 > LONGEST_WORD):
            length, joining = shape // 2, start[0] % 2 * JOINS
            length -= start[0] & (at[length - 1] == c" ")
            while length > LONGEST_WORD:
                size = first_part(at)
                key[0] = key_of(at, size, joining & JOINS_LEFT)
                key, at, length = key + 1, at + size, length - size
                joining &= JOINS_RIGHT
                if key >= batch + BATCH:
                    add_words(arena, index, batch, key - batch)
                    key = batch
                    if index.is_full:
                        return 0
            key[0] = key_of(at, length, joining)
        else:
            pattern = PATTERNS + shape
            key[0] = WordKey(
                load64(at) & pattern.mask.low | pattern.filling.low,
                load64(at + 8) & pattern.mask.high | pattern.filling.high,
            )
        key, start = key + 1, start + 1
    return add_words(arena, index, batch, key - batch)


cdef int add_text(Arena arena, WordIndexer* index, PaddedText text) except -1 nogil:
    cdef uint32_t starts[BATCH + 64]
    cdef uint32_t* end = starts
    cdef WordMaps maps
    cdef size_t i
    map_words(arena, text, &maps)
    for i in range(maps.count):
        prefetch(text.start + 64 * (i + 16))
        end = list_starts(maps, i, end)
        if end >= starts + BATCH or i == maps.count - 1:
            add_tokens(arena, index, text.start, starts, end - 1)
            starts[0], end = (end - 1)[0], starts + 1
            if index.is_full:
                break
    return 0


cdef int add_lines(Arena arena, WordIndexer* index, PaddedText text, size_t width) except -1 nogil:
    cdef WordKey batch[BATCH]
    cdef const uint8_t* at = text.start
    cdef const uint8_t* end = at + text.size
    cdef const uint8_t* line_end = at
    cdef size_t count, length
    while at < end and not index.is_full:
        count = 0
        while count < BATCH and at < end:
            if at == line_end:
                line_end = <const uint8_t*>memchr(at, c"\n", end - at)
                line_end = line_end + 1 if line_end else end
            length = min(width, <size_t>(line_end - at))
            batch[count] = key_of(at, length, 0)
            at, count = at + length, count + 1
        add_words(arena, index, batch, count)
    return 0


cdef bint split_words(
    Arena arena, PaddedText text, uint32_t width, WordList* words
) except -1 nogil:
    cdef uint64_t top = arena.other.top
    cdef uint32_t most = min(text.size // 8 + (1U << 11), 1U << ID_BITS - 1)
    cdef size_t id
    words.ids = <uint32_t*>arena.take(text.size, sizeof(uint32_t))
    cdef WordIndexer index = WordIndexer(
        NULL, 0, <WordKey*>arena.other.take(most + 1, sizeof(WordKey)),
        <uint32_t*>arena.other.take(most + 1, sizeof(uint32_t)), 0, most, words.ids, False,
    )
    index.keys[0], index.uses[0] = WordKey(0, 0), 0
    resize(arena.other, &index, 14 if width else max(bit_length(text.size) * 2 // 3 + 3, 13U))
    if width:
        add_lines(arena.other, &index, text, width)
    else:
        add_text(arena.other, &index, text)
    words.count = index.next_id - words.ids
    arena.shrink(words.ids, words.count, sizeof(uint32_t))
    words.n_types = index.n_types
    words.keys = <WordKey*>arena.take(words.n_types, sizeof(WordKey))
    words.uses = <uint32_t*>arena.take(words.n_types, sizeof(uint32_t))
    for id in range(words.n_types):
        words.keys[id], words.uses[id] = without_filling(index.keys[id + 1]), index.uses[id + 1]
    arena.other.release(top)
    return not index.is_full
