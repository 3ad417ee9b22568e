"""The state machine of bit histories."""

from ..runtime.portable_math cimport log

cdef enum:
    MOST_OF_RARER = 5
    ORDERED_TOTAL = 11  # a mixed history of at most so many bits also keeps its last bit

# The most of the commoner bit that a history can count, by its count of the rarer bit.
cdef int[MOST_OF_RARER + 1] MOST_OF_COMMONER = [40, 28, 16, 11, 8, 6]
cdef double PRIOR_COUNT = 0.4


cdef struct History:
    int counts[2]
    int last_bit


cdef bint fits(int zeros, int ones) noexcept nogil:
    cdef int rarer = min(zeros, ones)
    return rarer <= MOST_OF_RARER and max(zeros, ones) <= MOST_OF_COMMONER[rarer]


cdef bint keeps_last_bit(int zeros, int ones) noexcept nogil:
    return zeros > 0 and ones > 0 and zeros + ones <= ORDERED_TOTAL


cdef History observe(History history, int bit) noexcept nogil:
    cdef int same = history.counts[bit] + 1, other = history.counts[1 - bit]
    if other > 2:
        other = (3 * other + 2) // 4  # old evidence fades when it is contradicted
    while not fits(same, other):
        if same < other:
            other -= 1
        elif other > 1:
            same, other = same * (other - 1) // other + (other > 2), other - 1
        else:
            same -= 1
    history.counts[bit], history.counts[1 - bit] = same, other
    history.last_bit = bit if keeps_last_bit(same, other) else 0
    return history


cdef HistoryTables build_tables() noexcept nogil:
    cdef HistoryTables tables
    cdef History[N_HISTORIES] histories
    cdef uint8_t[41][41][2] numbers
    cdef History history
    cdef int n = 0, total, zeros, ones, bit, i
    for total in range(MOST_OF_COMMONER[0] + 1):
        for ones in range(total + 1):
            zeros = total - ones
            for bit in range(fits(zeros, ones) * (1 + keeps_last_bit(zeros, ones))):
                histories[n].counts[0], histories[n].counts[1] = zeros, ones
                histories[n].last_bit = bit
                numbers[zeros][ones][bit] = n
                n += 1
    for i in range(N_HISTORIES):
        zeros, ones = histories[i % n].counts[0], histories[i % n].counts[1]
        tables.logits[i] = <float>log((ones + PRIOR_COUNT) / (zeros + PRIOR_COUNT))
        for bit in range(2):
            history = observe(histories[i % n], bit)
            tables.after[i][bit] = numbers[history.counts[0]][history.counts[1]][history.last_bit]
    return tables


cdef HistoryTables TABLES = build_tables()


cdef void fill_history_tables(HistoryTables* tables) noexcept nogil:
    tables[0] = TABLES
