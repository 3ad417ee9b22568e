from libc.stdint cimport uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from .lists cimport StaticWriter
from .tokens cimport WordList


# Fill `order` with the ids, by how they join and then by their spelling.
cdef int sort_by_spelling(Arena arena, const WordList* words, uint32_t* order) except -1 nogil
# Fill `ranking` with the ids in `order`, the commonest first, keeping the order of equals.
cdef int sort_by_uses(
    Arena arena, const WordList* words, const uint32_t* order, uint32_t* ranking
) except -1 nogil
cdef int write_spellings(
    StaticWriter writer, const WordList* words, const uint32_t* order
) except -1 nogil
