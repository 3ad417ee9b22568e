/* Compares two rows of numbers without a branch. SSE2 and NEON need no check at run time. */
#ifndef LSAZIP_FASTEST_COMPARE_H
#define LSAZIP_FASTEST_COMPARE_H

#include <stdint.h>

#include "runtime/simd.h"

/* A bit for each of 16 places, the first lowest, which is set where the rows differ. */
static inline uint32_t differences(const uint32_t *a, const uint32_t *b) {
#if defined(HAS_SSE2)
    __m128i same[4];
    for (int i = 0; i < 4; i++)
        same[i] = _mm_cmpeq_epi32(
            _mm_loadu_si128((const __m128i *)a + i), _mm_loadu_si128((const __m128i *)b + i));
    return 0xFFFF ^ _mm_movemask_epi8(
        _mm_packs_epi16(_mm_packs_epi32(same[0], same[1]), _mm_packs_epi32(same[2], same[3])));
#elif defined(HAS_NEON)
    static const uint32_t places[4] = {1, 2, 4, 8};
    uint32x4_t bits = vld1q_u32(places), found = vdupq_n_u32(0);
    for (int i = 0; i < 16; i += 4, bits = vshlq_n_u32(bits, 4))
        found = vorrq_u32(found, vbicq_u32(bits, vceqq_u32(vld1q_u32(a + i), vld1q_u32(b + i))));
    return vaddvq_u32(found);
#else
    uint32_t found = 0;
    for (int i = 0; i < 16; i++) found |= (uint32_t)(a[i] != b[i]) << i;
    return found;
#endif
}

#endif
