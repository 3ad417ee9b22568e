"""Finds where words start, by arithmetic on bitmaps of the text.

Letters include digits, most of UTF-8, and JSON's escapes of alphabets. An ideograph stands alone.
"""

from .masks cimport mark_bytes

cdef enum:
    BATCH = 32  # words of a bitmap


cdef inline uint64_t shifted(uint64_t word, uint64_t before, int count) noexcept nogil:
    return word << count | before >> 64 - count


cdef inline uint64_t spread(uint64_t word, uint64_t before, int length) noexcept nogil:
    """Stretch each set bit to `length` bits."""
    cdef uint64_t run = word
    cdef int count
    for count in range(1, length):
        run |= shifted(word, before, count)
    return run


cdef inline bint has_any(const uint64_t* bitmap, size_t count) noexcept nogil:
    cdef uint64_t found = 0
    cdef size_t i
    for i in range(count):
        found |= bitmap[i]
    return found != 0


cdef inline void set_marks(uint64_t* letters, uint64_t firsts, int length) noexcept nogil:
    """The characters of `length` bytes that start at `firsts` are no letters."""
    letters[0] &= ~spread(firsts, 0, length)
    letters[1] &= ~spread(0, firsts, length)


cdef inline void set_alone(uint64_t* starts, uint64_t firsts, int length) noexcept nogil:
    starts[0] |= firsts | firsts << length
    starts[1] |= shifted(0, firsts, length)


cdef void map_symbols(
    const unsigned char* at, size_t count, uint64_t* letters, uint64_t* starts
) noexcept nogil:
    """Punctuation and ideographs in UTF-8."""
    cdef uint64_t[BATCH] leads, punctuation, others, trails
    cdef size_t i
    mark_bytes(at, count, b"\xe2\xef", leads)
    if not has_any(leads, count):
        return
    mark_bytes(at, count, b"\xe2\xe2", punctuation)
    mark_bytes(at, count, b"\xea\xee", others)
    mark_bytes(at + 1, count, b"\x80\xbf", trails)
    for i in range(count):
        leads[i] &= trails[i] & ~others[i]
        set_marks(letters + i, leads[i], 3)
        set_alone(starts + i, leads[i] & ~punctuation[i], 3)


cdef void map_escapes(
    const unsigned char* at, size_t count, uint64_t* letters, uint64_t* starts
) noexcept nogil:
    """JSON's escapes. Those below \\u1000 are letters."""
    cdef uint64_t[BATCH] slashes, controls, escapes, zeros
    cdef size_t i
    mark_bytes(at, count, b"\\\\", slashes)
    if not has_any(slashes, count):
        return
    mark_bytes(at + 1, count, b"nnrt", controls)
    mark_bytes(at + 1, count, b"uu", escapes)
    mark_bytes(at + 2, count, b"00", zeros)
    for i in range(count):
        escapes[i] &= slashes[i]
        letters[i] |= escapes[i]
        set_marks(letters + i, slashes[i] & controls[i], 2)
        set_marks(letters + i, escapes[i] & ~zeros[i], 6)
        set_alone(starts + i, escapes[i] & ~zeros[i], 6)


cdef inline void mark_letters(const unsigned char* at, size_t count, uint64_t* out) noexcept nogil:
    mark_bytes(at, count, b"09AZaz\x80\xff", out)


cdef int map_words(Arena arena, PaddedText text, WordMaps* maps) except -1 nogil:
    cdef size_t count = text.size // 64 + 1, first = 0, size, i
    cdef uint64_t* letters = <uint64_t*>arena.take(count + 1, sizeof(uint64_t))
    cdef uint64_t* starts = <uint64_t*>arena.zeros(count + 1, sizeof(uint64_t))
    cdef uint64_t* spaces = <uint64_t*>arena.take(count, sizeof(uint64_t))
    cdef uint64_t* breaks = <uint64_t*>arena.take(count, sizeof(uint64_t))
    cdef const unsigned char* at
    mark_letters(text.start, 1, letters)
    while first < count:
        at, size = text.start + 64 * first, min(count - first, <size_t>BATCH)
        mark_letters(at + 64, size, letters + first + 1)  # a symbol may reach into the next batch
        map_symbols(at, size, letters + first, starts + first)
        map_escapes(at, size, letters + first, starts + first)
        mark_bytes(at, size, b"  ", spaces + first)
        mark_bytes(at, size, b"\n\r", breaks + first)
        first += BATCH
    cdef uint64_t end = 1ULL << text.size % 64, last_letters = 0, last_breaks = 0
    cdef uint64_t after_letters, before_letters, indents
    letters[count - 1] &= end - 1
    letters[count] = 0
    for i in range(count):
        after_letters = shifted(letters[i], last_letters, 1)
        before_letters = letters[i] >> 1 | letters[i + 1] << 63
        # A line's end and its indent make a token, apart from the marks that close the line.
        indents = breaks[i] & ~shifted(breaks[i], last_breaks, 1) & ~before_letters
        starts[i] |= indents | letters[i] ^ after_letters
        # A decoder puts a space between any two words, so they may not touch.
        starts[i] &= ~(after_letters & (letters[i] | spaces[i] & before_letters))
        last_letters, last_breaks = letters[i], breaks[i]
    starts[0] |= 1
    starts[count - 1] = starts[count - 1] & end - 1 | end
    maps[0] = WordMaps(letters, starts, count)
    return 0
