"""Two layers of mixing. Changing a constant here changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer
from .mixer cimport zero_sizes

cdef float FIRST_WEIGHTS = 2.5  # in all
# A set's rate falls as 1 / (1 / FIRST_RATE + uses * SLOWING), down to LAST_RATE.
cdef float FIRST_RATE = 0.02, SLOWING = 0.08, LAST_RATE = 0.001
cdef float CHAIR_RATE = 0.0015
cdef float NEGLIGIBLE = 0.001


cdef inline float* set_of(Panel panel, int judge, uint32_t choice) noexcept nogil:
    return <float*>panel.memory.data + (judge * N_SETS + choice) * 4 * (panel.n_quads + 1)


@cython.final
cdef class Panel:
    def __cinit__(self, int n_inputs):
        cdef int i, j
        self.n_quads, self.memory, self.zero_sizes = (n_inputs + 7) // 8 * 2, Buffer(), zero_sizes()
        self.memory.reset(N_JUDGES * N_SETS * (self.n_quads + 1), 4 * sizeof(float))
        self.chosen[0] = set_of(self, 0, 0)
        self.chosen[0][0] = FIRST_RATE
        for i in range(n_inputs):
            self.chosen[0][4 + i] = FIRST_WEIGHTS / <float>n_inputs
        for i in range(N_CHAIRS):
            for j in range(N_JUDGES):
                self.chairs[i][j] = <float>(1.0 / N_JUDGES)

    cdef int32_t predict(self) noexcept nogil:
        cdef float* weights
        cdef int judge
        for judge in range(N_JUDGES):
            weights = set_of(self, judge, self.choices[judge])
            if weights[0] == 0:  # a new set starts from what the first judge has learnt
                memcpy(weights, self.chosen[0], (self.n_quads + 1) * 4 * sizeof(float))
                weights[0] = FIRST_RATE
            self.chosen[judge] = weights
            self.verdicts[judge] = clipped(dot(weights + 4, self.inputs, self.n_quads), 12)
        cdef float logit = dot(self.chairs[self.chair], self.verdicts, 2)
        self.zero_size = zero_size_of(self.zero_sizes, logit)
        return self.zero_size

    cdef void learn(self, bint bit) noexcept nogil:
        cdef float error = error_of(self.zero_size, bit)
        cdef float* weights
        cdef int judge
        if -NEGLIGIBLE < error < NEGLIGIBLE:
            return
        add_times(self.chairs[self.chair], self.verdicts, error * CHAIR_RATE, 2)
        for judge in range(N_JUDGES):
            weights = self.chosen[judge]
            error = error_of(zero_size_of(self.zero_sizes, self.verdicts[judge]), bit)
            add_times(weights + 4, self.inputs, error * (weights[0] + LAST_RATE), self.n_quads)
            weights[0] -= weights[0] * weights[0] * SLOWING
