/* The transformer's work on rows of floats, whose lengths are multiples of 64.
 *
 * These are plain loops, which the compiler turns into vectors once for each instruction set. The
 * width cannot change a bit: items never meet, except in a maximum, a sum of integers,
 * or a sum of floats that is spelled out in 64 lanes. */
#ifndef LSAZIP_ROWS_H
#define LSAZIP_ROWS_H

#include <math.h>

#include "products.h"
#include "runtime/vectors.h"

#define TINY 1e-18f /* keeps divisors above zero, and products clear of subnormal numbers */
#define LOG2_E 1.442695f

ALWAYS_INLINE int32_t float_bits(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ALWAYS_INLINE float bits_float(int32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* 2^x for x <= 0, to one part in 10,000, and exactly 0 from -40 down. */
ALWAYS_INLINE float power_of_two(float x) {
    int32_t is_near = -((float_bits(x) & INT32_MAX) < float_bits(40.0f));
    float shifted = x + 12582912.0f, rest = x - (shifted - 12582912.0f); /* as in `rounded` */
    float power = 1.0f + rest * (0.69328293f + rest * (0.24221097f + rest * 0.05500893f));
    return bits_float((int32_t)((uint32_t)float_bits(power) + ((uint32_t)float_bits(shifted) << 23)) & is_near);
}

ALWAYS_INLINE float sum_of_lanes(float *lanes) {
    for (size_t j = 0; j < 16; j++) lanes[j] = (lanes[j] + lanes[j + 16]) + (lanes[j + 32] + lanes[j + 48]);
    for (size_t j = 0; j < 4; j++) lanes[j] = (lanes[j] + lanes[j + 4]) + (lanes[j + 8] + lanes[j + 12]);
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

ALWAYS_INLINE float larger(float a, float b) { return a > b ? a : b; }

ALWAYS_INLINE float largest(const float *x, size_t n) {
    float lanes[PANEL];
    memcpy(lanes, x, sizeof lanes);
    for (size_t i = PANEL; i < n; i += PANEL)
        for (size_t j = 0; j < PANEL; j++) lanes[j] = larger(x[i + j], lanes[j]);
    for (size_t j = 0; j < 16; j++) lanes[j] = larger(larger(lanes[j], lanes[j + 16]), larger(lanes[j + 32], lanes[j + 48]));
    for (size_t j = 0; j < 4; j++) lanes[j] = larger(larger(lanes[j], lanes[j + 4]), larger(lanes[j + 8], lanes[j + 12]));
    return larger(larger(lanes[0], lanes[1]), larger(lanes[2], lanes[3]));
}

ALWAYS_INLINE float largest_size(const float *x, size_t n) {
    int32_t most = float_bits(TINY);
    for (size_t i = 0; i < n; i++) {
        int32_t size = float_bits(x[i]) & INT32_MAX;
        most = size > most ? size : most;
    }
    return bits_float(most);
}

/* Adds x to the residual stream, and replaces it by the stream under an RMS norm. */
ALWAYS_INLINE void add_and_norm(float *__restrict x, float *__restrict stream, const float *__restrict gains,
                                       size_t n, float epsilon) {
    float squares[PANEL] = {0};
    for (size_t i = 0; i < n; i += PANEL)
        for (size_t j = 0; j < PANEL; j++) {
            stream[i + j] += x[i + j];
            squares[j] += stream[i + j] * stream[i + j];
        }
    float scale = 1.0f / sqrtf(sum_of_lanes(squares) + epsilon);
    for (size_t i = 0; i < n; i++) x[i] = stream[i] * scale * gains[i];
}

ALWAYS_INLINE void butterflies(const float *__restrict from, float *__restrict to) {
    for (size_t j = 0; j < PANEL / 2; j++) {
        to[j] = from[2 * j] + from[2 * j + 1];
        to[j + PANEL / 2] = from[2 * j] - from[2 * j + 1];
    }
}

/* The Hadamard transform of each 64 items. It spreads the few huge ones over the rest, and makes
 * the product of two rows 64 times as large. */
ALWAYS_INLINE void hadamard(float *x, size_t n) {
    float other[PANEL];
    for (size_t i = 0; i < n; i += PANEL)
        for (int round = 0; round < 3; round++) butterflies(x + i, other), butterflies(other, x + i);
}

/* Beyond finite input, the integers are wrong but harmless. */
ALWAYS_INLINE RowScale quantise(const float *__restrict x, size_t n, int8_t *__restrict integers) {
    float step = largest_size(x, n) / 127.0f, inverse = 1.0f / step;
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t integer = rounded(x[i] * inverse);
        integers[i] = (int8_t)integer, sum += integer;
    }
    RowScale row = {step, (int32_t)sum};
    return row;
}

/* x = silu(x) * factors */
ALWAYS_INLINE void gate(float *__restrict x, const float *__restrict factors, size_t n) {
    for (size_t i = 0; i < n; i++) {
        float small = power_of_two(fabsf(x[i]) * -LOG2_E);
        int32_t negative = float_bits(x[i]) >> 31;
        float top = bits_float((float_bits(small) & negative) | (float_bits(1.0f) & ~negative));
        x[i] = x[i] * top / (1.0f + small) * factors[i];
    }
}

/* Replaces x by 2^x over the largest of them, and returns the sum. */
ALWAYS_INLINE float softmax(float *x, size_t n) {
    float top = largest(x, n), sums[PANEL] = {0};
    for (size_t i = 0; i < n; i += PANEL)
        for (size_t j = 0; j < PANEL; j++) sums[j] += x[i + j] = power_of_two(x[i + j] - top);
    return sum_of_lanes(sums);
}

/* Attention's weights, times the values' scales, as two rows of integers: a coarse one, and what
 * that leaves over. One row would round the many small weights to nothing. */
ALWAYS_INLINE void attention_weights(float *__restrict scores, const float *__restrict scales, size_t n,
                                            int8_t *__restrict coarse, int8_t *__restrict fine, RowScale *rows) {
    float total = softmax(scores, n);
    int32_t most = float_bits(TINY), coarse_sum = 0, sum = 0;
    for (size_t i = 0; i < n; i++) {
        int32_t bits = float_bits(scores[i] *= scales[i]);
        most = bits > most ? bits : most;
    }
    float step = bits_float(most) / 16383.0f, inverse = 1.0f / step;
    for (size_t i = 0; i < n; i++) {
        int32_t weight = rounded(scores[i] * inverse) & 16383;
        coarse[i] = (int8_t)(weight >> 7), fine[i] = (int8_t)(weight & 127);
        coarse_sum += weight >> 7, sum += weight;
    }
    rows[0].scale = step / total * 128.0f, rows[0].sum = coarse_sum;
    rows[1].scale = step / total, rows[1].sum = sum - 128 * coarse_sum;
}

#endif
