# PAQ8's two layers of mixing. Several mixers each weigh all the inputs, with weights chosen by a
# context of their own, and a final mixer weighs their logits, which are in nats.
#
# Floats are only added and multiplied, in a fixed order, so every machine gets the same bits.

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.range_coder cimport TOTAL
from ..runtime.vectors cimport rounded
from .kernels cimport KernelSet
from .mixer cimport N_ODDS, ODDS_PER_NAT


cdef extern from "mixing/dot_products.h" nogil:
    enum:
        N_MIXERS

    # Of a multiple of 8 floats.
    float dot(const float* a, const float* b, size_t n)
    void add_scaled_floats(float* sums, const float* terms, float by, size_t n)


cdef enum:
    MOST_INPUTS = 64
    N_FINAL_SETS = 16
    N_SETS = 1024


@cython.final
cdef class TwoLayerMixer:
    # The caller sets these before each decision.
    cdef float inputs[MOST_INPUTS]
    cdef uint32_t choices[N_MIXERS]  # of a set of weights
    cdef uint32_t final_choice

    cdef const KernelSet* kernels
    cdef int width  # of the inputs, in whole vectors of 8
    cdef Buffer memory
    cdef float* sets  # by mixer and choice: the weights, then a vector whose first lane is the rate
    cdef float* chosen[N_MIXERS]
    cdef float logits[8]
    cdef float final_sets[N_FINAL_SETS][8]
    cdef int32_t p0
    cdef const int32_t* p0_table

    # The range coder's interval for a 0.
    cdef int32_t predict(self) noexcept nogil
    cdef void learn(self, bint bit) noexcept nogil


cdef inline float clipped(float value, float limit) noexcept nogil:
    """Even a NaN comes out as a number, and as the same one everywhere."""
    value = value if value > -limit else -limit
    return value if value < limit else limit


cdef inline int32_t p0_of(const int32_t* p0_table, float logit) noexcept nogil:
    cdef float odds = clipped(logit * <float>ODDS_PER_NAT, N_ODDS // 2 - 1)
    return p0_table[<uint32_t>(rounded(odds) + N_ODDS // 2)]


cdef inline float error_of(int32_t p0, bint bit) noexcept nogil:
    """The bit less its probability."""
    return <float>(p0 - (TOTAL & (bit - 1))) * <float>(1.0 / TOTAL)
