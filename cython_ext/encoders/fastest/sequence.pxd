from libc.stdint cimport uint32_t

from ...codecs.fastest.side cimport Alphabet
from .copies cimport CopyList
from .lists cimport StaticWriter


# The tags of `literals` are classes: bins that tend to be followed by the same.
cdef int write_sequence(
    StaticWriter writer, const uint32_t* codes, uint32_t count, Alphabet literals, CopyList copies
) except -1 nogil
# Choose bins and copies for `values`, which are spoiled. `span` and `recalls` guide the search.
cdef int write_numbers(
    StaticWriter writer, uint32_t* values, uint32_t count, uint32_t span, bint recalls
) except -1 nogil
