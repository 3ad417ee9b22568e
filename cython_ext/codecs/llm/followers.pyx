"""What followed the latest tokens when they occurred before, in any lane of the text."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap, scatter

cdef size_t[N_ORDERS] ORDERS = [1, 2, 3, 5, 8]
cdef size_t LONGEST_MATCH = 64
cdef size_t MOST_CONTEXTS = 1 << 21


@cython.final
cdef class FollowerTables:
    def __cinit__(self, size_t n_lanes):
        self.n_lanes, self.history, self.index, self.lists = n_lanes, Buffer(), IntMap(), Buffer()

    cdef int look_up(self) except -1 nogil:
        cdef uint64_t key = 0
        cdef size_t length = 0, order, back
        cdef uint32_t number
        self.lists.reserve(N_ORDERS, sizeof(FollowerList))  # so that none of `current` moves
        self.match_place = 0
        for order in range(N_ORDERS):
            while length < ORDERS[order]:
                length += 1
                back = length * self.n_lanes
                key = scatter(
                    key + (self.token_at(self.n_tokens - back) + 2 if back <= self.n_tokens else 1)
                )
            number = self.index.get(key)
            if number == 0 and self.index.size == MOST_CONTEXTS:
                self.current[order] = self.unkept + order
                self.unkept[order].size = self.unkept[order].n_visits = 0
                continue
            if number == 0:
                self.lists.extend(1, sizeof(FollowerList))
                number = self.lists.size // sizeof(FollowerList)
                self.index.add(key, number)
            self.current[order] = <FollowerList*>self.lists.data + (number - 1)
            if self.current[order].size:
                self.match_place = self.current[order].place
        self.match_length = self.agreement(self.match_place)
        return 0

    cdef size_t agreement(self, size_t place) noexcept nogil:
        """How many tokens before `place` are the same as those before the next token."""
        cdef size_t length = 0, back = self.n_lanes
        while (length < LONGEST_MATCH and back <= place
               and self.token_at(place - back) == self.token_at(self.n_tokens - back)):
            length, back = length + 1, back + self.n_lanes
        return length

    cdef int update(self, uint32_t token, const float* weights, float scale) except -1 nogil:
        cdef size_t order
        for order in range(N_ORDERS):
            count(self.current[order], token, weights, scale)
            self.current[order].place = self.n_tokens
        (<uint32_t*>self.history.extend(1, sizeof(uint32_t)))[0] = token
        self.n_tokens += 1
        return 0


cdef void count(
    FollowerList* followers, uint32_t token, const float* weights, float scale
) noexcept nogil:
    cdef Follower* items = followers.items
    cdef Follower found = Follower(token, 0, 0)
    cdef size_t place = 0, i
    while place < followers.size and items[place].token != token:
        place += 1
    if place < followers.size:
        found = items[place]
    elif place < N_FOLLOWERS:
        followers.size += 1
    else:  # the rarer of the two oldest gives way
        place -= 1 + (items[place - 1].count > items[place - 2].count)
    for i in range(place, 0, -1):
        items[i] = items[i - 1]
    items[0] = found
    items[0].count += 1
    for i in range(followers.size):
        items[i].expected += weights[items[i].token] * scale
    followers.n_visits += 1
