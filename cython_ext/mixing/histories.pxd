# A bit history, as in PAQ, is one byte that sums up the bits seen at one node of the code tree in
# one context. 0 means none, and histories of more bits have higher numbers.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from .hashing cimport CACHE_LINE, aligned_table

cdef enum:
    N_HISTORIES = 256
    SLOT_LEVELS = 4  # of the code tree, whose histories a table keeps together


cdef struct HistoryTables:
    uint8_t after[N_HISTORIES][2]  # the next history, by bit
    float logits[N_HISTORIES]      # a first guess at the log-odds of a 1


cdef void fill_history_tables(HistoryTables* tables) noexcept nogil


# A slot holds a check byte and the 15 histories of four levels of the tree. Two slots make a
# bucket, and the two buckets of a cache line serve the two children of a node, so the line can be
# fetched one decision before it is needed.

cdef enum:
    SLOT_SIZE = 16
    BUCKET_SIZE = 32


cdef struct SlotTable:
    uint8_t* lines
    int shift


cdef inline int start_slots(SlotTable* table, Buffer memory, int line_bits) except -1 nogil:
    table.lines = <uint8_t*>aligned_table(memory, <size_t>CACHE_LINE << line_bits)
    table.shift = 32 - line_bits
    return 0


cdef inline uint32_t key_of(uint32_t context, int which, uint32_t prefix) noexcept nogil:
    """The key of the line below a node. Its prefix is a 1, then the decisions that lead to it."""
    return context + prefix * 0x9E3779B1U + which * 0x3D4D51CBU


cdef inline uint8_t* line_of(const SlotTable* table, uint32_t key) noexcept nogil:
    return table.lines + <size_t>(key >> table.shift) * CACHE_LINE


cdef inline void prefetch_lines(
    const SlotTable* table, const uint32_t* contexts, int first, int end, uint32_t prefix
) noexcept nogil:
    """Start fetching these contexts' slots for both children of a node."""
    cdef int i
    for i in range(first, end):
        prefetch(line_of(table, key_of(contexts[i], i, prefix)))


cdef inline uint8_t* claim_slot(
    const SlotTable* table, uint32_t context, int which, uint32_t prefix
) noexcept nogil:
    """A context's slot from a node down. If it has none, it takes its bucket's less used one.

    It has no branches, since they would be mispredicted half of the time.
    """
    cdef uint32_t key = key_of(context, which, prefix >> 1)
    cdef uint8_t check = <uint8_t>key
    cdef uint8_t* bucket = line_of(table, key) + BUCKET_SIZE * (prefix & 1)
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
