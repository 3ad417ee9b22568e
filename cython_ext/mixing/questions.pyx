"""Weighs the questions that no habit settles."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from .bit_coder cimport DECODING, BitCoder
from .hashing cimport aligned_table, combine
from .histories cimport fill_history_tables
from .logits cimport Learnt, scaled, step_of, zero_sizes
from .mixer cimport code_odds

cdef enum:
    WEIGHT_RATE = 1200  # Q14
    TERM_RATE = 240

N_LORE = sizeof(Lore) // sizeof(uint32_t)


@cython.final
cdef class Questions:
    def __cinit__(
        self, BitCoder coder not None, Learnt lore not None, int cell_bits, bint learning
    ):
        self.coder, self.lore_memory, self.cell_memory = coder, Buffer(), Buffer()
        self.lore, self.learning = <Lore*>lore.for_text(self.lore_memory, learning), learning
        self.cells = <Cell*>aligned_table(self.cell_memory, sizeof(Cell) << cell_bits)
        self.shift = 32 - cell_bits
        fill_history_tables(&self.histories)

    def learnt(self):
        """The lore as it is now."""
        return (<char*>self.lore)[:sizeof(Lore)]

    cdef bint weigh(self, int topic, uint32_t sort, uint32_t candidate, bint answer) noexcept nogil:
        cdef uint32_t* weights[N_TRAITS]
        cdef uint32_t* terms[N_CONTEXTS]
        cdef Cell* cells[N_CONTEXTS]
        cdef uint8_t[N_CONTEXTS] histories
        cdef uint32_t logit = 0, bit = answer, key
        cdef int i
        for i in range(N_CONTEXTS):
            key = combine(self.contexts[i], 64 * candidate + 8 * topic + i)
            cells[i] = self.cells + (key >> self.shift)
            histories[i] = cells[i].history * (cells[i].check == <uint8_t>key)
            cells[i].check = <uint8_t>key
        for i in range(N_TRAITS):
            key = combine(self.traits[i], 8 * sort + i)
            weights[i] = self.lore.weights + (key >> (32 - WEIGHT_BITS))
            logit += weights[i][0]
        cdef int leaning = min(max((<int32_t>logit >> 17) + N_LEANINGS // 2, 0), N_LEANINGS - 1)
        for i in range(N_CONTEXTS):
            terms[i] = &self.lore.terms[topic][i][leaning][histories[i]]
            logit += terms[i][0]
        cdef int32_t error = code_odds(
            self.coder, self.coder.direction == DECODING, zero_sizes()[step_of(logit)], &bit
        )
        if self.learning:
            for i in range(N_TRAITS):
                weights[i][0] += scaled(error, WEIGHT_RATE)
            for i in range(N_CONTEXTS):
                terms[i][0] += scaled(error, TERM_RATE)
        for i in range(N_CONTEXTS):
            cells[i].history = self.histories.after[histories[i]][bit]
        return bit
