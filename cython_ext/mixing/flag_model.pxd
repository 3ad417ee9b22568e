# Codes binary flags, most of which are nearly certain. What is learnt about them carries over from
# text to text, so a prior holds the parameters.
#
# A flag has features, which mean the same in every text, and contexts, which need not. If its
# order-0 probability under the first feature is very skewed, that is all that is used. Otherwise
# each feature adds a weight to the logit, and each context adds a term for its bit history.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.range_coder cimport TOTAL
from .bit_coder cimport BitCoder, code_bit
from .histories cimport N_HISTORIES, HistoryTables

cdef enum:
    N_FEATURES = 6
    N_CONTEXTS = 7
    N_FLAG_KINDS = 5    # each has its own terms
    N_LOGIT_RANGES = 4  # ranges of the sum of the weights
    ORDER0_BITS = 13
    WEIGHT_BITS = 14
    CERTAIN = 1 << 20  # the order-0 probability of a flag that is always set
    ORDER0_MEMORY = 8   # as a power of 2
    SKEWED = CERTAIN - CERTAIN // 64  # an order-0 probability that is wrong once in 128
    LEAST_P0 = 1 << 12


cdef struct FlagParameters:
    # All zeros is knowing nothing.
    int32_t order0[1 << ORDER0_BITS]  # by the first feature; from -CERTAIN to CERTAIN
    uint32_t weights[1 << WEIGHT_BITS]
    uint32_t terms[N_FLAG_KINDS][N_CONTEXTS][N_LOGIT_RANGES][N_HISTORIES]


cdef struct HashedHistory:
    uint8_t check
    uint8_t history


@cython.final
cdef class FlagModel:
    cdef uint32_t features[N_FEATURES]  # the caller sets these before `code_mixed`
    cdef uint32_t contexts[N_CONTEXTS]

    cdef BitCoder coder
    cdef bint learning  # whether the parameters change
    cdef bint frozen    # for measuring: the histories stay empty too
    cdef Buffer parameter_memory, cell_memory
    cdef FlagParameters* parameters
    cdef HashedHistory* cells
    cdef int shift
    cdef HistoryTables histories

    # The flag says whether it is `candidate`, and `group` says what such candidates have in common.
    cdef bint code_mixed(
        self, int kind, uint32_t group, uint32_t candidate, bint flag
    ) noexcept nogil

    cdef inline int32_t* order0_of(self, uint32_t feature, uint32_t group) noexcept nogil:
        return self.parameters.order0 + (place_of(feature, group) >> (32 - ORDER0_BITS))

    cdef inline bint code_order0(self, int32_t order0, bint flag) noexcept nogil:
        """Code the flag by its order-0 probability alone."""
        cdef int32_t p0 = (CERTAIN - order0) * (TOTAL // (2 * CERTAIN))
        p0 = min(max(p0, <int32_t>LEAST_P0), TOTAL - LEAST_P0)
        return code_bit(self.coder, p0, flag)

    cdef inline void update(self, int32_t* order0, bint flag) noexcept nogil:
        cdef int32_t change = (2 * flag - 1) * CERTAIN - order0[0]
        if self.learning:
            order0[0] += (change + (1 << ORDER0_MEMORY >> 1)) >> ORDER0_MEMORY


cdef inline uint32_t place_of(uint32_t feature, uint32_t group) noexcept nogil:
    return (feature + group * 0x3D4D51CBU) * 0x9E3779B1U


cdef inline bint is_skewed(int32_t order0) noexcept nogil:
    return <uint32_t>(order0 + SKEWED) > 2U * SKEWED
