from libc.stdint cimport uint8_t, uint32_t

from .sequence cimport StaticReader

cdef enum:
    LONGEST_WORD = 15
    # A space lies between a word that joins to the right and one that joins to the left.
    JOINS_LEFT = 1 << 4
    JOINS_RIGHT = 1 << 5
    N_JOININGS = 4
    NEXT_WORD = 256  # in the spellings, plus the number of bytes shared with the word before


cdef int read_words(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil


cdef inline size_t vocabulary_work(size_t n_places) noexcept nogil:
    return 4 * n_places + 1024
