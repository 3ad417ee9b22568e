# A context scheme says which tables predict the next token. It knows nothing of rules.

from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..runtime.int_map cimport IntMap
from ..runtime.journal cimport Journal

cdef enum:
    MAX_ORDER = 32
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

    # Only a scheme that puts off making tables sets these.
    cdef int n_deferred  # the empty tables that are left off the end of the path
    cdef int n_pending    # the tables that `advance` made late, in which the owner counts one token
    cdef uint32_t pending_tables[MAX_ORDER]
    cdef uint32_t pending_tokens[MAX_ORDER]

    # Move on past `token`, which has now occurred this many times, and which the path `counted`.
    cdef int advance(self, uint32_t token, uint64_t occurrences, bint counted) except -1 nogil
    # Go to the start of a text, where there is no history.
    cdef int restart(self) except -1 nogil
    # Save the position, as the engine is marked.
    cdef int save(self, Journal journal) except -1


cdef inline uint32_t find_child(Scheme self, uint64_t parent, uint32_t token) noexcept nogil:
    return self.children.get(parent << 32 | token)


cdef inline uint32_t child(Scheme self, uint64_t parent, uint32_t token) except 0 nogil:
    cdef uint32_t table = find_child(self, parent, token)
    if table:
        return table
    if self.n_tables == UINT32_MAX:
        raise MemoryError("the model has outgrown its tables")
    if self.journal is not None:
        self.journal.save_key(self.children, parent << 32 | token)
    self.children.add(parent << 32 | token, self.n_tables)
    self.n_tables += 1
    return self.n_tables - 1
