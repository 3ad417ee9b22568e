# A count-based model: tables, a rule and a scheme. Measuring, encoding and decoding all
# handle a token by `prepare`, `locate` and `learn`.

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .rule cimport CountRule
from .schemes cimport MAX_ORDER, Scheme
from .tables cimport ABSENT, ROOT, Table, TableEntry, Tables


cdef struct TokenLookup:
    uint32_t token
    int64_t number                 # its place in the root, or ABSENT
    int64_t places[MAX_ORDER + 1]  # its place in each table of the path, or ABSENT
    double probabilities[MAX_ORDER + 1]  # its probability, up to each table of the path
    int first_changed              # the shortest context that counted it, or ABSENT


@cython.final
cdef class Engine:
    cdef readonly Tables tables
    cdef readonly CountRule rule
    cdef readonly Scheme scheme
    cdef readonly uint64_t tokens  # learned so far

    # Refresh the stale tables of the path. Returns a bit for each position that was.
    cdef inline int64_t prepare(self) except -1 nogil:
        cdef Table* table
        cdef int64_t refreshed = 0
        cdef int k
        for k in range(self.scheme.length):
            table = self.tables.get(self.scheme.path[k])
            if table.tokens >= table.stale_at and table.tokens:
                self.tables.save_header(table)
                table.order = k
                self.rule.refresh(table)
                refreshed |= <int64_t>1 << k
            elif self.rule.shares_statistics and table.tokens:
                self.rule.step(table, 0)
        return refreshed

    cdef inline void locate(
        self, uint32_t token, int64_t number, TokenLookup* lookup
    ) noexcept nogil:
        cdef int64_t place = number
        cdef int k
        lookup.token, lookup.number, lookup.first_changed = token, number, ABSENT
        for k in range(self.scheme.length):
            if place != ABSENT and self.scheme.path[k] != ROOT:
                place = self.tables.find(self.tables.get(self.scheme.path[k]), number)
            lookup.places[k] = place

    # Count the token. Until `advance`, the scheme's path stays as it was.
    cdef int learn(self, TokenLookup* lookup) except -1 nogil

    cdef inline int advance(self, const TokenLookup* lookup) except -1 nogil:
        if self.scheme.path[0] == ROOT and not self.scheme.chained:
            return 0
        # Room first, so that running out of memory never leaves the path beyond the tables.
        self.tables.ensure(self.scheme.n_tables + 2 * MAX_ORDER)
        cdef TableEntry* vocabulary = self.tables.entries(self.tables.get(ROOT))
        self.scheme.advance(
            lookup.token, 0 if lookup.number == ABSENT else vocabulary[lookup.number].count,
            lookup.first_changed != ABSENT)
        return self.count_pending() if self.scheme.n_pending else 0

    cdef int count_pending(self) except -1 nogil
