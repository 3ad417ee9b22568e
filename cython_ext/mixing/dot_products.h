/* Weighted sums of floats, and the first layer of a two-layer mixer: one sum for each mixer.
 *
 * Lanes meet only in a fixed order, so every kernel gives the same bits. The number of inputs is a
 * multiple of 8. */
#ifndef LSAZIP_DOT_PRODUCTS_H
#define LSAZIP_DOT_PRODUCTS_H

#include "../runtime/vectors.h"

enum { N_MIXERS = 6 };

static inline float dot(const float *a, const float *b, size_t n) {
    const Quad *x = (const Quad *)a, *y = (const Quad *)b;
    Quad even = quad(0, 0, 0, 0), odd = even;
    for (size_t i = 0; i < n / 4; i += 2) {
        even = quad_add(even, quad_multiply(x[i], y[i]));
        odd = quad_add(odd, quad_multiply(x[i + 1], y[i + 1]));
    }
    return quad_sum(quad_add(even, odd));
}

static inline void add_scaled_floats(float *sums, const float *terms, float by, size_t n) {
    Quad *x = (Quad *)sums, factor = quad(by, by, by, by);
    const Quad *y = (const Quad *)terms;
    for (size_t i = 0; i < n / 4; i += 2)
        for (size_t j = i; j < i + 2; j++) x[j] = quad_add(x[j], quad_multiply(y[j], factor));
}

static inline void dot_rows_narrow(float **sets, const float *inputs, size_t n, float *logits) {
    for (int j = 0; j < N_MIXERS; j++) logits[j] = dot(sets[j], inputs, n);
}

static inline void update_rows_narrow(float **sets, const float *inputs, size_t n, const float *steps) {
    for (int j = 0; j < N_MIXERS; j++) add_scaled_floats(sets[j], inputs, steps[j], n);
}

#ifdef HAS_AVX2
FOR_AVX2
static inline __m256 add_product(__m256 sum, __m256 a, __m256 b) {
    return _mm256_add_ps(sum, _mm256_mul_ps(a, b));
}

FOR_AVX2
static inline void dot_rows_wide(float **sets, const float *inputs, size_t n, float *logits) {
    __m256 sums[N_MIXERS] = {0};
    for (size_t i = 0; i < n; i += 8)
        for (int j = 0; j < N_MIXERS; j++)
            sums[j] = add_product(sums[j], _mm256_loadu_ps(sets[j] + i), _mm256_loadu_ps(inputs + i));
    for (int j = 0; j < N_MIXERS; j++) {
        __m128 four = _mm_add_ps(_mm256_castps256_ps128(sums[j]), _mm256_extractf128_ps(sums[j], 1));
        __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four)); /* in the order of quad_sum */
        logits[j] = _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
    }
    LEAVE_AVX();
}

FOR_AVX2
static inline void update_rows_wide(float **sets, const float *inputs, size_t n, const float *steps) {
    float *rows[N_MIXERS]; /* copies, which the compiler knows that no store can reach */
    __m256 factors[N_MIXERS];
    for (int j = 0; j < N_MIXERS; j++) rows[j] = sets[j], factors[j] = _mm256_set1_ps(steps[j]);
    for (size_t i = 0; i < n; i += 8) {
        __m256 some = _mm256_loadu_ps(inputs + i);
        for (int j = 0; j < N_MIXERS; j++)
            _mm256_storeu_ps(rows[j] + i, add_product(_mm256_loadu_ps(rows[j] + i), some, factors[j]));
    }
    LEAVE_AVX();
}
#endif

#endif
