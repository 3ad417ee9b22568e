"""Looks at samples of a text, to tell what may suit it."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from ...codecs.fastest.arena cimport SLACK
from ...codecs.fastest.bits cimport bit_length, golden_hash, lowest_bit
from ...codecs.fastest.records cimport STRING_END
from ...codecs.fastest.text cimport MOST_DEPTH
from ...codecs.fastest.words cimport LONGEST_WORD
from .bins cimport quick_log2
from .cells cimport BLOB_SPLITTER, LOG_SPLITTER, NO_SPLITTER, CellList, blob_bytes, split_cells
from .distinct cimport MOST_COUNTED, count_distinct, hash_bytes
from .lines cimport LEAST_LINES, LineSample, find_table, sample_lines
from .masks cimport mark_bytes
from .tokens cimport WordList, split_words

cdef enum:
    WINDOW = 64
    N_SAMPLE_PARTS = 4
    WORD_SAMPLE = 1 << 14
    PIECE_SAMPLE = 1 << 14
    BATCH = 256

    LEAST_FOR_RECORDS = 1 << 11
    LEAST_FOR_WORDS = 1 << 13
    LEAST_FOR_PIECES = 1 << 16
    LEAST_FOR_WIDTH = 1 << 16
    LEAST_FOR_NOISE = 1 << 15

cdef double ALL_BLOBS = 0.9
cdef double FEW_NEW_PIECES = 0.17


cdef struct ByteCounts:
    uint32_t counts[256]
    uint32_t total
    double bits   # of entropy in a byte
    double blobs  # their share


cdef void count_bytes(PaddedText text, size_t n_windows, ByteCounts* found) noexcept nogil:
    cdef size_t stride = max(text.size // n_windows | 1, <size_t>WINDOW), start = 0, end, i
    memset(found, 0, sizeof(ByteCounts))
    while start < text.size:
        end = min(start + WINDOW, text.size)
        for i in range(start, end):
            found.counts[text.start[i]] += 1
        found.total, start = found.total + (end - start), start + stride
    for i in range(256):
        found.bits += found.counts[i] * (quick_log2(found.total) - quick_log2(found.counts[i]))
    found.bits /= found.total


cdef double share_of(const ByteCounts* found, const char* ranges) noexcept nogil:
    cdef uint32_t count = 0, byte
    while ranges[0]:
        for byte in range(<uint8_t>ranges[0], <uint8_t>ranges[1] + 1):
            count += found.counts[byte]
        ranges += 2
    return <double>count / found.total


cdef bint is_utf16(const ByteCounts* found) noexcept nogil:
    """Of Latin, Greek or Cyrillic letters, whose high bytes are up to 4."""
    cdef double high = <double>found.counts[0] / found.total + share_of(found, b"\x03\x04")
    return 0.45 < high < 0.55 and high + share_of(found, b"\n\n\r\r\x10\x7f") > 0.97


cdef double share_in_blobs(PaddedText text) noexcept nogil:
    """Of windows that hold only base64, but for a line end."""
    cdef size_t n_windows = min(text.size // 1024, 256U), n_blobs = 0, i
    cdef uint64_t others
    for i in range(n_windows):
        mark_bytes(text.start + text.size // n_windows * i, 1, blob_bytes(), &others)
        others = ~others
        n_blobs += others == 0 or others >> lowest_bit(others) < 4
    return <double>n_blobs / n_windows


cdef double share_repeated(Arena arena, PaddedText text, bint is_dna) except -1 nogil:
    """The share of strings that have come before. Only those that start with T, or in DNA with
    TT, another base and T, are looked at, so that both copies of a repeat are sampled."""
    cdef uint64_t top = arena.top, starts, hash
    cdef int bits = bit_length(text.size // 128 + 1)
    cdef uint64_t* seen = <uint64_t*>arena.zeros(1 << bits, sizeof(uint64_t))
    cdef uint64_t marks[BATCH]
    cdef size_t n_words = text.size // 64 - 1, n_repeats = 0, n_strings = 1, done = 0, count, i
    cdef const uint8_t* at
    while done < n_words:
        count = min(n_words - done, <size_t>BATCH)
        mark_bytes(text.start + 64 * done, count, b"TT", marks)
        for i in range(count):
            starts = marks[i]
            if is_dna:
                starts &= starts >> 1 & ~starts >> 2 & starts >> 3
            while starts:
                at = text.start + 64 * (done + i) + lowest_bit(starts)
                hash = golden_hash(hash_bytes(at, 24 if is_dna else 8, 0))
                n_repeats += seen[hash >> 64 - bits] == hash
                n_strings += 1
                seen[hash >> 64 - bits] = hash
                starts &= starts - 1
        done += count
    arena.release(top)
    return <double>n_repeats / n_strings


cdef bint is_noise(Arena arena, PaddedText text) except -1 nogil:
    cdef ByteCounts found
    if text.size < LEAST_FOR_NOISE:
        return False
    count_bytes(text, 32, &found)  # a glance rules out any text
    if found.bits < 7:
        return False
    count_bytes(text, min(text.size // 2048 + 256, 1024U), &found)
    return found.bits > 7.97 and share_repeated(arena, text, False) < 0.005


cdef int take_sample(Arena arena, PaddedText text, size_t size, PaddedText* sample) except -1 nogil:
    cdef uint8_t* out = <uint8_t*>arena.take(size, 1)
    cdef size_t part = min(size, text.size) // N_SAMPLE_PARTS, room = text.size // N_SAMPLE_PARTS
    cdef size_t length, whole, i
    cdef const uint8_t* start
    cdef const uint8_t* line
    sample[0] = PaddedText(out, 0)
    for i in range(N_SAMPLE_PARTS):
        start = text.start + i * room + (room - part) // 2
        line = <const uint8_t*>memchr(start, c"\n", part // 4)
        line = line + 1 if line else start
        length = whole = start + part - line
        while length > part // 2 and line[length - 1] != c"\n":
            length -= 1
        length = length if length > part // 2 else whole
        memcpy(out + sample.size, line, length)
        sample.size += length
    memset(out + sample.size, 0, SLACK)
    return 0


cdef bint has_language(Arena arena, PaddedText text) except -1 nogil:
    """Whether its words are of some length, and come back."""
    cdef uint64_t top = arena.top
    cdef PaddedText sample
    cdef WordList words
    cdef size_t n_spelled = 0, i
    take_sample(arena, text, WORD_SAMPLE, &sample)
    cdef bint is_split = split_words(arena, sample, 0, &words)
    for i in range(words.n_types):
        n_spelled += words.keys[i].high >> 56 & LONGEST_WORD
    arena.release(top)
    return is_split and n_spelled < 0.7 * sample.size and sample.size > 2 * words.count


cdef int plan_words(
    Arena arena, PaddedText text, const ByteCounts* found, TextPlans* plans
) except -1 nogil:
    """Words of one width take fewer steps than bytes, but hide repeats that are out of step."""
    if text.size < LEAST_FOR_WORDS:
        return 0
    if found.bits > 3.5 and found.blobs < ALL_BLOBS and has_language(arena, text):
        plans.has_words = True
    elif text.size >= LEAST_FOR_WIDTH and found.bits < 6.1:
        plans.width = <uint32_t>min(max(9 / (found.bits + 0.1), 2), 6)
        plans.is_repetitive = (
            share_of(found, b"AACCGGNNTT") >= 0.9 and share_repeated(arena, text, True) >= 0.3
        )
        plans.has_words = not plans.is_repetitive
    return 0


cdef double share_of_new_pieces(Arena arena, PaddedText text) except -1 nogil:
    """Of those between the cells that the splitter for logs finds. In records they come back."""
    cdef uint64_t top = arena.top
    cdef uint64_t hashes[MOST_COUNTED]
    cdef PaddedText sample
    cdef CellList found
    cdef uint32_t count, start, at, i
    take_sample(arena, text, PIECE_SAMPLE, &sample)
    split_cells(arena, sample, CellSplitter(LOG_SPLITTER, 0, 0, 0), &found)
    count = min(found.count // 2, <uint32_t>MOST_COUNTED)
    for i in range(count):
        at = 1 + i * (found.count - 1) // count
        start = found.cells[at - 1].start + found.cells[at - 1].size
        hashes[i] = hash_bytes(sample.start + start, found.cells[at].start - start, 0)
    arena.release(top)
    return (count_distinct(hashes, count) + 4.0) / (count + 4)


cdef inline int propose(TextPlans* plans, CellSplitter splitter) noexcept nogil:
    plans.splitters[plans.n_splitters] = splitter
    plans.n_splitters += 1
    return 0


cdef inline bint is_delimited(CellSplitter table) noexcept nogil:
    """Into so many fields that it is hardly chance."""
    return table.delimiter in b"\t,;|" and table.n_columns > 5


cdef int plan_records(
    Arena arena, PaddedText text, const ByteCounts* found, int depth, TextPlans* plans
) except -1 nogil:
    cdef LineSample lines
    sample_lines(text, False, &lines)
    cdef CellSplitter table = find_table(&lines, text.size, False)
    cdef double escapes = min(share_of(found, b"\\\\"), share_of(found, b"uu"))
    cdef double digits = share_of(found, b"09") - 4 * escapes
    cdef double marks = share_of(found, b"\"\"''>>")
    cdef bint is_log = lines.count >= LEAST_LINES and 2 * lines.n_timed > lines.count
    cdef bint is_table = depth == 0 and is_delimited(table) and (
        not is_log or found.counts[table.delimiter] > found.counts[c" "]
    )
    if table.n_lines > 1 or is_table and digits > 0.1:
        return propose(plans, table)
    if not (is_log or is_table or depth) and found.blobs > 0.05:
        propose(plans, CellSplitter(BLOB_SPLITTER, 0, 0, 0))
    if table.delimiter == c":" and depth == 0:  # colons part the fields of a cell, not of a line
        table.type = NO_SPLITTER
    if not (is_log or is_table or depth):  # its rows may be ragged, or have line breaks
        sample_lines(text, True, &lines)
        if is_delimited(find_table(&lines, text.size, True)):
            table = find_table(&lines, text.size, True)
    if table.type != NO_SPLITTER and (is_delimited(table) or not is_log):
        propose(plans, table)
    # On a small sample, records look worse than they are. So where they are likely, no other
    # method is tried.
    cdef bint has_records = digits > 0.5 or is_log and digits >= 0.04 or (
        not is_table and max(digits, marks) >= 0.04 and text.size >= LEAST_FOR_PIECES
        and share_of_new_pieces(arena, text) < FEW_NEW_PIECES
    )
    if (has_records or digits >= 0.04) and not is_table:
        propose(plans, CellSplitter(LOG_SPLITTER, 0, 0, 0))
    if plans.width or not has_records:
        propose(plans, CellSplitter(NO_SPLITTER, 0, 0, 0))
    return 0


cdef int survey_text(Arena arena, PaddedText text, int depth, TextPlans* plans) except -1 nogil:
    cdef ByteCounts found
    memset(plans, 0, sizeof(TextPlans))
    if text.size < LEAST_FOR_RECORDS:
        return 0
    count_bytes(text, min(text.size // 2048 + 32, 256U), &found)
    if is_utf16(&found):
        plans.has_words, plans.width = True, 2
        return 0
    if share_of(&found, b"\t\r\x1b\xff") < 0.95:  # a tar of texts has no other bytes but zeros
        plans.has_words = (
            text.size >= LEAST_FOR_WORDS and share_of(&found, b"\x01\x08\x0e\x1a") < 0.01
            and found.bits > 2 and has_language(arena, text)
        )
        plans.is_repetitive = found.bits > 7.5 and share_repeated(arena, text, False) > 0.7
        return 0
    found.blobs = share_in_blobs(text)
    plan_words(arena, text, &found, plans)
    if depth < MOST_DEPTH and found.blobs < ALL_BLOBS:
        if memchr(text.start, STRING_END, text.size) == NULL:
            plan_records(arena, text, &found, depth, plans)
    return 0
