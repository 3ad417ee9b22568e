"""Cuts a text into words of at most 15 bytes, and numbers the distinct ones.

They are hashed in batches, so that the table's lines are in the cache when they are needed.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memchr

from ...codecs.fastest.bits cimport (
    bit_length, first_bytes, golden_hash, load64, lowest_bit, select_below,
)
from ...codecs.fastest.words cimport JOINS_LEFT, JOINS_RIGHT, LONGEST_WORD
from ...runtime.hints cimport prefetch, unlikely
from .lexer cimport WordMaps, map_words

cdef enum:
    BATCH = 256
    CHUNK = 12  # bytes in the parts of a long word. Characters and escapes divide it
    MOST_PROBES = 128
    JOINS = JOINS_LEFT | JOINS_RIGHT


cdef struct WordSlot:
    WordKey key  # zeros if it is empty
    uint32_t id
    uint32_t uses


cdef struct PendingWord:
    WordKey key
    WordSlot* slot


cdef struct WordIndexer:
    WordSlot* slots
    uint32_t bits
    uint32_t most_bits
    uint32_t n_types
    uint32_t* next  # id
    bint is_full


cdef inline WordSlot* home_of(WordKey key, WordSlot* slots, uint32_t bits) noexcept nogil:
    return slots + (golden_hash(key.low ^ key.high * 0xD6E8FEB86659FD93ULL >> 24) >> 64 - bits)


cdef inline PendingWord pending_word(
    const uint8_t* at, size_t length, uint64_t joining, WordSlot* slots, uint32_t bits
) noexcept nogil:
    cdef WordKey key = WordKey(
        load64(at) & first_bytes(length, 0),
        load64(at + 8) & first_bytes(length, 1) | (length | joining) << 56,
    )
    cdef WordSlot* slot = home_of(key, slots, bits)
    prefetch(slot)
    return PendingWord(key, slot)


cdef int resize(Arena arena, WordIndexer* index, uint32_t bits) except -1 nogil:
    cdef WordSlot* slots = <WordSlot*>arena.zeros((1 << bits) + MOST_PROBES, sizeof(WordSlot))
    cdef WordSlot* slot
    cdef WordSlot* end = slots + (1 << bits) + MOST_PROBES - 1
    cdef size_t i
    for i in range((1 << index.bits) + MOST_PROBES if index.slots else 0):
        if index.slots[i].uses:
            slot = home_of(index.slots[i].key, slots, bits)
            while slot.uses and slot < end:
                slot += 1
            index.is_full |= slot == end
            slot[0] = index.slots[i]
    index.slots, index.bits = slots, bits
    return 0


cdef int add_words(
    Arena arena, WordIndexer* index, const PendingWord* word, const PendingWord* end
) except -1 nogil:
    cdef uint32_t* next = index.next
    cdef WordSlot* slot
    while word < end:
        slot = word.slot
        while unlikely((slot.key.low ^ word.key.low | slot.key.high ^ word.key.high) != 0):
            if slot.uses == 0:
                slot.key, slot.id = word.key, index.n_types
                index.n_types += 1
                break
            slot += 1
            if slot == word.slot + MOST_PROBES:
                index.is_full = True
                return 0
        slot.uses += 1
        next[0] = slot.id
        next, word = next + 1, word + 1
    index.next = next
    if index.n_types >= 1U << index.bits - 1:
        if index.bits < index.most_bits:
            return resize(arena, index, min(index.bits + 2, index.most_bits))
        index.is_full = True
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


cdef int add_tokens(
    Arena arena, WordIndexer* index, const uint8_t* text, const uint32_t* start,
    const uint32_t* last,
) except -1 nogil:
    cdef PendingWord batch[2 * BATCH]
    cdef PendingWord* word = batch
    cdef WordSlot* slots = index.slots
    cdef uint32_t bits = index.bits
    cdef const uint8_t* at
    cdef size_t length, joining
    while start < last:
        at, joining = text + start[0] // 2, start[0] % 2 * JOINS
        length = start[1] // 2 - start[0] // 2
        length -= start[0] & (at[length - 1] == c" ")
        while unlikely(length > LONGEST_WORD):
            word[0] = pending_word(at, CHUNK, joining & JOINS_LEFT, slots, bits)
            word, at, length, joining = word + 1, at + CHUNK, length - CHUNK, joining & JOINS_RIGHT
            if word >= batch + BATCH // 2:
                add_words(arena, index, batch, word)
                word, slots, bits = batch, index.slots, index.bits
                if index.is_full:
                    return 0
        word[0] = pending_word(at, length, joining, slots, bits)
        word, start = word + 1, start + 1
    return add_words(arena, index, batch, word)


cdef int add_text(Arena arena, WordIndexer* index, PaddedText text) except -1 nogil:
    cdef uint32_t starts[BATCH + 64]
    cdef uint32_t* end = starts
    cdef WordMaps maps
    cdef size_t i
    map_words(arena, text, &maps)
    for i in range(maps.count):
        end = list_starts(maps, i, end)
        if end >= starts + BATCH or i == maps.count - 1:
            add_tokens(arena, index, text.start, starts, end - 1)
            starts[0], end = (end - 1)[0], starts + 1
            if index.is_full:
                break
    return 0


cdef int add_lines(Arena arena, WordIndexer* index, PaddedText text, size_t width) except -1 nogil:
    cdef PendingWord batch[BATCH]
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
            batch[count] = pending_word(at, length, 0, index.slots, index.bits)
            at, count = at + length, count + 1
        add_words(arena, index, batch, batch + count)
    return 0


cdef bint split_words(
    Arena arena, PaddedText text, uint32_t width, WordList* words
) except -1 nogil:
    cdef uint32_t most_bits = min(max(bit_length(text.size), 13U) - 1, <uint32_t>ID_BITS), i
    words.ids = <uint32_t*>arena.take(text.size, sizeof(uint32_t))
    cdef uint64_t top = arena.other.top
    cdef WordIndexer index = WordIndexer(NULL, 0, most_bits, 0, words.ids, False)
    cdef uint32_t bits = 13 if width else max(bit_length(text.size) * 2 // 3 + 1, 12U)
    resize(arena.other, &index, min(bits, most_bits))
    if width:
        add_lines(arena.other, &index, text, width)
    else:
        add_text(arena.other, &index, text)
    words.count, words.n_types = index.next - words.ids, index.n_types
    arena.shrink(words.ids, words.count, sizeof(uint32_t))
    words.keys = <WordKey*>arena.take(words.n_types + 1, sizeof(WordKey))
    words.uses = <uint32_t*>arena.take(words.n_types + 1, sizeof(uint32_t))
    cdef WordSlot slot
    for slot in index.slots[:(1 << index.bits) + MOST_PROBES]:
        i = select_below(0, slot.uses, slot.id, words.n_types)
        words.keys[i], words.uses[i] = slot.key, slot.uses
    arena.other.release(top)
    return not index.is_full
