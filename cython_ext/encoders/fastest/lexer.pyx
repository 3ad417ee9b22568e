"""Finds where words start, by arithmetic on bitmaps of the text.

Letters include digits, most of UTF-8, and JSON's escapes of alphabets. An ideograph stands alone.
"""

from .masks cimport mark_bytes

cdef enum:
    BATCH = 64  # words of a bitmap


cdef struct LongMarks:
    # Where those start that may reach into the next 64 bytes.
    uint64_t triples     # of UTF-8
    uint64_t ideographs
    uint64_t controls    # such as \n
    uint64_t escapes     # such as \u2019


cdef inline uint64_t shifted(uint64_t word, uint64_t before, int count) noexcept nogil:
    return word << count | before >> 64 - count


cdef inline uint64_t spread(uint64_t word, uint64_t before, int length) noexcept nogil:
    """Stretch each set bit to `length` bits."""
    cdef uint64_t run = word
    cdef int count
    for count in range(1, length):
        run |= shifted(word, before, count)
    return run


cdef void map_batch(
    const unsigned char* at, size_t count, uint64_t* letters, uint64_t* alone, LongMarks* carried
) noexcept nogil:
    """Mark the letters, and both ends of each character that stands alone."""
    cdef uint64_t[BATCH] trails, symbols, ideographs, slashes, controls, escapes, zeros
    cdef LongMarks now, before = carried[0]
    cdef size_t i
    mark_bytes(at, count, b"09AZaz\x80\xff", letters)
    mark_bytes(at, count, b"\xe2\xe2", symbols)
    mark_bytes(at, count, b"\xe3\xe9\xef\xef", ideographs)
    mark_bytes(at + 1, count, b"\x80\xbf", trails)
    mark_bytes(at, count, b"\\\\", slashes)
    mark_bytes(at + 1, count, b"nnrt", controls)
    mark_bytes(at + 1, count, b"uu", escapes)
    mark_bytes(at + 2, count, b"00", zeros)
    for i in range(count):
        now = LongMarks(
            (symbols[i] | ideographs[i]) & trails[i], ideographs[i] & trails[i],
            slashes[i] & controls[i], slashes[i] & escapes[i] & ~zeros[i],
        )
        letters[i] = (letters[i] | slashes[i] & escapes[i]) & ~(
            spread(now.triples, before.triples, 3) | spread(now.controls, before.controls, 2)
            | spread(now.escapes, before.escapes, 6)
        )
        alone[i] = (
            now.ideographs | shifted(now.ideographs, before.ideographs, 3)
            | now.escapes | shifted(now.escapes, before.escapes, 6)
        )
        before = now
    carried[0] = before


cdef int map_words(Arena arena, PaddedText text, WordMaps* maps) except -1 nogil:
    cdef size_t count = text.size // 64 + 1, first = 0, i
    cdef uint64_t* letters = <uint64_t*>arena.take(count + 1, sizeof(uint64_t))
    cdef uint64_t* starts = <uint64_t*>arena.take(count, sizeof(uint64_t))
    cdef uint64_t* spaces = <uint64_t*>arena.take(count, sizeof(uint64_t))
    cdef uint64_t end = 1ULL << text.size % 64, after_letters, before = 0
    cdef LongMarks carried = LongMarks(0, 0, 0, 0)
    while first < count:
        i = min(count - first, <size_t>BATCH)
        map_batch(text.start + 64 * first, i, letters + first, starts + first, &carried)
        mark_bytes(text.start + 64 * first, i, b"  ", spaces + first)
        first += BATCH
    letters[count - 1] &= end - 1
    letters[count] = 0
    for i in range(count):
        after_letters, before = shifted(letters[i], before, 1), letters[i]
        starts[i] = (starts[i] | letters[i] ^ after_letters) & ~(
            spaces[i] & after_letters & (letters[i] >> 1 | letters[i + 1] << 63)
        )
    starts[0] |= 1
    starts[count - 1] = starts[count - 1] & end - 1 | end
    maps[0] = WordMaps(letters, starts, count)
    return 0
