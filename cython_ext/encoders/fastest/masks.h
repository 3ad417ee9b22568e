/* Bitmaps of the bytes that lie in a range, with a word for each 64 bytes. */
#ifndef LSAZIP_FASTEST_MASKS_H
#define LSAZIP_FASTEST_MASKS_H

#include "codecs/fastest/bits.h"
#include "runtime/simd.h"

/* Each kernel sets the bits of the bytes from `low` to `low + span`, and clears none. */
static inline void mark_plain(const uint8_t *text, size_t n, uint8_t low, uint8_t span, uint64_t *out) {
    for (size_t i = 0; i < n; i++, text += 64) {
        uint8_t hits[64];
        for (int j = 0; j < 64; j++) hits[j] = (uint8_t)(text[j] - low) <= span;
        for (int j = 0; j < 64; j += 8) out[i] |= load64(hits + j) * 0x0102040810204080ULL >> 56 << j;
    }
}

#ifdef HAS_SSE2
static inline void mark_sse2(const uint8_t *text, size_t n, uint8_t low, uint8_t span, uint64_t *out) {
    __m128i lows = _mm_set1_epi8((char)low), spans = _mm_set1_epi8((char)span);
    for (size_t i = 0; i < n; i++, text += 64) {
        uint64_t word = 0;
        for (int j = 0; j < 64; j += 16) {
            __m128i bytes = _mm_sub_epi8(_mm_loadu_si128((const __m128i *)(text + j)), lows);
            word |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(bytes, spans), bytes)) << j;
        }
        out[i] |= word;
    }
}
#endif

#ifdef HAS_AVX2
FOR_AVX2 static inline void mark_avx2(const uint8_t *text, size_t n, uint8_t low, uint8_t span, uint64_t *out) {
    __m256i lows = _mm256_set1_epi8((char)low), spans = _mm256_set1_epi8((char)span);
    for (size_t i = 0; i < n; i++, text += 64) {
        uint64_t word = 0;
        for (int j = 0; j < 64; j += 32) {
            __m256i bytes = _mm256_sub_epi8(_mm256_loadu_si256((const __m256i *)(text + j)), lows);
            __m256i hits = _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, spans), bytes);
            word |= (uint64_t)(uint32_t)_mm256_movemask_epi8(hits) << j;
        }
        out[i] |= word;
    }
    LEAVE_AVX();
}
#endif

#ifdef HAS_NEON
static inline void mark_neon(const uint8_t *text, size_t n, uint8_t low, uint8_t span, uint64_t *out) {
    uint8x16_t lows = vdupq_n_u8(low), spans = vdupq_n_u8(span), hits[4];
    uint8x16_t places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201ULL));
    for (size_t i = 0; i < n; i++, text += 64) {
        for (int j = 0; j < 4; j++)
            hits[j] = vandq_u8(vcleq_u8(vsubq_u8(vld1q_u8(text + 16 * j), lows), spans), places);
        uint8x16_t sums = vpaddq_u8(vpaddq_u8(hits[0], hits[1]), vpaddq_u8(hits[2], hits[3]));
        out[i] |= vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
    }
}
#endif

static inline void mark_range(
    InstructionSet set, const uint8_t *text, size_t n, uint8_t low, uint8_t span, uint64_t *out
) {
    switch (set) {
#ifdef HAS_AVX2
    case SET_VNNI:
    case SET_AVX2: mark_avx2(text, n, low, span, out); break;
#endif
#ifdef HAS_SSE2
    case SET_SSE2: mark_sse2(text, n, low, span, out); break;
#endif
#ifdef HAS_NEON
    case SET_NEON: mark_neon(text, n, low, span, out); break;
#endif
    default: mark_plain(text, n, low, span, out);
    }
}

#endif
