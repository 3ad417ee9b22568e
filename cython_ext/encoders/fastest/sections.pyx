"""Cuts a block where its kind of text changes, as in a tar, by samples of its bytes."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from .bins cimport quick_log2

cdef enum:
    STRETCH = 1 << 15  # cuts are first sought at multiples of this
    N_WINDOWS = 8      # that are sampled in a stretch
    WINDOW = 32
    SAMPLE = N_WINDOWS * WINDOW
    LEAST_SECTION = 8  # stretches
    REACH = 2          # stretches by which a cut may then move

# Bits that a cut must save in each byte of its shorter side. They pay for repeats that it hides.
cdef double LEAST_GAIN = 0.25
cdef double CHANCE_GAIN = 600  # bits that a cut may seem to save in the samples of an even text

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
    const uint8_t* text, const RunningCounts* counts, size_t first, size_t last, uint32_t* cuts
) noexcept nogil:
    """Take the best cut if it pays, and then those on both its sides. Return the list's end."""
    cdef double whole = bits_between(counts, first, last), most = 0, gain
    cdef size_t best = 0, cut
    for cut in range(first + LEAST_SECTION, max(last + 1, <size_t>LEAST_SECTION) - LEAST_SECTION):
        gain = whole - bits_between(counts, first, cut) - bits_between(counts, cut, last)
        if gain > most and gain - CHANCE_GAIN > LEAST_GAIN * SAMPLE * min(cut - first, last - cut):
            best, most = cut, gain
    if best == 0:
        return cuts
    cuts = add_cuts(text, counts, first, best, cuts)
    cuts[0] = place_cut(text, counts, best)
    return add_cuts(text, counts, best, last, cuts + 1)


cdef uint32_t* find_sections(Arena arena, PaddedText block) except NULL nogil:
    cdef size_t count = block.size // STRETCH
    cdef uint32_t* ends = <uint32_t*>arena.take(count // LEAST_SECTION + 1, sizeof(uint32_t))
    cdef uint64_t top = arena.top
    cdef RunningCounts* counts = <RunningCounts*>arena.zeros(count + 1, sizeof(RunningCounts))
    count_samples(block.start, count, counts)
    add_cuts(block.start, counts, 0, count, ends)[0] = block.size
    arena.release(top)
    return ends
