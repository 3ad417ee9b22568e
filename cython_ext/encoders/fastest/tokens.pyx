"""Splits a text into words and runs of marks, and numbers the distinct ones."""

from libc.stdint cimport uint8_t
from libc.string cimport memset

from ...codecs.fastest.arena cimport SLACK
from ...codecs.fastest.bits cimport bit_length, golden_hash, load64, lowest_bit
from ...codecs.fastest.words cimport JOINS_LEFT, JOINS_RIGHT, LONGEST_WORD
from ...runtime.hints cimport unlikely
from .masks cimport mark_bytes

cdef enum:
    BATCH = 64      # words of a bitmap
    CHUNK = 12      # bytes in the parts of a long word. Characters and escapes divide it
    MOST_PROBES = 64
    JOINS = JOINS_LEFT | JOINS_RIGHT

cdef WordKey KEY_MASKS[LONGEST_WORD + 1]
for _length in range(LONGEST_WORD + 1):
    KEY_MASKS[_length] = WordKey(256 ** min(_length, 8) - 1, 256 ** max(_length - 8, 0) - 1)


cdef struct WordMaps:
    uint64_t* letters
    uint64_t* starts  # of tokens, if the spaces between words were tokens too
    uint64_t* spaces


cdef struct WordInterner:
    uint32_t* slots  # an id and one
    uint32_t shift
    uint32_t most_types
    WordList words


cdef inline uint64_t shifted(uint64_t word, uint64_t before, int count) noexcept nogil:
    return word << count | before >> 64 - count


cdef inline uint64_t spread(uint64_t word, uint64_t before, int length) noexcept nogil:
    """Stretch each set bit to `length` bits."""
    cdef uint64_t run = word
    cdef int count
    for count in range(1, length):
        run |= shifted(word, before, count)
    return run


