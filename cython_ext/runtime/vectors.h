/* Vector operations, which compilers do not find reliably by themselves.
 *
 * Define LSAZIP_NO_SIMD for the plain twin, which does the same IEEE operations in the same
 * order and so gives the same bits. */
#ifndef LSAZIP_VECTORS_H
#define LSAZIP_VECTORS_H

#include <float.h>
#include <stdint.h>
#include <string.h>

#include "simd.h"

#if FLT_EVAL_METHOD == 1 || FLT_EVAL_METHOD == 2
#error "floats have excess precision here, so archives would not be portable: try -mfpmath=sse"
#endif

#if defined(__GNUC__) && !defined(LSAZIP_NO_SIMD)

/* SSE2 on x86-64 and NEON on Arm, which every such processor has. */
typedef float Quad __attribute__((vector_size(16), aligned(4), may_alias));

static inline Quad quad(float a, float b, float c, float d) { return (Quad){a, b, c, d}; }
static inline Quad quad_add(Quad a, Quad b) { return a + b; }
static inline Quad quad_multiply(Quad a, Quad b) { return a * b; }
static inline float quad_lane(Quad a, int lane) { return a[lane]; }
static inline float quad_sum(Quad a) {
    a += (Quad){a[2], a[3], a[2], a[3]};
    return a[0] + a[1];
}

#else

typedef struct { float a, b, c, d; } Quad;

static inline Quad quad(float a, float b, float c, float d) {
    Quad result = {a, b, c, d};
    return result;
}

/* Microsoft's compiler has no vector type that may be unaligned, so its Quads load and store. */
#if defined(HAS_SSE2)
#define LANEWISE(x, op, y, sse, neon) _mm_storeu_ps(&x.a, sse(_mm_loadu_ps(&x.a), _mm_loadu_ps(&y.a)))
#elif defined(HAS_NEON)
#define LANEWISE(x, op, y, sse, neon) vst1q_f32(&x.a, neon(vld1q_f32(&x.a), vld1q_f32(&y.a)))
#else
#define LANEWISE(x, op, y, sse, neon) (x = quad(x.a op y.a, x.b op y.b, x.c op y.c, x.d op y.d))
#endif

ALWAYS_INLINE Quad quad_add(Quad x, Quad y) {
    LANEWISE(x, +, y, _mm_add_ps, vaddq_f32);
    return x;
}
ALWAYS_INLINE Quad quad_multiply(Quad x, Quad y) {
    LANEWISE(x, *, y, _mm_mul_ps, vmulq_f32);
    return x;
}
static inline float quad_lane(Quad x, int lane) {
    return lane == 0 ? x.a : lane == 1 ? x.b : lane == 2 ? x.c : x.d;
}
static inline float quad_sum(Quad x) { return (x.a + x.c) + (x.b + x.d); }

#endif

/* The nearest integer, modulo 2^32. Adding 1.5 * 2^23 leaves it in the low bits, which is quicker
 * than a conversion. Beyond 2^22 the result is wrong, but defined, and far from zero. */
static inline uint32_t rounded(float value) {
    uint32_t bits;
    value += 12582912.0f;
    memcpy(&bits, &value, sizeof bits);
    return bits - 0x4B400000u;
}

static const double RAMP[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

/* On 16 doubles. Lanes never meet, so both forms give the same bits. */
static inline void add_scaled(double *sums, const double *values, double scale) {
#if defined(__GNUC__) && !defined(LSAZIP_NO_SIMD)
    typedef double pair __attribute__((vector_size(16), aligned(8)));
    for (int j = 0; j < 8; j++) ((pair *)sums)[j] += ((const pair *)values)[j] * scale;
#else
    for (int j = 0; j < 16; j++) sums[j] += values[j] * scale;
#endif
}

#endif
