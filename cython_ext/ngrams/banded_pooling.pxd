# The pooling of lsa/pooling.pxd, learned apart for each band of words by frequency. One occurrence
# of a rare word after a context says less about a new text than one of a common word does.

from libc.stdint cimport uint8_t, uint32_t

from ..counting.rule cimport CountRule
from ..counting.tables cimport Table
from ..lsa.pooling cimport KINDS, PARTS, Part, stake
from .counter cimport PRUNED

cdef enum:
    BANDS = 4


cdef struct Pooling:
    Part parts[BANDS][PARTS]
    uint8_t bands[1]  # one for each word


cdef inline int band_of(const Pooling* pooling, uint32_t word) noexcept nogil:
    return pooling.bands[word & ~PRUNED]


cdef inline double at_stake(CountRule rule, const Table* table, uint32_t count) noexcept nogil:
    """How much of this count's weight is in question."""
    return rule.weight(table, min(count, <uint32_t>KINDS)) * stake(count)


cdef inline double handed_share(const Part* part) noexcept nogil:
    return part.odds / (1 + part.odds)
