/* Shortens a long message to 64 bytes that have the same CRC-32, by carry-less multiplication. */
#ifndef LSAZIP_CHECKSUM_H
#define LSAZIP_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

#include "runtime/simd.h"

#if defined(HAS_AVX2) && defined(__GNUC__)
static inline int can_fold(InstructionSet set) {
    return set >= SET_AVX2 && __builtin_cpu_supports("pclmul");
}

/* `size` is a multiple of 64, and `start` is the state of the CRC's register before the message. */
__attribute__((target("pclmul"))) static inline void fold(
    const uint8_t *data, size_t size, uint32_t start, uint8_t *out
) {
    /* x^(512 + 32) and x^(512 - 32) modulo the polynomial, with their bits reversed */
    const __m128i powers = _mm_set_epi64x(0x1C6E41596, 0x154442BD4);
    __m128i lanes[4];
    for (int j = 0; j < 4; j++) lanes[j] = _mm_loadu_si128((const __m128i *)data + j);
    lanes[0] = _mm_xor_si128(lanes[0], _mm_cvtsi32_si128((int)start));
    for (size_t at = 64; at < size; at += 64)
        for (int j = 0; j < 4; j++) {
            __m128i low = _mm_clmulepi64_si128(lanes[j], powers, 0x00);
            __m128i high = _mm_clmulepi64_si128(lanes[j], powers, 0x11);
            __m128i next = _mm_loadu_si128((const __m128i *)(data + at) + j);
            lanes[j] = _mm_xor_si128(_mm_xor_si128(low, next), high);
        }
    for (int j = 0; j < 4; j++) _mm_storeu_si128((__m128i *)out + j, lanes[j]);
}
#else
#define can_fold(set) 0
#define fold(data, size, start, out) ((void)0)
#endif

#endif
