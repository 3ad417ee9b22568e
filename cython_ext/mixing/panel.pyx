"""Two layers of mixing. Changing a constant here changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer
from .hashing cimport aligned_table
from .kernels cimport current_kernel
from .mixer cimport zero_sizes

cdef float FIRST_WEIGHTS = 2.5  # in all
# A set's rate falls as 1 / (1 / FIRST_RATE + uses * SLOWING), down to LAST_RATE.
cdef float FIRST_RATE = 0.02, SLOWING = 0.08, LAST_RATE = 0.001
cdef float CHAIR_RATE = 0.0015
cdef float NEGLIGIBLE = 0.001


cdef inline float* set_of(Panel panel, int judge, uint32_t choice) noexcept nogil:
    return panel.sets + (judge * N_SETS + choice) * (panel.width + 8)


@cython.final
cdef class Panel:
    def __cinit__(self, int n_inputs):
        cdef int i, j
        self.kernel = current_kernel()
        self.width, self.memory, self.zero_sizes = (n_inputs + 7) // 8 * 8, Buffer(), zero_sizes()
        cdef size_t size = N_JUDGES * N_SETS * (self.width + 8) * sizeof(float)
        self.chosen[0] = self.sets = <float*>aligned_table(self.memory, size)
        self.chosen[0][self.width] = FIRST_RATE
        for i in range(n_inputs):
            self.chosen[0][i] = FIRST_WEIGHTS / <float>n_inputs
        for i in range(N_CHAIRS):
            for j in range(N_JUDGES):
                self.chairs[i][j] = <float>(1.0 / N_JUDGES)

    cdef int32_t predict(self) noexcept nogil:
        cdef float* weights
        cdef int judge
        for judge in range(N_JUDGES):
            weights = set_of(self, judge, self.choices[judge])
            if weights[self.width] == 0:  # a new set starts from what the first judge has learnt
                memcpy(weights, self.chosen[0], self.width * sizeof(float))
                weights[self.width] = FIRST_RATE
            self.chosen[judge] = weights
        self.kernel.weigh(self.chosen, self.inputs, self.width, self.verdicts)
        for judge in range(N_JUDGES):
            self.verdicts[judge] = clipped(self.verdicts[judge], 12)
        cdef float logit = dot(self.chairs[self.chair], self.verdicts, 8)
        self.zero_size = zero_size_of(self.zero_sizes, logit)
        return self.zero_size

    cdef void learn(self, bint bit) noexcept nogil:
        cdef float error = error_of(self.zero_size, bit)
        cdef float steps[N_JUDGES]
        cdef float* rate
        cdef int judge
        if -NEGLIGIBLE < error < NEGLIGIBLE:
            return
        add_times(self.chairs[self.chair], self.verdicts, error * CHAIR_RATE, 8)
        for judge in range(N_JUDGES):
            rate = self.chosen[judge] + self.width
            error = error_of(zero_size_of(self.zero_sizes, self.verdicts[judge]), bit)
            steps[judge] = error * (rate[0] + LAST_RATE)
            rate[0] -= rate[0] * rate[0] * SLOWING
        self.kernel.reweigh(self.chosen, self.inputs, self.width, steps)
