# What the transformer expects after one token.

from libc.stdint cimport int8_t, uint32_t

cdef enum:
    N_LIKELIEST = 32


cdef struct TokenForecast:
    float* weights  # of every token, in proportion to its probability
    float total
    size_t n_likeliest
    uint32_t[N_LIKELIEST] likeliest  # in falling order
    const int8_t* state  # the transformer's last hidden state
    float state_scale


cdef inline void find_likeliest(TokenForecast* forecast, size_t n_tokens) noexcept nogil:
    cdef const float* weights = forecast.weights
    cdef float least = forecast.total * <float>1e-4
    cdef size_t n = 0, first, token, place
    cdef int n_above
    for first in range(0, n_tokens, 32):
        n_above = 0
        for token in range(32):
            n_above += weights[first + token] > least
        if n_above == 0:
            continue
        for token in range(first, first + 32):
            if weights[token] > least:
                n += n < N_LIKELIEST
                place = n - 1
                while place and weights[forecast.likeliest[place - 1]] < weights[token]:
                    forecast.likeliest[place] = forecast.likeliest[place - 1]
                    place -= 1
                forecast.likeliest[place] = token
                if n == N_LIKELIEST:
                    least = weights[forecast.likeliest[n - 1]]
    forecast.n_likeliest = n
