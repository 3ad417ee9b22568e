/* What an LSTM does to each output of a layer: it rescales the sum, and takes tanh.
 *
 * gcc and clang vectorise the plain loops well. Microsoft's compiler cannot build a loop for AVX2
 * in a program for SSE2, so the same steps are also written with intrinsics. `n` is a multiple
 * of 16. */
#ifndef LSAZIP_ACTIVATIONS_H
#define LSAZIP_ACTIVATIONS_H

#include "layer.h"

enum { SCALE_BITS = 10, GATE_ONE = 1 << 13 };

typedef struct {
    const int8_t *weights;
    const int32_t *biases, *scales; /* an output is (sum + bias) * scale >> SCALE_BITS */
} Layer;

typedef void (*Rescale)(const Layer *layer, const int32_t *sums, int16_t *outputs, size_t n);
typedef void (*Activate)(int16_t *values, size_t n);

ALWAYS_INLINE int32_t clamp(int32_t value, int32_t most) {
    value = value < most ? value : most;
    return value > -most ? value : -most;
}

ALWAYS_INLINE int16_t high_half(int16_t a, int16_t b) { return (int16_t)(a * b >> 16); }

static const int16_t QUARTIC[5] = {-17238, -10055, 4736, -784, 293};

/* Q13 to Q13, within 0.004. 1 - tanh |x| is taken as (1 - |x| / 4)^2 times a quartic. */
ALWAYS_INLINE int16_t tanh_of(int16_t x) {
    int16_t size = x < 0 ? -x : x, centred = (int16_t)(2 * size - 32768), left = 32767 - size;
    int16_t quartic = QUARTIC[0];
    for (int i = 1; i < 5; i++) quartic = high_half(quartic, centred) + QUARTIC[i];
    int16_t rest = high_half(2 * high_half(left, left), 8 * quartic);
    int16_t result = GATE_ONE - (rest > 0 ? rest : 0);
    return x < 0 ? -result : result;
}

static inline void rescale_plain(const Layer *layer, const int32_t *sums, int16_t *outputs, size_t n) {
    for (size_t j = 0; j < n; j++) {
        uint32_t scaled = ((uint32_t)sums[j] + layer->biases[j]) * layer->scales[j];
        outputs[j] = (int16_t)clamp((int32_t)scaled >> SCALE_BITS, 32767);
    }
}

static inline void activate_plain(int16_t *values, size_t n) {
    for (size_t i = 0; i < n; i++) values[i] = tanh_of(values[i]);
}

#ifdef HAS_AVX2
#define LOAD_256(address) _mm256_loadu_si256((const __m256i *)(address))

FOR_AVX2
static inline void rescale_avx2(const Layer *layer, const int32_t *sums, int16_t *outputs, size_t n) {
    for (size_t j = 0; j < n; j += 16) {
        __m256i halves[2];
        for (size_t k = 0, at = j; k < 2; k++, at += 8) {
            __m256i sum = _mm256_add_epi32(LOAD_256(sums + at), LOAD_256(layer->biases + at));
            __m256i scaled = _mm256_mullo_epi32(sum, LOAD_256(layer->scales + at));
            halves[k] = _mm256_srai_epi32(scaled, SCALE_BITS);
        }
        __m256i both = _mm256_permute4x64_epi64(_mm256_packs_epi32(halves[0], halves[1]), 0xD8);
        _mm256_storeu_si256((__m256i *)(outputs + j), _mm256_max_epi16(both, _mm256_set1_epi16(-32767)));
    }
    LEAVE_AVX();
}

FOR_AVX2
static inline void activate_avx2(int16_t *values, size_t n) {
    for (size_t j = 0; j < n; j += 16) {
        __m256i x = LOAD_256(values + j), size = _mm256_abs_epi16(x), sign = _mm256_srai_epi16(x, 15);
        __m256i centred = _mm256_add_epi16(_mm256_slli_epi16(size, 1), _mm256_set1_epi16(-32768));
        __m256i left = _mm256_sub_epi16(_mm256_set1_epi16(32767), size);
        __m256i quartic = _mm256_set1_epi16(QUARTIC[0]);
        for (int i = 1; i < 5; i++)
            quartic = _mm256_add_epi16(_mm256_mulhi_epi16(quartic, centred), _mm256_set1_epi16(QUARTIC[i]));
        __m256i square = _mm256_slli_epi16(_mm256_mulhi_epi16(left, left), 1);
        __m256i rest = _mm256_mulhi_epi16(square, _mm256_slli_epi16(quartic, 3));
        rest = _mm256_max_epi16(rest, _mm256_setzero_si256());
        __m256i result = _mm256_xor_si256(_mm256_sub_epi16(_mm256_set1_epi16(GATE_ONE), rest), sign);
        _mm256_storeu_si256((__m256i *)(values + j), _mm256_sub_epi16(result, sign));
    }
    LEAVE_AVX();
}
#endif

#ifdef HAS_NEON
ALWAYS_INLINE int16x8_t high_halves(int16x8_t a, int16x8_t b) {
    int32x4_t low = vmull_s16(vget_low_s16(a), vget_low_s16(b)), high = vmull_high_s16(a, b);
    return vuzp2q_s16(vreinterpretq_s16_s32(low), vreinterpretq_s16_s32(high));
}

static inline void rescale_neon(const Layer *layer, const int32_t *sums, int16_t *outputs, size_t n) {
    for (size_t j = 0; j < n; j += 4) {
        int32x4_t sum = vaddq_s32(vld1q_s32(sums + j), vld1q_s32(layer->biases + j));
        int16x4_t narrow = vqshrn_n_s32(vmulq_s32(sum, vld1q_s32(layer->scales + j)), SCALE_BITS);
        vst1_s16(outputs + j, vmax_s16(narrow, vdup_n_s16(-32767)));
    }
}

static inline void activate_neon(int16_t *values, size_t n) {
    for (size_t j = 0; j < n; j += 8) {
        int16x8_t x = vld1q_s16(values + j), size = vabsq_s16(x), sign = vshrq_n_s16(x, 15);
        int16x8_t centred = vaddq_s16(vshlq_n_s16(size, 1), vdupq_n_s16(-32768));
        int16x8_t left = vsubq_s16(vdupq_n_s16(32767), size), quartic = vdupq_n_s16(QUARTIC[0]);
        for (int i = 1; i < 5; i++)
            quartic = vaddq_s16(high_halves(quartic, centred), vdupq_n_s16(QUARTIC[i]));
        int16x8_t rest = high_halves(vshlq_n_s16(high_halves(left, left), 1), vshlq_n_s16(quartic, 3));
        int16x8_t result = vsubq_s16(vdupq_n_s16(GATE_ONE), vmaxq_s16(rest, vdupq_n_s16(0)));
        vst1q_s16(values + j, vsubq_s16(veorq_s16(result, sign), sign));
    }
}
#endif

#endif
