from libc.stdint cimport uint32_t
from libc.string cimport memcpy


cdef struct PlannerSettings:
    # lsazip.codecs.fields.encoder.settings explains each setting. Its dict converts to this.
    uint32_t least_cells, bytes_per_cell, most_cells, n_neighbours, n_near, n_finalists
    uint32_t n_sources, n_keys, n_sought, n_contexts, n_terms, n_fits, depth, window_bits, gate_odds
    uint32_t few_values, spelling_effort
    float key_price, plain_bias


cdef inline float quick_log2(float x) noexcept nogil:
    """Within 0.01, for positive x."""
    cdef uint32_t bits = 0
    memcpy(&bits, &x, sizeof(bits))
    cdef float fraction = (bits & 0x7FFFFF) * <float>(1.0 / (1 << 23))
    return <int>(bits >> 23) - 127 + fraction + <float>0.346 * fraction * (1 - fraction)
