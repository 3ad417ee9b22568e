"""The n-grams of a stored model as the lines of an ARPA file."""

cimport cython
from libc.math cimport log10
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..runtime.buffer cimport Buffer
from .decimals cimport LONGEST_DECIMAL, put_decimal
from .level cimport escape_at, weight_at, word_at
from .trie cimport BATCH, Trie, TriePath
from .word_index cimport BOUNDARY, UNKNOWN_WORD

cdef double NEVER = -99  # the custom for a probability of 0
cdef double LOG10_OF_2 = 0.30102999566398120
cdef size_t PIECE_BYTES = 1 << 20


@cython.final
cdef class ArpaLines:
    """Iterate over it for the lines of one length, many at a time.

    `words` has a spelling for each id and then one for the start of a record.
    """
    cdef Trie trie
    cdef list words
    cdef int length
    cdef double start_log_chance
    cdef TriePath path
    cdef Buffer text

    def __init__(self, Trie trie not None, list words not None, int length,
                 double start_log_chance):
        if not 1 <= length <= trie.longest or len(words) != <Py_ssize_t>trie.n_words + 1:
            raise ValueError("the length or the words do not fit the model")
        self.trie, self.words, self.length, self.text = trie, words, length, Buffer()
        self.start_log_chance = start_log_chance
        memset(&self.path, -1, sizeof(TriePath))

    def __iter__(self):
        return self

    def __next__(self):
        cdef uint32_t[BATCH] ids
        cdef uint64_t[BATCH] slots
        cdef double[BATCH] chances
        cdef uint8_t[BATCH] lengths
        cdef int length = self.length, n = 1, i
        cdef uint32_t word
        self.text.size = 0
        while n and self.text.size < PIECE_BYTES:
            n = 0
            while (n + 1) * length <= BATCH and self.trie.next_ngram(&self.path, length - 1):
                for i in range(length):
                    word = word_at(&self.trie.levels[i], self.path.slots[i])
                    ids[n * length + i] = min(word, self.trie.n_words - 1)
                slots[n] = self.path.slots[length - 1]
                n += 1
            # Side by side, the n-grams lend each other no context: none is longer than `length`.
            if not self.trie.backs_off:  # or else a weight is all there is to a chance
                self.trie.look_up(ids, n * length, length, chances, lengths)
            for i in range(n):
                put_ngram(self, ids + i * length, slots[i], chances[(i + 1) * length - 1])
        if not self.text.size:
            raise StopIteration
        return bytes(self.text)


cdef int put_ngram(ArpaLines self, const uint32_t* ids, uint64_t slot, double chance) except -1:
    cdef int last = self.length - 1
    cdef double backoff = 0, log_chance = logarithm(
        self, weight_at(&self.trie.levels[last], slot) if self.trie.backs_off else chance)
    if ids[last] == UNKNOWN_WORD:
        log_chance -= self.trie.unknown_bits * LOG10_OF_2
    if self.length < self.trie.longest:
        backoff = logarithm(self, escape_at(&self.trie.levels[last], slot))
    if ids[last] != BOUNDARY:
        return put_line(self, ids, ids[0] == BOUNDARY, log_chance, backoff)
    if not last:
        put_line(self, ids, True, self.start_log_chance, backoff)
    return put_line(self, ids, last and ids[0] == BOUNDARY, log_chance, 0)


cdef inline double logarithm(ArpaLines self, double value) noexcept:
    return value if self.trie.backs_off else log10(value) if value > 0 else NEVER


cdef int put_line(
    ArpaLines self, const uint32_t* ids, bint starts, double log_chance, double backoff
) except -1:
    cdef bytes word
    cdef char* out
    cdef int k
    # As in KenLM's files, even a back-off of 0 is written: pyctcdecode skips a word without one.
    cdef bint has_backoff = self.length < max(self.trie.longest, 2)
    put_number(self.text, min(log_chance, 0.0), c"\t")  # rounding may leave it just above
    for k in range(self.length):
        word = self.words[self.trie.n_words if starts and not k else ids[k]]
        out = <char*>self.text.extend(len(word) + 1, 1)
        memcpy(out, <char*>word, len(word))
        out[len(word)] = c" " if k + 1 < self.length else c"\t" if has_backoff else c"\n"
    return put_number(self.text, backoff, c"\n") if has_backoff else 0


cdef int put_number(Buffer text, double value, char after) except -1:
    text.reserve(LONGEST_DECIMAL + 1, 1)
    cdef char* end = put_decimal(text.data + text.size, value, 7 if value else 0)
    end[0] = after
    text.size = end + 1 - text.data
    return 0
