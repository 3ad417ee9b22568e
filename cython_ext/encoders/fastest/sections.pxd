from libc.stdint cimport uint32_t

from ...codecs.fastest.arena cimport Arena
from .masks cimport PaddedText


# Where the block's sections end, up to its size. With `cuts_long`, none is over HUGE_SEQUENCE.
# The block needs no padding.
cdef uint32_t* find_sections(Arena arena, PaddedText block, bint cuts_long) except NULL nogil
