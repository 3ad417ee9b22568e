# The probability of a token that an engine has located.
#
#     P_k(x) = own_k(x) + escape_k * P_{k-1}(x)
#
# runs along the scheme's path, and the first table spreads its escape evenly over the symbols
# that it has not seen. Under a rule that excludes, the longest context that has seen x alone
# gives P(x).

from libc.stdint cimport uint64_t

from .engine cimport Engine, TokenLookup
from .schemes cimport MAX_ORDER
from .tables cimport ABSENT, Table


cdef inline uint64_t count_of(Engine self, const TokenLookup* lookup, int k) noexcept nogil:
    if lookup.places[k] == ABSENT:
        return 0
    return self.tables.entries(self.tables.get(self.scheme.path[k]))[lookup.places[k]].count


cdef inline double probability(Engine self, TokenLookup* lookup) except -1 nogil:
    cdef double[MAX_ORDER + 2] scales
    if not self.rule.excludes:
        return interpolated(self, lookup)
    back_off(self, n_holding(self, lookup), scales)
    return backed_off(self, lookup, scales)


cdef inline int n_holding(Engine self, const TokenLookup* lookup) noexcept nogil:
    """How many tables of the path have seen the token. They are the first ones."""
    cdef int n = 0
    while n < self.scheme.length and lookup.places[n] != ABSENT:
        n += 1
    return n


cdef inline int back_off(Engine self, int least, double* scales) except -1 nogil:
    """For each n from `least` up: the probability of a unit of weight, if n tables hold it."""
    cdef Table* longer = NULL
    cdef Table* table
    cdef double passed = 1, total
    cdef int k
    for k in range(self.scheme.length - 1, max(least - 1, 0) - 1, -1):
        table = self.tables.get(self.scheme.path[k])
        if table.distinct > (longer.distinct if longer else 0):
            total = table.seen_mass + table.unseen_mass
            if longer:
                total -= self.rule.excluded(table, longer, 0)
            scales[k + 1] = passed / total
            passed = scales[k + 1] * table.unseen_mass
        longer = table if table.distinct else NULL
    scales[0] = passed / max(self.tables.unseen(self.tables.get(self.scheme.path[0])), 1.0)
    return 0


cdef inline double backed_off(
    Engine self, const TokenLookup* lookup, const double* scales
) noexcept nogil:
    cdef int n = n_holding(self, lookup)
    if n == 0:
        return scales[0]
    return scales[n] * self.rule.weight(
        self.tables.get(self.scheme.path[n - 1]), count_of(self, lookup, n - 1))


cdef inline double interpolated(Engine self, TokenLookup* lookup) noexcept nogil:
    cdef Table* table = self.tables.get(self.scheme.path[0])
    cdef double shorter = 1 / self.tables.unseen(table) if lookup.places[0] == ABSENT else 0
    cdef double mass
    cdef int k
    for k in range(self.scheme.length):
        table = self.tables.get(self.scheme.path[k])
        if table.tokens:
            mass = table.unseen_mass * shorter
            if lookup.places[k] != ABSENT:
                mass += self.rule.weight(
                    table, self.tables.entries(table)[lookup.places[k]].count)
            shorter = mass / (table.seen_mass + table.unseen_mass)
        lookup.probabilities[k] = shorter
    return shorter
