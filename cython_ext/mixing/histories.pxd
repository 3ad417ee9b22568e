# A bit history, as in PAQ, is one byte that sums up the bits seen at one node of the code tree in
# one context. 0 means none, and histories of more bits have higher numbers.
#
# A slot holds a check byte and the 15 histories of four levels of the tree. Two slots make a
# bucket, and the two buckets of a cache line serve the two children of a node, so the line
# can be fetched one decision before it is needed.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    N_HISTORIES = 256
    SLOT_LEVELS = 4
    SLOT_SIZE = 16
    BUCKET_SIZE = 32


cdef struct HistoryTables:
    uint8_t after[N_HISTORIES][2]  # the next history, by bit
    float logits[N_HISTORIES]      # a first guess at the log-odds of a 1


cdef void fill_history_tables(HistoryTables* tables) noexcept nogil


cdef inline uint8_t* claim_slot(uint8_t* bucket, uint8_t check) noexcept nogil:
    """The slot with this check. If neither has it, the less used one is cleared and taken.

    It has no branches, since they would be mispredicted half of the time.
    """
    cdef uint8_t* other = bucket + SLOT_SIZE
    cdef uint32_t in_first = bucket[0] == check, in_other = other[0] == check
    cdef uint32_t first_is_busier = bucket[1] > other[1]
    cdef uint8_t* slot = bucket + SLOT_SIZE * ((in_other | first_is_busier) & ~in_first)
    cdef uint64_t keep = -<uint64_t>(in_first | in_other)
    cdef uint64_t halves[2]
    memcpy(halves, slot, SLOT_SIZE)
    halves[0] &= keep
    halves[1] &= keep
    memcpy(slot, halves, SLOT_SIZE)
    slot[0] = check
    return slot
