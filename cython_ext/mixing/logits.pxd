# Decisions whose logit is a sum of learnt terms, in integers. Changing a constant here changes
# the format. A term is Q16 nats, and unsigned so that an overflow is defined.

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely

cpdef enum:
    STORED_SHIFT = 5  # a prior holds terms as Q11

cdef enum:
    # The table of odds is coarse, so that it stays in the cache beside a network's weights.
    N_STEPS = 1024
    STEP_BITS = 11


@cython.final
cdef class PriorParameters:
    """Terms as a prior gives them."""
    cdef Buffer terms

    # The terms for one text: a copy in `memory` if it will change them, or else these.
    cdef void* for_text(self, Buffer memory, bint learning) except NULL


# The range coder's interval for a 0, by `step_of` the logit of a 1.
cdef const int32_t* p0_table() noexcept nogil


cdef inline uint32_t step_of(uint32_t logit) noexcept nogil:
    cdef uint32_t step = (logit + (N_STEPS // 2 << STEP_BITS)) >> STEP_BITS
    if unlikely(step >= N_STEPS):
        return 0 if logit >> 31 else N_STEPS - 1
    return step


cdef inline int32_t scaled(int32_t error, int32_t rate) noexcept nogil:
    """A Q24 error times a Q14 rate below 2, rounded to Q16."""
    return ((error >> 9) * rate + (1 << 12)) >> 13
