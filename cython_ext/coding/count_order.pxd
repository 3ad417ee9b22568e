# A table's entries in descending order of count, exact up to a `limit`.
#
# Some rules change the weight of a whole class of low counts at every token, which no tree
# could follow. Such a symbol is coded by its class and then its rank there, and weighs
# nothing in the tree.

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..counting.rule cimport CountRule
from ..counting.tables cimport Table, TableEntry
from ..runtime.buffer cimport Buffer
from ..runtime.journal cimport Journal
from .choices cimport Choices


cdef struct Ranking:
    size_t start    # of its three arrays in the pool
    uint32_t room   # the length of each
    uint32_t size   # entries ranked
    uint32_t limit  # below `room`


@cython.final
cdef class CountOrder:
    cdef Buffer rankings
    cdef Buffer pool
    cdef Journal journal  # or None

    cdef inline uint32_t* places(self, const Ranking* ranking) noexcept nogil:
        return <uint32_t*>self.pool.data + ranking.start

    cdef inline uint32_t* ranks(self, const Ranking* ranking) noexcept nogil:
        return self.places(ranking) + ranking.room

    # above[r] is the number of entries with a count above r, and so the first rank of class r.
    cdef inline uint32_t* above(self, const Ranking* ranking) noexcept nogil:
        return self.ranks(ranking) + ranking.room

    cdef int use_journal(self, Journal journal) except -1
    # Valid until the next call.
    cdef Ranking* ranking(self, size_t table) except NULL nogil
    # Afterwards there is room for as many entries again.
    cdef int sort(
        self, Ranking* ranking, const TableEntry* entries, uint32_t size, uint64_t limit
    ) except -1 nogil
    # Follow an entry whose count has just risen by one to `count`.
    cdef int promote(self, Ranking* ranking, uint32_t place, uint64_t count) except -1 nogil
    # The place of an entry of low count, given the `mass` of them all. ABSENT on damage.
    cdef int64_t choose(
        self, const Ranking* ranking, CountRule rule, const Table* table, Choices* choices,
        double mass, int64_t place
    ) noexcept nogil
