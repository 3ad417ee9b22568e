# Bit histories, two bytes each with their check. A context gets a history at a node only once
# the model has mispredicted there, so the table holds what the other contexts do not know.
#
# A cache line has 16 pairs of entries, and serves four levels of the tree in one context.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    LINE_ENTRIES = 32


cdef struct SparseTable:
    uint16_t* entries  # the check above the history
    size_t n_lines


cdef inline uint16_t* line_of(const SparseTable* table, uint32_t key) noexcept nogil:
    return table.entries + (<uint64_t>key * table.n_lines >> 32) * LINE_ENTRIES


cdef inline uint16_t* pair_of(uint16_t* line, uint32_t key, uint32_t place) noexcept nogil:
    return line + (2 * place + (key >> 7) & LINE_ENTRIES - 2)


cdef inline uint32_t history_in(const uint16_t* pair, uint32_t key) noexcept nogil:
    """0 if the key has none. Here and below there is no branch, for it could not be predicted."""
    cdef uint16_t check = <uint16_t>(key << 8)
    cdef uint32_t first = pair[0] ^ check, second = pair[1] ^ check
    cdef uint32_t nearest = first if first < second else second
    return nearest & -<uint32_t>(nearest < 256)


cdef inline void put_history(
    uint16_t* pair, uint32_t key, uint32_t old, uint32_t new, bint admit
) noexcept nogil:
    """Replace the history `old`. If there was none, `admit` lets it evict the less used entry."""
    cdef uint16_t check = <uint16_t>(key << 8)
    cdef uint32_t found = -<uint32_t>(old != 0), write = found | -<uint32_t>admit
    cdef uint16_t* entry = pair + (
        (pair[1] == check | old) & found | (<uint8_t>pair[1] < <uint8_t>pair[0]) & ~found
    )
    entry[0] = <uint16_t>((check | new) & write | entry[0] & ~write)
