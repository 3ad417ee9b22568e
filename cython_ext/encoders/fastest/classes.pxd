from libc.stdint cimport uint8_t, uint32_t

from ...codecs.fastest.arena cimport Arena
from .copies cimport Parse
from .tokens cimport WordList

cdef enum:
    N_CLASSES = 32  # that clustering finds
    N_KINDS = 4     # which serve as classes for the words that are too rare to be clustered
    N_ALL_CLASSES = N_CLASSES + N_KINDS


# Fill in `classes` by id. `ranking` has the ids by their uses as literals, the commonest first.
cdef int classify_words(
    Arena arena, const WordList* words, Parse parse, const uint32_t* ranking, uint8_t* classes
) except -1 nogil
