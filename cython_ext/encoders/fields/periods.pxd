# Finds the lag at which a series repeats its steps: a day of hours, or a panel's next year.

from libc.math cimport fabsf, ldexp
from libc.stdint cimport uint32_t
from libc.string cimport memset

from .search cimport quick_log2

cdef enum:
    SHORTEST_SERIES = 64
    LONGEST_SERIES = 2048
    SHORTEST_PERIOD = 4  # a column's last values cover the shorter ones
    N_COMPARED = 192     # steps, for each lag


cdef inline bint squash(float* steps, uint32_t count) noexcept nogil:
    """Bring them between -1 and 1, so that no jump outweighs the rest. False if few are not 0."""
    cdef float size = 0
    cdef uint32_t n_moves = 0, i
    for i in range(count):
        if steps[i] != 0:
            size, n_moves = size + quick_log2(fabsf(steps[i])), n_moves + 1
    if 8 * n_moves < count:
        return False
    size = ldexp(2, <int>(size / n_moves))
    for i in range(count):
        steps[i] /= fabsf(steps[i]) + size
    return True


cdef inline uint32_t period_of(float* steps, uint32_t count) noexcept nogil:
    """0 if no lag stands out. It overwrites the steps."""
    cdef float[LONGEST_SERIES] distances  # by lag, longest first
    cdef uint32_t longest = count // 2, n_compared = min(count - longest, <uint32_t>N_COMPARED)
    cdef uint32_t best = 0, lag, at, i, j
    cdef float least = 0, distance
    if not squash(steps, count):
        return 0
    memset(distances, 0, sizeof(distances))
    for i in range(n_compared):
        at = i * (count - longest) // n_compared
        for j in range(longest):
            distances[j] += fabsf((steps + at)[<size_t>j] - steps[at + longest])
    for j in range(longest):
        least += distances[j] * (<float>0.85 / longest)
    for lag in range(SHORTEST_PERIOD, longest):
        # A long lag stands out by chance more often, and takes longer to start.
        distance = distances[longest - lag] * (1 + <float>0.015 * quick_log2(lag))
        if distance < least:
            best, least = lag, distance
    return best
