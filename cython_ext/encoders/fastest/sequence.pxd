from libc.stdint cimport uint32_t

from ...codecs.fastest.side cimport Alphabet
from .copies cimport Parse
from .lists cimport StaticWriter

cdef enum:
    HUGE_SEQUENCE = 5 << 20  # more numbers take too much memory, unless they are mostly copies


# The steps hold codes, and are spoiled. The tags of `literals` are classes of bins that tend to be
# followed by the same, and `uses` counts the steps in each bin.
cdef int write_sequence(
    StaticWriter writer, Parse parse, Alphabet literals, const uint32_t* uses
) except -1 nogil
# Choose copies and bins for some values, which are spoiled, and write them. DamagedError if they
# would take too much memory.
cdef int write_numbers(
    StaticWriter writer, uint32_t* values, uint32_t count, int caution
) except -1 nogil
