cimport cython
from libc.math cimport log2
from libc.stdint cimport uint8_t, uint32_t

from .level cimport MAX_LENGTH, Level

cdef enum:
    BATCH = 512  # tokens that are looked up together


@cython.final
cdef class Trie:
    cdef Level levels[MAX_LENGTH]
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

    cdef inline double bits(self, double chance) noexcept nogil:
        return chance * -3.321928094887362 if self.backs_off else -log2(chance)
