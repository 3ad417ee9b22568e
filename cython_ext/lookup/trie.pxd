cimport cython
from libc.math cimport log2
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from .level cimport MAX_LENGTH, TrieLevel
from .word_index cimport UNKNOWN_WORD

cdef enum:
    BATCH = 512  # tokens that are looked up together


cdef struct TriePath:  # an n-gram and its prefixes, by length. All are -1 before the first
    int64_t slots[MAX_LENGTH]
    int64_t numbers[MAX_LENGTH]  # among the n-grams of their length, without the spare slots


cdef struct TrieState:  # the contexts that can change the next word's chance, as in KenLM
    int length                  # of the longest
    uint64_t slots[MAX_LENGTH]  # of the last word, of the last two words, and so on


@cython.final
cdef class Trie:
    cdef TrieLevel levels[MAX_LENGTH]
    cdef list owners
    cdef readonly int longest
    cdef readonly uint32_t n_words
    cdef readonly bint backs_off
    cdef readonly double unknown_bits

    # For each of up to BATCH ids, its chance after those before it, from n-grams of at most
    # `longest` words, and the length of the longest that matched. A chance is a probability,
    # or its common logarithm if the model backs off.
    cdef void look_up(
        self, const uint32_t* ids, size_t n, int longest, double* chances, uint8_t* lengths
    ) noexcept nogil

    # The same for one id, as its bits. The state moves past it, and is empty after a boundary.
    cdef double advance(self, TrieState* state, uint32_t id, int* matched) noexcept nogil

    # What a word pays, beside its own chance, if it has followed none of the contexts.
    cdef double escape_bits(self, const TrieState* state) noexcept nogil

    # Move to the next n-gram of level `k`, in the order of their ids, if there is one.
    cdef bint next_ngram(self, TriePath* path, int k) noexcept nogil

    cdef inline double bits(self, double chance) noexcept nogil:
        return chance * -3.321928094887362 if self.backs_off else -log2(chance)

    cdef inline double token_bits(self, uint32_t id, double chance) noexcept nogil:
        """The unknown word's chance is shared among all the words that it stands for."""
        return self.bits(chance) + (self.unknown_bits if id == UNKNOWN_WORD else 0.0)
