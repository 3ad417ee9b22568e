"""The tokens that have occurred in the text: how often, and in which of the transformer's states.

Each has a vector that sums the states in which it was underrated, less those in which it was
overrated. That is gradient descent on the transformer's last matrix, for these tokens alone.
"""

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport uint32_t

from ...runtime.buffer cimport Buffer
from .forecast cimport TokenForecast
from .weighted_choice cimport sum_of

cdef size_t STATES_IN_MEAN = 1000


@cython.final
cdef class SeenTokens:
    def __cinit__(self, size_t n_tokens, size_t width):
        self.width, self.vectors, self.memory = width, Buffer(), Buffer()
        self.numbers = <uint32_t*>self.memory.reset(7 * n_tokens + 2 * width, sizeof(float))
        self.tokens, self.places = self.numbers + n_tokens, self.numbers + 2 * n_tokens
        self.counts = <float*>(self.places + n_tokens)
        self.expected, self.squares = self.counts + n_tokens, self.counts + 2 * n_tokens
        self.weights, self.state = self.counts + 3 * n_tokens, self.counts + 4 * n_tokens
        self.mean_state = self.state + width

    cdef void weigh(self, const TokenForecast* forecast) noexcept nogil:
        cdef float scale = 1 / forecast.total, one = 1, p
        cdef size_t i
        for i in range(self.size):
            self.weights[i] = forecast.weights[self.tokens[i]]
        self.mass = sum_of(self.weights, self.size) * scale
        for i in range(self.size):
            p = self.weights[i] * scale
            self.weights[i] = p * (self.counts[i] + one) / (self.expected[i] + one)
            self.expected[i] += p
        cdef float share = one / min(self.n_coded + 1, STATES_IN_MEAN)
        scale = forecast.state_scale
        for i in range(self.width):
            self.state[i] = forecast.state[i] * scale - self.mean_state[i]
        for i in range(self.width):
            self.mean_state[i] += share * self.state[i]
        scale = one / sqrtf(dot(self.state, self.state, self.width) + <float>1e-12)
        for i in range(self.width):
            self.state[i] *= scale

    cdef float affinity(self, uint32_t token) noexcept nogil:
        return dot(vector_of(self, token), self.state, self.width)

    cdef int count(self, uint32_t token) except -1 nogil:
        if self.numbers[token] == 0:
            self.vectors.extend(self.width, sizeof(float))
            self.tokens[self.size] = token
            self.size += 1
            self.numbers[token] = self.size
        self.counts[self.numbers[token] - 1] += 1
        self.places[self.numbers[token] - 1] = self.n_coded
        self.n_coded += 1
        return 0

    cdef void update_vector(self, uint32_t token, float error) noexcept nogil:
        cdef float* vector = vector_of(self, token)
        cdef size_t index = self.numbers[token] - 1, i
        self.squares[index] += error * error
        error /= sqrtf(<float>(1 + 0.3 * self.squares[index]))
        for i in range(self.width):
            vector[i] -= error * self.state[i]


cdef inline float* vector_of(SeenTokens self, uint32_t token) noexcept nogil:
    return <float*>self.vectors.data + (self.numbers[token] - 1) * self.width


cdef float dot(const float* first, const float* second, size_t n) noexcept nogil:
    cdef float[16] lanes
    cdef size_t i, j
    for j in range(16):
        lanes[j] = 0
    for i in range(n // 16):
        for j in range(16):
            lanes[j] += first[16 * i + j] * second[16 * i + j]
    return <float>sum_of(lanes, 16)
