"""Cuts a block where its kind of text changes, as in a tar, by samples of its bytes."""

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy

from ...codecs.fastest.bits cimport bit_length, golden_hash, lowest_bit
from .bins cimport quick_log2
from .distinct cimport hash_bytes
from .masks cimport mark_bytes
from .sequence cimport HUGE_SEQUENCE

cdef enum:
    STRETCH = 1 << 15  # cuts are first sought at multiples of this
    N_MARKS = STRETCH >> 6
    N_WINDOWS = 8      # that are sampled in a stretch
    WINDOW = 32
    SAMPLE = N_WINDOWS * WINDOW
    LEAST_SECTION = 8  # stretches
    REACH = 2          # stretches by which a cut may then move
    EDGE_SHARE = 16    # one part in so many, at either end of a section
    REPEAT = 32        # bytes that are compared to find a long repeat
    LONGEST_GAP = 1 << 10
    N_PARTS = 3        # that a long section is cut into, to save memory

# Bits that a cut must save in each byte of its shorter side. Much of that is only apparent.
cdef double LEAST_GAIN = 0.25
cdef double CHANCE_GAIN = 600  # bits that a cut may seem to save in the samples of an even text
cdef double HIDDEN_COST = 12.0 * SAMPLE / STRETCH  # of a byte that is cut off from its source

ctypedef uint32_t[256] RunningCounts  # of the bytes sampled before a stretch


cdef void count_samples(const uint8_t* text, size_t count, RunningCounts* counts) noexcept nogil:
    cdef const uint8_t* window
    cdef size_t i, j, k
    for i in range(count):
        memcpy(counts + i + 1, counts + i, sizeof(RunningCounts))
        for j in range(N_WINDOWS):  # the odd offsets keep out of step with records of one size
            window = text + STRETCH * i + STRETCH // N_WINDOWS * j + 61 * ((i + 7 * j) % 64)
            for k in range(WINDOW):
                counts[i + 1][window[k]] += 1


