# A rule says what weight a symbol gets from its count and the profile of its table.
# It is only asked about tables that hold a token.

from libc.stdint cimport uint32_t, uint64_t

from ..runtime.journal cimport Journal
from .tables cimport Table, Tables


cdef class CountRule:
    cdef Tables tables
    cdef bint is_volatile                 # it has `volatile_counts`
    cdef readonly bint observes_tokens    # it wants `observe` called
    cdef readonly bint shares_statistics  # its weights depend on other tables, as `recount` tells
    cdef readonly bint counts_all         # a chain counts each token in every table of the path
    cdef readonly bint excludes           # a chain backs off, and leaves out what it has `excluded`

    # The weight of one symbol with this positive count.
    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil
    # Set the table's two masses from scratch, and its `stale_at`. The coder copies weights
    # now and when a symbol recurs, so a rule whose other weights drift must go stale in time.
    cdef int refresh(self, Table* table) except -1 nogil
    # The counts up to this one have weights that may jump at any token before the next refresh.
    cdef uint64_t volatile_counts(self, const Table* table) noexcept nogil
    # Keep the masses up to date, now that one symbol's count has risen by one to `count`.
    # A rule that shares statistics sets them from scratch, before each prediction too.
    cdef void step(self, Table* table, uint64_t count) noexcept nogil
    # Learn from a token that is about to be counted in a table with shorter contexts below.
    # A unit of that token's weight earned `own` of its final probability, and a unit of the
    # unseen mass `passed`. Its count may be 0.
    cdef int observe(
        self, const Table* table, uint64_t count, double own, double passed
    ) except -1 nogil
    # One symbol's count has risen, in a table at this place of the path.
    cdef void recount(self, int order, uint64_t before, uint64_t after) noexcept nogil
    # The next three are for a rule that excludes, as in overlaps.pxd.
    cdef int note(self, Table* table, uint32_t number) except -1 nogil
    cdef double excluded(self, const Table* table, const Table* longer, int height) except -1 nogil
    cdef void excluded_by_digit(
        self, const Table* table, const Table* longer, uint64_t prefix, int level, double* weights
    ) noexcept nogil
    # Save what the rule keeps outside the tables, as the engine is marked.
    cdef int save(self, Journal journal) except -1
    # Bracket each run of calls, with the GIL.
    cdef int enter(self) except -1
    cdef int leave(self) except -1


cdef inline void expire_after(Table* table, int shift) noexcept nogil:
    """Go stale once the table has grown by 2^-shift of its tokens."""
    table.stale_at = table.tokens + max(table.tokens >> shift, <uint64_t>1)
