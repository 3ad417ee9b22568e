"""A small network that says how much likelier a token is than the transformer thinks.

It starts from trained parameters, and goes on learning from the text by RMSprop.
"""

cimport cython
from libc.math cimport sqrtf
from libc.string cimport memcpy, memset

from ...runtime.buffer cimport Buffer

SCORER_SHAPE = N_FEATURES, N_HIDDEN


@cython.final
cdef class CandidateScorer:
    def __cinit__(self, const float[::1] parameters not None, float rate):
        if len(parameters) != N_PARAMETERS:
            raise ValueError("the scorer's parameters have the wrong shape")
        memcpy(&self.parameters, &parameters[0], sizeof(ScorerParameters))
        self.rate = rate

    def start_recording(self):
        """Returns memory to which the mixer adds each of its choices, for training."""
        self.examples = Buffer()
        return self.examples

    cdef float score(self, const float* features, float* hidden) noexcept nogil:
        cdef float[N_HIDDEN] sums
        cdef float score = 0
        cdef size_t i, j
        memset(sums, 0, sizeof(sums))
        for i in range(N_FEATURES):
            if features[i] != 0:
                score += features[i] * self.parameters.direct[i]
                for j in range(N_HIDDEN):
                    sums[j] += features[i] * self.parameters.hidden[i][j]
        for j in range(N_HIDDEN):
            hidden[j] = sums[j] if sums[j] > 0 else 0
        for j in range(N_HIDDEN):
            score += hidden[j] * self.parameters.output[j]
        return score

    cdef void backward(
        self, const float* features, const float* hidden, float error
    ) noexcept nogil:
        cdef float[N_HIDDEN] errors
        cdef float feature
        cdef size_t i, j
        for j in range(N_HIDDEN):
            errors[j] = error * self.parameters.output[j] * (hidden[j] > 0)
            self.gradient.output[j] += error * hidden[j]
        for i in range(N_FEATURES):
            feature = features[i]
            if feature != 0:
                self.gradient.direct[i] += error * feature
                for j in range(N_HIDDEN):
                    self.gradient.hidden[i][j] += errors[j] * feature

    cdef void learn(self) noexcept nogil:
        cdef float* parameters = <float*>&self.parameters
        cdef float* gradient = <float*>&self.gradient
        cdef float* squares = <float*>&self.squares
        cdef size_t i
        self.n_steps += 1
        cdef float share = <float>1 / min(self.n_steps, <size_t>2000), rate = self.rate
        cdef float least = <float>1e-5 + share  # the first steps know little of the scale
        for i in range(N_PARAMETERS):
            squares[i] += share * (gradient[i] * gradient[i] + least - squares[i])
            parameters[i] -= rate * gradient[i] / sqrtf(squares[i])
            gradient[i] = 0