cdef int count_hidden(
    Arena arena, const uint8_t* text, size_t count, int32_t* hidden
) except -1 nogil:
    """How many bytes after each cut repeat bytes before it. Only strings that start with a line
    end or a T are compared, so that both copies are sampled. Each stands for the gap before it."""
    cdef int bits = bit_length(count * STRETCH // 64)
    cdef uint64_t* seen = <uint64_t*>arena.zeros(1 << bits, sizeof(uint64_t))  # hash and stretch
    cdef uint64_t marks[N_MARKS]
    cdef uint64_t hash, earlier
    cdef size_t last = 0, at, i, j
    for i in range(count):
        mark_bytes(text + STRETCH * i, N_MARKS, b"\n\nTT", marks)
        for j in range(N_MARKS - (i == count - 1)):
            while marks[j]:
                at = STRETCH * i + 64 * j + lowest_bit(marks[j])
                marks[j] &= marks[j] - 1
                if at - last < REPEAT:
                    continue
                hash = golden_hash(hash_bytes(text + at, REPEAT, 0))
                earlier, seen[hash >> 64 - bits] = seen[hash >> 64 - bits], hash >> 16 << 16 | i
                if (earlier ^ hash) >> 16 == 0:
                    hidden[earlier % (1 << 16) + 1] += min(at - last, <size_t>LONGEST_GAP)
                    hidden[i + 1] -= min(at - last, <size_t>LONGEST_GAP)
                last = at
    for i in range(count):
        hidden[i + 1] += hidden[i]
    return 0


cdef double bits_between(const RunningCounts* counts, size_t first, size_t last) noexcept nogil:
    cdef double bits = SAMPLE * (last - first) * <double>quick_log2(SAMPLE * (last - first))
    cdef uint32_t count, byte
    for byte in range(256):
        count = counts[last][byte] - counts[first][byte]
        if count:
            bits -= count * <double>quick_log2(count)
    return bits


cdef size_t place_cut(const uint8_t* text, const RunningCounts* counts, size_t cut) noexcept nogil:
    """The nearby line end at which the bytes before suit the left side best, and those after the
    right. A few stray lines can keep a table from being split."""
    cdef int leanings[256]  # how much cheaper a byte is on the left, in eighths of a bit
    cdef int total = 0, most = 0
    cdef size_t best = 0, i
    for i in range(256):
        leanings[i] = <int>(8 * (
            quick_log2(counts[cut][i] - counts[cut - LEAST_SECTION][i] + 1)
            - quick_log2(counts[cut + LEAST_SECTION][i] - counts[cut][i] + 1)
        ))
    for i in range(STRETCH * (cut - REACH), STRETCH * (cut + REACH)):
        total += leanings[text[i]]
        if text[i] == c"\n" and (best == 0 or total > most):
            best, most = i + 1, total
    return best or STRETCH * cut


cdef uint32_t* add_cuts(
    const uint8_t* text, const RunningCounts* counts, const int32_t* hidden, size_t first,
    size_t last, uint32_t* cuts,
) noexcept nogil:
    """Take the best cut if it pays, and then those on both its sides. Return the list's end."""
    cdef double whole = bits_between(counts, first, last), most = 0, gain
    cdef size_t best = 0, cut
    for cut in range(first + LEAST_SECTION, max(last + 1, <size_t>LEAST_SECTION) - LEAST_SECTION):
        gain = whole - bits_between(counts, first, cut) - bits_between(counts, cut, last)
        gain -= HIDDEN_COST * hidden[cut]
        if gain > most and gain - CHANCE_GAIN > LEAST_GAIN * SAMPLE * min(cut - first, last - cut):
            best, most = cut, gain
    if best == 0:
        return cuts
    cuts = add_cuts(text, counts, hidden, first, best, cuts)
    cuts[0] = place_cut(text, counts, best)
    return add_cuts(text, counts, hidden, best, last, cuts + 1)


cdef uint32_t* add_trimmed(
    const uint8_t* text, size_t start, size_t end, uint32_t* ends
) noexcept nogil:
    """Records cannot hold zeros, so cut off edges that have them all, like a tar's headers."""
    cdef size_t edge = (end - start) // EDGE_SHARE, first = start + edge
    cdef const uint8_t* zero = <const uint8_t*>memchr(text + first, 0, end - first)
    cdef size_t last = zero - text if zero else end
    if end - start >= LEAST_SECTION * STRETCH and end - last <= edge:
        if memchr(text + start, 0, edge):
            while text[first - 1]:
                first -= 1
            ends[0], ends = first, ends + 1
        if last < end:
            ends[0], ends = last, ends + 1
    ends[0] = end
    return ends + 1


cdef uint32_t* find_sections(Arena arena, PaddedText block, bint cuts_long) except NULL nogil:
    cdef size_t count = block.size // STRETCH
    cdef uint32_t* ends = <uint32_t*>arena.take(count // LEAST_SECTION + 1, 3 * sizeof(uint32_t))
    cdef uint64_t top = arena.top
    cdef uint32_t* cuts = <uint32_t*>arena.zeros(count // LEAST_SECTION + 2, sizeof(uint32_t))
    cdef RunningCounts* counts = <RunningCounts*>arena.zeros(count + 1, sizeof(RunningCounts))
    count_samples(block.start, count, counts)
    cdef int32_t* hidden = <int32_t*>arena.zeros(count + 1, sizeof(int32_t))
    cdef uint32_t* end = add_cuts(block.start, counts, hidden, 0, count, cuts + 1)
    if end > cuts + 1:  # most blocks are spared the search for repeats
        count_hidden(arena, block.start, count, hidden)
        end = add_cuts(block.start, counts, hidden, 0, count, cuts + 1)
    end[0] = block.size
    cdef uint32_t* next = ends
    cdef size_t size, n_parts, i
    while cuts < end:
        size = cuts[1] - cuts[0]
        n_parts = N_PARTS if cuts_long and size > HUGE_SEQUENCE else 1
        for i in range(n_parts):
            next = add_trimmed(
                block.start, cuts[0] + size * i // n_parts, cuts[0] + size * (i + 1) // n_parts,
                next,
            )
        cuts += 1
    arena.release(top)
    return ends
