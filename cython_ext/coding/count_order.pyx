"""Coding by count class."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from ..counting.rule cimport CountRule
from ..counting.tables cimport ABSENT, Table, TableEntry
from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from ..runtime.journal cimport Journal
from .choices cimport LANES, Choices, choose_once, choose_uniform

cdef uint64_t MAX_LIMIT = 1 << 14  # which bounds the steps of one token


@cython.final
cdef class CountOrder:
    def __init__(self):
        self.rankings, self.pool = Buffer(), Buffer()

    cdef int use_journal(self, Journal journal) except -1:
        self.journal = journal
        return 0 if journal is None else journal.save_size(self.pool)

    cdef Ranking* ranking(self, size_t table) except NULL nogil:
        self.rankings.hold(table + 1, sizeof(Ranking))
        cdef Ranking* ranking = <Ranking*>self.rankings.data + table
        if self.journal is not None:
            self.journal.save(self.rankings, ranking, sizeof(Ranking))
        return ranking

    cdef int sort(
        self, Ranking* ranking, const TableEntry* entries, uint32_t size, uint64_t limit
    ) except -1 nogil:
        if ranking.room < 2 * size:
            self.pool.extend(9 * <size_t>size, sizeof(uint32_t))
            ranking.room = 3 * size
            ranking.start = self.pool.size // sizeof(uint32_t) - 9 * <size_t>size
        elif self.journal is not None:
            self.journal.save(self.pool, self.places(ranking), 3 * sizeof(uint32_t) * ranking.room)
        ranking.size, ranking.limit = size, min(limit, <uint64_t>ranking.room - 2, MAX_LIMIT)
        cdef uint64_t top = ranking.limit + 1, count
        cdef uint32_t* above = self.above(ranking)
        cdef uint32_t place
        memset(above, 0, (top + 1) * sizeof(uint32_t))
        for place in range(size):
            above[min(entries[place].count, top)] += 1
        for count in range(top, 0, -1):
            above[count - 1] += above[count]
        # Each class fills from its end, which leaves its first rank behind.
        for place in range(size):
            count = min(entries[place].count, top)
            above[count] -= 1
            self.places(ranking)[above[count]], self.ranks(ranking)[place] = place, above[count]
        return 0

    cdef int promote(self, Ranking* ranking, uint32_t place, uint64_t count) except -1 nogil:
        cdef uint32_t* first
        if count == 1:
            set_rank(self, ranking, place, place)
            ranking.size += 1
        elif count - 1 <= ranking.limit:
            # It changes places with the first of its old class, which then starts one later.
            first = self.above(ranking) + count - 1
            set_rank(self, ranking, self.places(ranking)[first[0]], self.ranks(ranking)[place])
            set_rank(self, ranking, place, first[0])
            write(self, first, first[0] + 1)
        return 0

    cdef int64_t choose(
        self, const Ranking* ranking, CountRule rule, const Table* table, Choices* choices,
        double mass, int64_t place
    ) noexcept nogil:
        cdef const uint32_t* above = self.above(ranking)
        cdef const TableEntry* entries = rule.tables.entries(table)
        cdef uint32_t rank = self.ranks(ranking)[place] if choices.encoder else 0
        cdef uint32_t last = above[ranking.limit]
        cdef uint32_t[LANES] ends  # lane j has the ranks from ends[j + 1] up to ends[j]
        cdef double[LANES] sums
        cdef double total
        cdef uint64_t count = 0
        cdef int lane = LANES - 1, j
        ends[LANES - 1] = ranking.size
        # Fifteen classes at a time, from the singletons up. The last lane is all the rest.
        while lane == LANES - 1:
            if ends[LANES - 1] == last:
                return ABSENT
            ends[0], total, lane = ends[LANES - 1], 0, 0
            for j in range(LANES - 1):
                ends[j + 1] = ends[j]
                if ends[j] > last:
                    count += 1
                    if above[count] == ends[j]:  # an empty class: leap to the next that is not
                        count = entries[self.places(ranking)[ends[j] - 1]].count
                    ends[j + 1] = above[count]
                    total += (ends[j] - ends[j + 1]) * rule.weight(table, count)
                sums[j] = total
                lane += rank < ends[j + 1]
            mass = max(mass - total, 1.0) if ends[LANES - 1] > last else 0
            sums[LANES - 1] = total + mass
            lane = choose_once(choices, sums, lane)
        cdef int64_t member = choose_uniform(
            choices, ends[lane] - ends[lane + 1], rank - ends[lane + 1])
        return <int64_t>self.places(ranking)[ends[lane + 1] + member] if member >= 0 else -1


cdef inline int set_rank(
    CountOrder self, const Ranking* ranking, uint32_t place, uint32_t rank
) except -1 nogil:
    write(self, self.places(ranking) + rank, place)
    return write(self, self.ranks(ranking) + place, rank)


cdef inline int write(CountOrder self, uint32_t* cell, uint32_t value) except -1 nogil:
    if unlikely(self.journal is not None):
        self.journal.save(self.pool, cell, sizeof(uint32_t))
    cell[0] = value
    return 0
