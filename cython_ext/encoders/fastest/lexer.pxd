from libc.stdint cimport uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from .masks cimport PaddedText


cdef struct WordMaps:
    # Bitmaps of the text and of its end, where a last token starts.
    uint64_t* letters
    uint64_t* starts  # of words and of runs of marks. A word takes one space before a word
    uint32_t count


cdef int map_words(Arena arena, PaddedText text, WordMaps* maps) except -1 nogil
