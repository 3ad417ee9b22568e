"""Builds and opens the index of a stored model's words."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t


@cython.final
cdef class WordIndex:
    def __init__(self, const uint64_t[::1] slots not None, uint64_t seed, uint32_t n_words):
        self.owner, self.seed, self.n_words = slots, seed, n_words
        self.mask = slots.shape[0] - 1
        if not 2 <= n_words < slots.shape[0] or self.mask & self.mask + 1:
            raise ValueError("the index of its words has the wrong size")
        self.slots = &slots[0]

    def id(self, str word not None):
        return self.find(key_of_word(word, self.seed)) if word else UNKNOWN_WORD


def add_words(uint64_t[::1] slots not None, uint64_t seed, list words not None, ids):
    """Index `words[id]` for each of `ids`. Those that come first are the quickest to find."""
    cdef uint64_t mask = slots.shape[0] - 1, key, at, id
    for id in ids:
        key = key_of_word(words[id], seed)
        at = key & mask
        while slots[at]:
            at = (at + 1) & mask
        slots[at] = key & ~mask | id


cdef uint64_t key_of_word(str word, uint64_t seed) except? 0:
    cdef bytes padded = (word + "\0\0\0\0\0\0\0").encode("utf-8", "surrogatepass")
    return key_of(<const uint8_t*><char*>padded, max(len(padded) - 7, 1), seed)
