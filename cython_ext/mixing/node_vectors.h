/* The vector of a node of the code tree, against the features of a network.
 *
 * These run at every decision, where a call would cost more than wider registers save. So they
 * use only SSE2 or NEON, which every processor of its kind has. */
#ifndef LSAZIP_NODE_VECTORS_H
#define LSAZIP_NODE_VECTORS_H

#include "lstm.h"

enum { LANES = 32 }; /* a wider network gives a node several vectors in a row */

typedef struct { int16_t lanes[LANES]; } NodeVector; /* Q13 */

#ifdef HAS_SSE2

#define EIGHT_LANES(values, j) _mm_loadu_si128((const __m128i *)(values) + (j))

static inline int32_t product(const NodeVector *vector, const int16_t *features) {
    __m128i parts[4];
    for (int j = 0; j < 4; j++)
        parts[j] = _mm_madd_epi16(EIGHT_LANES(vector, j), EIGHT_LANES(features, j));
    __m128i sum = _mm_add_epi32(_mm_add_epi32(parts[0], parts[1]), _mm_add_epi32(parts[2], parts[3]));
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xB1)));
}

static inline int32_t stored_product(const int8_t *vector, const int16_t *features) {
    __m128i sum = _mm_setzero_si128();
    for (int j = 0; j < 2; j++) {
        __m128i bytes = EIGHT_LANES(vector, j), signs = _mm_cmplt_epi8(bytes, _mm_setzero_si128());
        __m128i low = _mm_madd_epi16(_mm_unpacklo_epi8(bytes, signs), EIGHT_LANES(features, 2 * j));
        __m128i high = _mm_madd_epi16(_mm_unpackhi_epi8(bytes, signs), EIGHT_LANES(features, 2 * j + 1));
        sum = _mm_add_epi32(sum, _mm_add_epi32(low, high));
    }
    sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 0xB1)));
}

static inline void update_vector(NodeVector *vector, const int16_t *features, int16_t step) {
    for (int j = 0; j < 4; j++) {
        __m128i twice = _mm_mulhi_epi16(EIGHT_LANES(features, j), _mm_set1_epi16(step));
        __m128i change = _mm_srai_epi16(_mm_add_epi16(twice, _mm_set1_epi16(1)), 1);
        _mm_storeu_si128((__m128i *)vector + j, _mm_add_epi16(EIGHT_LANES(vector, j), change));
    }
}

#elif defined(HAS_NEON)

static inline int32_t product(const NodeVector *vector, const int16_t *features) {
    int32x4_t sums = vdupq_n_s32(0);
    for (int j = 0; j < LANES; j += 4)
        sums = vmlal_s16(sums, vld1_s16(vector->lanes + j), vld1_s16(features + j));
    return vaddvq_s32(sums);
}

static inline int32_t stored_product(const int8_t *vector, const int16_t *features) {
    int32x4_t sums = vdupq_n_s32(0);
    for (int j = 0; j < LANES; j += 8) {
        int16x8_t wide = vmovl_s8(vld1_s8(vector + j));
        sums = vmlal_s16(sums, vget_low_s16(wide), vld1_s16(features + j));
        sums = vmlal_s16(sums, vget_high_s16(wide), vld1_s16(features + j + 4));
    }
    return vaddvq_s32(sums);
}

static inline void update_vector(NodeVector *vector, const int16_t *features, int16_t step) {
    for (int j = 0; j < LANES; j += 8) {
        int16x8_t twice = high_halves(vld1q_s16(features + j), vdupq_n_s16(step));
        vst1q_s16(vector->lanes + j, vrsraq_n_s16(vld1q_s16(vector->lanes + j), twice, 1));
    }
}

#else

/* Q24, modulo 2^32. */
static inline int32_t product(const NodeVector *vector, const int16_t *features) {
    uint32_t sum = 0;
    for (int j = 0; j < LANES; j++) sum += (uint32_t)(vector->lanes[j] * features[j]);
    return (int32_t)sum;
}

/* For a vector as a prior stores it, in Q6. */
static inline int32_t stored_product(const int8_t *vector, const int16_t *features) {
    int32_t sum = 0;
    for (int j = 0; j < LANES; j++) sum += vector[j] * features[j];
    return sum;
}

/* Adds the features times step / 2^19, rounded. */
static inline void update_vector(NodeVector *vector, const int16_t *features, int16_t step) {
    for (int j = 0; j < LANES; j++)
        vector->lanes[j] = (int16_t)(vector->lanes[j] + ((high_half(features[j], step) + 1) >> 1));
}

#endif

#endif
