cimport cython

from ...runtime.buffer cimport Buffer

cdef enum:
    N_FEATURES = 48
    N_HIDDEN = 32
    N_PARAMETERS = (N_FEATURES + 1) * N_HIDDEN + N_FEATURES


cdef struct ScorerParameters:
    float[N_FEATURES][N_HIDDEN] hidden
    float[N_HIDDEN] output
    float[N_FEATURES] direct


@cython.final
cdef class CandidateScorer:
    cdef ScorerParameters parameters
    cdef ScorerParameters gradient
    cdef ScorerParameters squares  # the gradient's running mean square
    cdef float rate
    cdef Buffer examples  # None unless it records
    cdef size_t n_steps

    # In nats. `hidden` is filled for `backward`.
    cdef float score(self, const float* features, float* hidden) noexcept nogil
    # `error` is the candidate's probability, less 1 if it was the token.
    cdef void backward(
        self, const float* features, const float* hidden, float error
    ) noexcept nogil
    cdef void learn(self) noexcept nogil
