"""The mixers' table of probabilities."""

from libc.stdint cimport int32_t

from ..runtime.portable_math cimport exp
from ..runtime.range_coder cimport TOTAL

cdef int32_t[N_ODDS] P0_TABLE
cdef int odds
for odds in range(N_ODDS):
    P0_TABLE[odds] = <int32_t>(TOTAL / (1.0 + exp((odds - N_ODDS / 2.0) / ODDS_PER_NAT)))


cdef const int32_t* p0_table() noexcept nogil:
    return P0_TABLE
