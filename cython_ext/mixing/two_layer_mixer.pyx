"""Two layers of mixing. Changing a constant here changes the format."""

cimport cython
from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer
from .hashing cimport aligned_table
from .kernels cimport current_kernels
from .mixer cimport p0_table

cdef float FIRST_WEIGHTS = 2.5  # in all
# A set's rate falls as 1 / (1 / FIRST_RATE + uses * RATE_DECAY), down to LAST_RATE.
cdef float FIRST_RATE = 0.02, RATE_DECAY = 0.08, LAST_RATE = 0.001
cdef float FINAL_RATE = 0.0015
cdef float NEGLIGIBLE = 0.001


cdef inline float* set_of(TwoLayerMixer mixer, int i, uint32_t choice) noexcept nogil:
    return mixer.sets + (i * N_SETS + choice) * (mixer.width + 8)


@cython.final
cdef class TwoLayerMixer:
    def __cinit__(self, int n_inputs):
        cdef int i, j
        self.kernels = current_kernels()
        self.width, self.memory, self.p0_table = (n_inputs + 7) // 8 * 8, Buffer(), p0_table()
        cdef size_t size = N_MIXERS * N_SETS * (self.width + 8) * sizeof(float)
        self.chosen[0] = self.sets = <float*>aligned_table(self.memory, size)
        self.chosen[0][self.width] = FIRST_RATE
        for i in range(n_inputs):
            self.chosen[0][i] = FIRST_WEIGHTS / <float>n_inputs
        for i in range(N_FINAL_SETS):
            for j in range(N_MIXERS):
                self.final_sets[i][j] = <float>(1.0 / N_MIXERS)

    cdef int32_t predict(self) noexcept nogil:
        cdef float* weights
        cdef int i
        for i in range(N_MIXERS):
            weights = set_of(self, i, self.choices[i])
            if weights[self.width] == 0:  # a new set starts from what the first mixer has learnt
                memcpy(weights, self.chosen[0], self.width * sizeof(float))
                weights[self.width] = FIRST_RATE
            self.chosen[i] = weights
        self.kernels.dot_rows(self.chosen, self.inputs, self.width, self.logits)
        for i in range(N_MIXERS):
            self.logits[i] = clipped(self.logits[i], 12)
        cdef float logit = dot(self.final_sets[self.final_choice], self.logits, 8)
        self.p0 = p0_of(self.p0_table, logit)
        return self.p0

    cdef void learn(self, bint bit) noexcept nogil:
        cdef float error = error_of(self.p0, bit)
        cdef float steps[N_MIXERS]
        cdef float* rate
        cdef int i
        if -NEGLIGIBLE < error < NEGLIGIBLE:
            return
        add_scaled_floats(self.final_sets[self.final_choice], self.logits, error * FINAL_RATE, 8)
        for i in range(N_MIXERS):
            rate = self.chosen[i] + self.width
            error = error_of(p0_of(self.p0_table, self.logits[i]), bit)
            steps[i] = error * (rate[0] + LAST_RATE)
            rate[0] -= rate[0] * rate[0] * RATE_DECAY
        self.kernels.update_rows(self.chosen, self.inputs, self.width, steps)
