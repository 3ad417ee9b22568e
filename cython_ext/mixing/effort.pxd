cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .hashing cimport table_bits


@cython.final
cdef class Effort:
    """How hard one stream is modelled. A codec's efforts are part of its format."""
    cdef object model  # a subclass of TreeModel
    cdef int n_contexts
    cdef int symbols_per_line  # of the table of histories
    cdef int most_line_bits
    cdef int most_match_bits
    cdef int most_pair_bits
    cdef uint32_t gate_odds    # a gate opens when fewer than one guess in so many is wrong
    cdef int class_rounds      # 0 for a code tree without classes

    cdef inline int line_bits(self, uint64_t count, int least) noexcept nogil:
        """The size of the table of histories for `count` symbols."""
        return table_bits(count // self.symbols_per_line, least, self.most_line_bits)
