"""Codes the flags that their order-0 probability does not settle, by logistic regression."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from .bit_coder cimport DECODING, BitCoder, code_with_error
from .hashing cimport aligned_table, combine
from .histories cimport fill_history_tables
from .logits cimport PriorParameters, p0_table, scaled, step_of

cdef enum:
    WEIGHT_RATE = 1200  # Q14
    TERM_RATE = 240

N_FLAG_PARAMETERS = sizeof(FlagParameters) // sizeof(uint32_t)


@cython.final
cdef class FlagModel:
    def __cinit__(
        self, BitCoder coder not None, PriorParameters parameters not None, int cell_bits,
        bint learning, bint frozen=False,
    ):
        self.coder, self.parameter_memory, self.cell_memory = coder, Buffer(), Buffer()
        self.parameters = <FlagParameters*>parameters.for_text(self.parameter_memory, learning)
        self.learning, self.frozen = learning, frozen
        self.cells = <HashedHistory*>aligned_table(
            self.cell_memory, sizeof(HashedHistory) << cell_bits
        )
        self.shift = 32 - cell_bits
        fill_history_tables(&self.histories)

    def learnt(self):
        """The parameters as they are now."""
        return (<char*>self.parameters)[:sizeof(FlagParameters)]

    cdef bint code_mixed(
        self, int kind, uint32_t group, uint32_t candidate, bint flag
    ) noexcept nogil:
        cdef uint32_t* weights[N_FEATURES]
        cdef uint32_t* terms[N_CONTEXTS]
        cdef HashedHistory* cells[N_CONTEXTS]
        cdef uint8_t[N_CONTEXTS] histories
        cdef uint32_t logit = 0, bit = flag, key
        cdef int i
        for i in range(N_CONTEXTS):
            histories[i] = 0
            if self.frozen:
                continue
            key = combine(self.contexts[i], 64 * candidate + 8 * kind + i)
            cells[i] = self.cells + (key >> self.shift)
            histories[i] = cells[i].history * (cells[i].check == <uint8_t>key)
            cells[i].check = <uint8_t>key
        for i in range(N_FEATURES):
            key = combine(self.features[i], 8 * group + i)
            weights[i] = self.parameters.weights + (key >> (32 - WEIGHT_BITS))
            logit += weights[i][0]
        cdef int logit_range = min(
            max((<int32_t>logit >> 17) + N_LOGIT_RANGES // 2, 0), N_LOGIT_RANGES - 1
        )
        for i in range(N_CONTEXTS):
            terms[i] = &self.parameters.terms[kind][i][logit_range][histories[i]]
            logit += terms[i][0]
        cdef int32_t error = code_with_error(
            self.coder, self.coder.direction == DECODING, p0_table()[step_of(logit)], &bit
        )
        if self.learning:
            for i in range(N_FEATURES):
                weights[i][0] += scaled(error, WEIGHT_RATE)
            for i in range(N_CONTEXTS):
                terms[i][0] += scaled(error, TERM_RATE)
        for i in range(0 if self.frozen else N_CONTEXTS):
            cells[i].history = self.histories.after[histories[i]][bit]
        return bit
