/* Weighted sums of floats, and the first layer of a panel: several such sums of the same inputs.
 *
 * Lanes meet only in a fixed order, so every kernel gives the same bits. The number of inputs is a
 * multiple of 8. */
#ifndef LSAZIP_JUDGES_H
#define LSAZIP_JUDGES_H

#include "../runtime/vectors.h"
#include "layer.h"

enum { N_JUDGES = 6 };

static inline float dot(const float *a, const float *b, size_t n) {
    const Quad *x = (const Quad *)a, *y = (const Quad *)b;
    Quad even = quad(0, 0, 0, 0), odd = even;
    for (size_t i = 0; i < n / 4; i += 2) {
        even = quad_add(even, quad_multiply(x[i], y[i]));
        odd = quad_add(odd, quad_multiply(x[i + 1], y[i + 1]));
    }
    return quad_sum(quad_add(even, odd));
}

static inline void add_times(float *sums, const float *terms, float by, size_t n) {
    Quad *x = (Quad *)sums, factor = quad(by, by, by, by);
    const Quad *y = (const Quad *)terms;
    for (size_t i = 0; i < n / 4; i += 2)
        for (size_t j = i; j < i + 2; j++) x[j] = quad_add(x[j], quad_multiply(y[j], factor));
}

static inline void weigh_narrow(float **sets, const float *inputs, size_t n, float *verdicts) {
    for (int j = 0; j < N_JUDGES; j++) verdicts[j] = dot(sets[j], inputs, n);
}

static inline void reweigh_narrow(float **sets, const float *inputs, size_t n, const float *steps) {
    for (int j = 0; j < N_JUDGES; j++) add_times(sets[j], inputs, steps[j], n);
}

#ifdef FOR_AVX2
FOR_AVX2
static inline void weigh_wide(float **sets, const float *inputs, size_t n, float *verdicts) {
    __m256 sums[N_JUDGES] = {0};
    for (size_t i = 0; i < n; i += 8)
        for (int j = 0; j < N_JUDGES; j++)
            sums[j] += _mm256_loadu_ps(sets[j] + i) * _mm256_loadu_ps(inputs + i);
    for (int j = 0; j < N_JUDGES; j++)
        verdicts[j] = quad_sum(_mm256_castps256_ps128(sums[j]) + _mm256_extractf128_ps(sums[j], 1));
}

FOR_AVX2
static inline void reweigh_wide(float **sets, const float *inputs, size_t n, const float *steps) {
    float *rows[N_JUDGES]; /* copies, which the compiler knows that no store can reach */
    __m256 factors[N_JUDGES];
    for (int j = 0; j < N_JUDGES; j++) rows[j] = sets[j], factors[j] = _mm256_set1_ps(steps[j]);
    for (size_t i = 0; i < n; i += 8) {
        __m256 some = _mm256_loadu_ps(inputs + i);
        for (int j = 0; j < N_JUDGES; j++)
            _mm256_storeu_ps(rows[j] + i, _mm256_loadu_ps(rows[j] + i) + some * factors[j]);
    }
}
#endif

#endif
