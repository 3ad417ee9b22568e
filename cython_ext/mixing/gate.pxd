# Most symbols in some streams are nearly certain. A gate codes "as guessed" in one cheap decision,
# as LZP does, and the mixer only runs, and learns, when the gate is unsure or wrong.

from libc.stdint cimport uint32_t

from ..runtime.range_coder cimport TOTAL
from .bit_coder cimport BitCoder, code_bit

cdef enum:
    GATE_MEMORY = 255  # outcomes that the probability averages over
    LEAST_P_MISS = 256


cdef struct Gate:
    # All zeros is the starting state, and shut.
    uint32_t p_hit  # the probability of a right guess, times TOTAL
    uint32_t count


cdef inline bint is_open(const Gate* gate, uint32_t odds) noexcept nogil:
    """Whether fewer than one guess in `odds` is wrong."""
    return (TOTAL - gate.p_hit) * <unsigned long long>odds < TOTAL


cdef inline bint code_hit(BitCoder coder, const Gate* gate, bint hit) noexcept nogil:
    """Only for an open gate."""
    return not code_bit(coder, gate.p_hit - LEAST_P_MISS, not hit)


cdef inline void update_gate(Gate* gate, bint hit) noexcept nogil:
    cdef int change = (TOTAL & -hit) - <int>gate.p_hit
    if gate.count < GATE_MEMORY:
        gate.count += 1
        gate.p_hit += change // <int>(gate.count + 1)
    else:
        gate.p_hit += change // (GATE_MEMORY + 1)