cdef void map_words(PaddedText text, size_t n_words, WordMaps maps) noexcept nogil:
    """Letters include digits, UTF-8 and the escapes of alphabets. An ideograph stands alone."""
    cdef uint64_t[BATCH] trails, symbols, ideographs, slashes, controls, escapes, zeros
    cdef uint64_t[6] now, before = [0, 0, 0, 0, 0, 0]
    cdef uint64_t letters, alone
    cdef const uint8_t* at
    cdef size_t batch, first, count, i
    for batch in range((n_words + BATCH - 1) // BATCH):
        first = batch * BATCH
        at, count = text.start + 64 * first, min(n_words - first, <size_t>BATCH)
        mark_bytes(at, count, b"09AZaz\x80\xff", maps.letters + first)
        mark_bytes(at, count, b"  ", maps.spaces + first)
        mark_bytes(at + 1, count, b"\x80\xbf", trails)
        mark_bytes(at, count, b"\xe2\xe2", symbols)
        mark_bytes(at, count, b"\xe3\xe9\xef\xef", ideographs)
        mark_bytes(at, count, b"\\\\", slashes)
        mark_bytes(at + 1, count, b"nnrt", controls)
        mark_bytes(at + 1, count, b"uu", escapes)
        mark_bytes(at + 2, count, b"00", zeros)
        for i in range(count):
            now[0] = (symbols[i] | ideographs[i]) & trails[i]
            now[1] = ideographs[i] & trails[i]
            now[2] = slashes[i] & controls[i]
            now[3] = slashes[i] & escapes[i] & ~zeros[i]
            letters = maps.letters[first + i] | slashes[i] & escapes[i] & zeros[i]
            now[4] = letters = letters & ~(
                spread(now[0], before[0], 3) | spread(now[2], before[2], 2)
                | spread(now[3], before[3], 6)
            )
            alone = now[1] | shifted(now[1], before[1], 3) | now[3] | shifted(now[3], before[3], 6)
            maps.letters[first + i] = letters
            maps.starts[first + i] = alone | letters ^ shifted(letters, before[4], 1)
            before = now
    maps.letters[n_words] = 0


cdef inline uint32_t* list_starts(
    WordMaps maps, size_t first, size_t last, uint32_t* out
) noexcept nogil:
    """Each is twice its position, plus one for a word. A word takes a space before a word."""
    cdef uint64_t starts, letters
    cdef size_t i
    cdef uint32_t bit
    for i in range(first, last):
        letters = maps.letters[i]
        starts = maps.starts[i] & ~(
            maps.spaces[i] & shifted(letters, maps.letters[i - 1] if i else 0, 1)
            & (letters >> 1 | maps.letters[i + 1] << 63)
        )
        while starts:
            bit = lowest_bit(starts)
            out[0] = 2 * (64 * i + bit) + (letters >> bit & 1)
            out += 1
            starts &= starts - 1
    return out


cdef inline bint add_word(
    WordInterner* table, const uint8_t* at, size_t length, uint64_t joining
) noexcept nogil:
    """Return whether there was room."""
    cdef uint64_t low = load64(at) & KEY_MASKS[length].low
    cdef uint64_t high = load64(at + 8) & KEY_MASKS[length].high | (length | joining) << 56
    cdef uint32_t* slot = table.slots + (
        golden_hash(low ^ (high + (high >> 32)) * 0xD6E8FEB86659FD93ULL >> 8) >> table.shift
    )
    cdef uint32_t* last = slot + MOST_PROBES
    cdef size_t id = slot[0]
    while unlikely((table.words.keys[id].low ^ low | table.words.keys[id].high ^ high) != 0):
        if id == 0:
            if table.words.n_types == table.most_types:
                return False
            id = slot[0] = table.words.n_types
            table.words.n_types += 1
            table.words.keys[id], table.words.uses[id] = WordKey(low, high), 0
            break
        slot += 1
        if slot == last:
            return False
        id = slot[0]
    table.words.uses[id] += 1
    table.words.ids[table.words.count] = id - 1
    table.words.count += 1
    return True


cdef bint add_words(
    WordInterner* shared, const uint8_t* text, const uint32_t* start, const uint32_t* last
) noexcept nogil:
    cdef WordInterner table = shared[0]
    cdef const uint8_t* at
    cdef size_t length, joining
    while start < last:
        at, joining = text + start[0] // 2, start[0] % 2 * JOINS
        length = start[1] // 2 - start[0] // 2
        length -= start[0] & (at[length - 1] == c" ")
        while unlikely(length > LONGEST_WORD):
            if not add_word(&table, at, CHUNK, joining & JOINS_LEFT):
                return False
            at, length, joining = at + CHUNK, length - CHUNK, joining & JOINS_RIGHT
        if not add_word(&table, at, length, joining):
            return False
        start += 1
    shared[0] = table
    return True


cdef bint split_words(Arena arena, PaddedText text, WordList* words) except -1 nogil:
    cdef size_t n_words = text.size // 64 + 1, first = 0
    cdef uint32_t bits = min(max(bit_length(text.size), 12U) - 3, 20U)
    cdef WordInterner table
    table.shift, table.most_types = 64 - bits, 5U << bits >> 3
    table.words.keys = <WordKey*>arena.take(table.most_types, sizeof(WordKey))
    table.words.uses = <uint32_t*>arena.take(table.most_types, sizeof(uint32_t))
    table.words.ids = <uint32_t*>arena.take(text.size, sizeof(uint32_t))
    table.words.keys[0], table.words.n_types, table.words.count = WordKey(1, 0), 1, 0  # for none
    cdef uint64_t top = arena.top
    table.slots = <uint32_t*>arena.zeros((1 << bits) + MOST_PROBES, sizeof(uint32_t))
    cdef uint64_t* bitmaps = <uint64_t*>arena.take(3 * (n_words + 1), sizeof(uint64_t))
    cdef WordMaps maps = WordMaps(bitmaps, bitmaps + n_words + 1, bitmaps + 2 * (n_words + 1))
    map_words(text, n_words, maps)
    maps.starts[0] |= 1
    maps.starts[n_words - 1] &= (1ULL << text.size % 64) - 1
    maps.starts[n_words - 1] |= 1ULL << text.size % 64

    cdef uint32_t starts[64 * BATCH + 1]
    cdef uint32_t* end = starts
    while first < n_words:
        end = list_starts(maps, first, min(first + BATCH, n_words), end)
        if not add_words(&table, text.start, starts, end - 1):
            return False
        starts[0], end = (end - 1)[0], starts + 1
        first += BATCH
    words[0] = WordList(
        table.words.ids, table.words.count, table.words.keys + 1, table.words.uses + 1,
        table.words.n_types - 1,
    )
    arena.release(top)
    arena.shrink(words.ids, words.count, sizeof(uint32_t))
    memset(words.ids + words.count, 0, SLACK)
    return True
