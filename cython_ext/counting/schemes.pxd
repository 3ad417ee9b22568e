# A context scheme says which tables predict the next token. It knows nothing of rules.

from libc.stdint cimport uint32_t, uint64_t

from ..runtime.int_map cimport IntMap
from ..runtime.journal cimport Journal

cdef enum:
    MAX_ORDER = 8
    START = 1   # in a partition, the table of the first token, which has no history
    SHARED = 2  # and the table of the tokens that have none of their own


cdef class Scheme:
    """Order 0: the root alone."""
    # The tables that apply now, shortest context first. Each passes its unseen mass to the one
    # before it, and has seen no symbol that the one before it has not.
    cdef uint32_t path[MAX_ORDER + 1]
    cdef int length
    cdef bint chained  # the path may hold more than one table
    cdef size_t n_tables
    cdef IntMap children  # (a history's table, the next token) -> the longer history's table
    cdef Journal journal  # None unless the engine is marked

    # Move on past `token`, which has now occurred this many times.
    cdef int advance(self, uint32_t token, uint64_t occurrences) except -1 nogil
    # Go to the start of a text, where there is no history.
    cdef void restart(self) noexcept nogil
    # Save the position, as the engine is marked.
    cdef int save(self, Journal journal) except -1
