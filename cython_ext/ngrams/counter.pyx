"""Counts the n-grams of every length in one pass over the sorted windows.

The counts are those of the chain, which stops counting a token at the first context that has
seen it. So an n-gram counts once for each different word before it, unless it is of the
greatest length or starts a record, or the rule counts all its occurrences.
"""

cimport cython
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..counting.rule cimport CountRule
from ..lookup.level cimport MAX_LENGTH
from ..lookup.word_index cimport BOUNDARY, UNKNOWN_WORD
from ..runtime.buffer cimport Buffer


cdef struct Open:  # the n-gram of one length that the last window starts with
    uint32_t word, serial, extensions
    uint64_t counts[2]
    uint64_t occurrences, threshold
    CountedNgram* counted  # where it goes when it closes
    uint32_t* sizes


@cython.final
cdef class NgramCounter:
    cdef Open open[MAX_LENGTH]
    cdef int longest, n_open
    cdef bint counts_all
    cdef uint32_t n_words, next_word, least_count
    cdef Buffer last_after  # for each word, length and count, the last n-gram that came after it
    cdef list buffers

    def __init__(self, uint32_t n_words, list thresholds not None, CountRule rule not None):
        """N-grams of length k that occur at most `thresholds[k - 1]` times are marked PRUNED."""
        self.n_words, self.longest, self.counts_all = n_words, len(thresholds), rule.counts_all
        # The rules that share discounts also share their last escape among all words, as in KenLM.
        self.least_count = not rule.shares_statistics
        if not 1 <= self.longest <= MAX_LENGTH or n_words > PRUNED:
            raise ValueError("the order or the number of words is out of range")
        for k, threshold in enumerate(thresholds):
            self.open[k].threshold = threshold
        self.last_after = Buffer()
        self.last_after.reset(<size_t>n_words * self.longest, 2 * sizeof(uint32_t))
        self.buffers = [Buffer() for _ in range(2 * self.longest)]

    def count(self, const uint32_t[:, ::1] rows not None, bint last):
        """Take the next rows of `SortedWindows`. Returns for each length the n-grams that are
        complete, and the number of extensions of each, as bytes. Every word is a 1-gram.
        """
        cdef Buffer counted, sizes
        cdef size_t room
        cdef Py_ssize_t i
        cdef int k
        if rows.shape[1] != self.longest + 1:
            raise ValueError("the rows have the wrong length")
        for k in range(self.longest):
            counted, sizes = self.buffers[2 * k], self.buffers[2 * k + 1]
            room = (rows.shape[0] if k else self.n_words) + 1
            counted.reserve(room, sizeof(CountedNgram))
            sizes.reserve(room, sizeof(uint32_t))
            self.open[k].counted = <CountedNgram*>counted.data
            self.open[k].sizes = <uint32_t*>sizes.data
        with nogil:
            for i in range(rows.shape[0]):
                add(self, &rows[i, 1], rows[i, 0])
            if last:
                close(self, 0)
                skip_to(self, self.n_words)
        return [(up_to(self.buffers[2 * k], self.open[k].counted),
                 up_to(self.buffers[2 * k + 1], self.open[k].sizes)) for k in range(self.longest)]


cdef bytes up_to(Buffer buffer, const void* end):
    return buffer.data[:<const char*>end - buffer.data]


cdef inline void add(NgramCounter self, const uint32_t* window, uint32_t before) noexcept nogil:
    cdef uint32_t* last_after = (
        <uint32_t*>self.last_after.data + <size_t>(before & ~HELD_OUT) * 2 * self.longest)
    cdef bint always
    cdef Open* ngram
    cdef int shared = 0, k
    while shared < self.n_open and window[shared] == self.open[shared].word:
        shared += 1
    close(self, shared)
    if not shared:
        skip_to(self, window[0])
    for k in range(self.longest):
        ngram = &self.open[k]
        if k >= shared:
            ngram.word, ngram.occurrences, ngram.extensions = window[k], 0, 0
            ngram.counts[0] = ngram.counts[1] = 0
            ngram.serial += 1
            if k:
                self.open[k - 1].extensions += 1
        ngram.occurrences += 1
        always = self.counts_all | (k + 1 == self.longest) | (k > 0 and window[0] == BOUNDARY)
        ngram.counts[0] += always | (last_after[2 * k] != ngram.serial)
        last_after[2 * k] = ngram.serial
        if not before & HELD_OUT:
            ngram.counts[1] += always | (last_after[2 * k + 1] != ngram.serial)
            last_after[2 * k + 1] = ngram.serial
        self.n_open = k + 1
        if k and window[k] == BOUNDARY:
            break


cdef inline void close(NgramCounter self, int kept) noexcept nogil:
    cdef Open* ngram
    cdef int k
    for k in range(kept, self.n_open):
        ngram = &self.open[k]
        put(ngram, ngram.word | (PRUNED if ngram.occurrences <= ngram.threshold else 0),
            min(ngram.counts[0], UINT32_MAX), min(ngram.counts[1], UINT32_MAX), ngram.extensions)
    self.n_open = kept


cdef inline void skip_to(NgramCounter self, uint32_t word) noexcept nogil:
    """Past the words that never occur. Most rules need the unknown word to have occurred once."""
    cdef uint32_t absent, count
    for absent in range(self.next_word, word):
        count = self.least_count if absent == UNKNOWN_WORD else 0
        put(&self.open[0], absent, count, count, 0)
    self.next_word = word + 1


cdef inline void put(
    Open* out, uint32_t word, uint32_t count, uint32_t kept_count, uint32_t size
) noexcept nogil:
    out.counted.word, out.counted.counts[0], out.counted.counts[1] = word, count, kept_count
    out.sizes[0] = size
    out.counted += 1
    out.sizes += 1
