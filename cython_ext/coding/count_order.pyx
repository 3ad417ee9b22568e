"""Coding by count class."""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from ..counting.rule cimport Rule
from ..counting.tables cimport ABSENT, Entry, Table
from ..runtime.buffer cimport Buffer
from .choices cimport LANES, Choices, choose_once, choose_uniform

cdef uint64_t MAX_LIMIT = 1 << 14  # which bounds the steps of one token


@cython.final
cdef class CountOrder:
    def __init__(self):
        self.rankings, self.pool = Buffer(), Buffer()

    cdef Ranking* ranking(self, size_t table) except NULL nogil:
        self.rankings.hold(table + 1, sizeof(Ranking))
        return <Ranking*>self.rankings.data + table

    cdef int sort(
        self, Ranking* ranking, const Entry* entries, uint32_t size, uint64_t limit
    ) except -1 nogil:
        if ranking.room < 2 * size:
            self.pool.extend(9 * <size_t>size, sizeof(uint32_t))
            ranking.room = 3 * size
            ranking.start = self.pool.size // sizeof(uint32_t) - 9 * <size_t>size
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

    cdef void promote(self, Ranking* ranking, uint32_t place, uint64_t count) noexcept nogil:
        cdef uint32_t* places = self.places(ranking)
        cdef uint32_t* ranks = self.ranks(ranking)
        cdef uint32_t first, other
        if count == 1:
            places[place] = ranks[place] = place
            ranking.size += 1
        elif count - 1 <= ranking.limit:
            first = self.above(ranking)[count - 1]
            self.above(ranking)[count - 1] += 1
            other = places[first]
            places[ranks[place]], ranks[other] = other, ranks[place]
            places[first], ranks[place] = place, first

    cdef int64_t choose(
        self, const Ranking* ranking, Rule rule, const Table* table, Choices* choices,
        double mass, int64_t place
    ) noexcept nogil:
        cdef const uint32_t* above = self.above(ranking)
        cdef const Entry* entries = rule.tables.entries(table)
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
