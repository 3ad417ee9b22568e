/* A matrix of 8-bit weights times a vector of 7-bit inputs, for each instruction set.
 *
 * The sums are exact, so every kernel gives the same bits. An input is 0 to 127: it reads the same
 * signed or unsigned, and two products cannot saturate 16 bits.
 *
 * The weights are stored by block of 32 outputs, then by group of 4 inputs, output and input.
 * The number of inputs is a multiple of 8. */
#ifndef LSAZIP_LAYER_H
#define LSAZIP_LAYER_H

#include <stdint.h>
#include <string.h>

#include "../runtime/simd.h"

enum { BLOCK_OUTPUTS = 32, GROUP_INPUTS = 4, GROUP_WEIGHTS = BLOCK_OUTPUTS * GROUP_INPUTS };

/* Writes the sums of one block, over n inputs. */
typedef void (*Multiply)(const int8_t *weights, const uint8_t *inputs, size_t n, int32_t *sums);

static inline int32_t group_at(const uint8_t *inputs) {
    int32_t group;
    memcpy(&group, inputs, sizeof group);
    return group;
}

static inline void multiply_plain(const int8_t *weights, const uint8_t *inputs, size_t n, int32_t *sums) {
    memset(sums, 0, BLOCK_OUTPUTS * sizeof *sums);
    for (size_t i = 0; i < n; i += GROUP_INPUTS)
        for (size_t j = 0; j < BLOCK_OUTPUTS; j++)
            for (size_t k = 0; k < GROUP_INPUTS; k++) sums[j] += *weights++ * inputs[i + k];
}

#ifdef HAS_SSE2
static inline void multiply_sse2(const int8_t *weights, const uint8_t *inputs, size_t n, int32_t *sums) {
    __m128i totals[8] = {0};
    for (size_t i = 0; i < n; i += GROUP_INPUTS, weights += GROUP_WEIGHTS) {
        __m128i group = _mm_set1_epi32(group_at(inputs + i));
        __m128i evens = _mm_and_si128(group, _mm_set1_epi16(0xFF)), odds = _mm_srli_epi16(group, 8);
        for (size_t j = 0; j < 8; j++) {
            __m128i w = _mm_loadu_si128((const __m128i *)weights + j);
            __m128i even = _mm_madd_epi16(_mm_srai_epi16(_mm_slli_epi16(w, 8), 8), evens);
            __m128i odd = _mm_madd_epi16(_mm_srai_epi16(w, 8), odds);
            totals[j] = _mm_add_epi32(totals[j], _mm_add_epi32(even, odd));
        }
    }
    for (size_t j = 0; j < 8; j++) _mm_storeu_si128((__m128i *)sums + j, totals[j]);
}
#endif

#ifdef HAS_AVX2
FOR_AVX2
static inline void multiply_avx2(const int8_t *weights, const uint8_t *inputs, size_t n, int32_t *sums) {
    __m256i totals[4] = {0};
    for (size_t i = 0; i < n; i += GROUP_INPUTS, weights += GROUP_WEIGHTS) {
        __m256i group = _mm256_set1_epi32(group_at(inputs + i));
        for (size_t j = 0; j < 4; j++) {
            __m256i w = _mm256_loadu_si256((const __m256i *)weights + j);
            __m256i four = _mm256_madd_epi16(_mm256_maddubs_epi16(group, w), _mm256_set1_epi16(1));
            totals[j] = _mm256_add_epi32(totals[j], four);
        }
    }
    for (size_t j = 0; j < 4; j++) _mm256_storeu_si256((__m256i *)sums + j, totals[j]);
    LEAVE_AVX();
}
#endif

#ifdef HAS_VNNI
FOR_VNNI
static inline void multiply_vnni(const int8_t *weights, const uint8_t *inputs, size_t n, int32_t *sums) {
    __m512i totals[4] = {0}; /* two groups at a time, so that fewer sums wait for each other */
    for (size_t i = 0; i < n; i += 2 * GROUP_INPUTS, weights += 2 * GROUP_WEIGHTS)
        for (size_t j = 0; j < 4; j++) {
            __m512i group = _mm512_set1_epi32(group_at(inputs + i + j / 2 * GROUP_INPUTS));
            totals[j] = _mm512_dpbusd_epi32(totals[j], group, _mm512_loadu_si512(weights + 64 * j));
        }
    for (size_t j = 0; j < 2; j++)
        _mm512_storeu_si512(sums + 16 * j, _mm512_add_epi32(totals[j], totals[j + 2]));
    LEAVE_AVX();
}
#endif

#ifdef HAS_NEON
static inline void multiply_neon(const int8_t *weights, const uint8_t *inputs, size_t n, int32_t *sums) {
    int32x4_t totals[16] = {0}; /* each holds two halves of two sums */
    for (size_t i = 0; i < n; i += 2 * GROUP_INPUTS, weights += 2 * GROUP_WEIGHTS) {
        int8x8_t first = vreinterpret_s8_s32(vdup_n_s32(group_at(inputs + i)));
        int8x8_t second = vreinterpret_s8_s32(vdup_n_s32(group_at(inputs + i + GROUP_INPUTS)));
        for (size_t j = 0; j < 16; j++) {
            int16x8_t pairs = vmull_s8(vld1_s8(weights + 8 * j), first);
            pairs = vmlal_s8(pairs, vld1_s8(weights + GROUP_WEIGHTS + 8 * j), second);
            totals[j] = vpadalq_s16(totals[j], pairs);
        }
    }
    for (size_t j = 0; j < 8; j++) vst1q_s32(sums + 4 * j, vpaddq_s32(totals[2 * j], totals[2 * j + 1]));
}
#endif

#endif
