from libc.stdint cimport uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from .masks cimport PaddedText

cdef enum:
    ID_BITS = 20


cdef struct WordKey:
    # A word in two little-endian numbers. The last byte has its length, and how it joins.
    uint64_t low
    uint64_t high


cdef struct WordList:
    uint32_t* ids    # numbered as they first appear
    uint32_t count
    WordKey* keys    # by id
    uint32_t* uses   # by id
    uint32_t n_types


# With a `width`, each line is cut into words of that many bytes. Return whether few enough differ.
cdef bint split_words(
    Arena arena, PaddedText text, uint32_t width, WordList* words
) except -1 nogil
