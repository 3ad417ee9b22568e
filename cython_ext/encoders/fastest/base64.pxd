from libc.stdint cimport uint32_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.base64 cimport Base64Run
from .masks cimport PaddedText


cdef struct Base64Parts:
    Base64Run* runs
    uint32_t n_runs
    PaddedText rest  # the block without its runs
    PaddedText data  # the bytes that they stand for


# Return whether there is enough base64 to set apart. The block needs no padding.
cdef bint split_base64(Arena arena, PaddedText block, Base64Parts* parts) except -1 nogil
