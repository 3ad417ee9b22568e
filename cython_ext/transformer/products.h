/* Rows of 8-bit inputs times a panel of 8-bit weights, for each instruction set.
 *
 * The sums are exact integers, so their order does not matter and every kernel gives the same
 * bits. A panel has 64 outputs. It is stored by group of 4 inputs, then by output and input, and
 * each weight is stored plus 128. An input is from -127 to 127. */
#ifndef LSAZIP_PRODUCTS_H
#define LSAZIP_PRODUCTS_H

#include <string.h>

#include "operands.h"
#include "runtime/simd.h"

/* A tile is as many rows as the registers have room for. Two short tiles would ask for the upcoming
 * weights faster than memory gives them, and the processor would drop requests, so those are three. */
ALWAYS_INLINE size_t count_tiles(size_t n_rows) {
    return 6 < n_rows && n_rows < 10 ? 3 : (n_rows + TILE_ROWS - 1) / TILE_ROWS;
}

/* A tile fetches `step` bytes from `ahead` for each quad, so that all together fetch `upcoming`. */
#define DEFINE_MULTIPLY(target, set, leave) \
    target static void multiply_##set(const Product *product) { \
        Product p = *product; \
        size_t n_tiles = count_tiles(p.n_rows), step = QUAD_BYTES / n_tiles; \
        uintptr_t ahead = (uintptr_t)p.upcoming; \
        for (; n_tiles; n_tiles--, ahead += p.depth / QUAD * step) { \
            size_t rows = (p.n_rows + n_tiles - 1) / n_tiles; \
            switch (rows) { \
            case 1: tile_##set(&p, 1, ahead, step); break; \
            case 2: tile_##set(&p, 2, ahead, step); break; \
            case 3: tile_##set(&p, 3, ahead, step); break; \
            case 4: tile_##set(&p, 4, ahead, step); break; \
            case 5: tile_##set(&p, 5, ahead, step); break; \
            default: tile_##set(&p, 6, ahead, step); \
            } \
            p.n_rows -= rows, p.row_scales += rows; \
            p.inputs += rows * p.input_stride, p.outputs += rows * p.output_stride; \
        } \
        leave; \
    }

ALWAYS_INLINE int32_t quad_at(const Product *p, size_t row, size_t i) {
    int32_t quad;
    memcpy(&quad, p->inputs + row * p->input_stride + i, sizeof quad);
    return quad;
}

static void multiply_plain(const Product *p) {
    for (size_t row = 0; row < p->n_rows; row++) {
        const int8_t *x = p->inputs + row * p->input_stride;
        int32_t sums[PANEL] = {0};
        for (size_t i = 0; i < p->depth; i += QUAD)
            for (size_t j = 0; j < PANEL; j++)
                for (size_t k = 0; k < QUAD; k++)
                    sums[j] += (int16_t)((p->weights[PANEL * i + QUAD * j + k] - WEIGHT_ZERO) * x[i + k]);
        for (size_t j = 0; j < PANEL; j++)
            p->outputs[row * p->output_stride + j] = (float)sums[j] * p->scales[j] * p->row_scales[row].scale;
    }
}

/* gcc keeps two copies of a sum, and spills them, unless its type has lanes of 32 bits. */
#ifdef __GNUC__
#define SUMS(type, lanes) lanes
#define AS(type, value) ((type)(value))
#else
#define SUMS(type, lanes) type
#define AS(type, value) (value)
#endif

#ifdef HAS_AVX2
/* maddubs wants one side unsigned, so a weight's sign moves to the input. Two products then stay
 * within 2 * 128 * 127, and cannot saturate. */
FOR_AVX2
ALWAYS_INLINE void tile_avx2(const Product *p, size_t rows, uintptr_t ahead, size_t step) {
    const __m256i zero = _mm256_set1_epi8(-WEIGHT_ZERO), ones = _mm256_set1_epi16(1);
    for (size_t j = 0; j < PANEL; j += 8) {
        SUMS(__m256i, __v8si) sums[TILE_ROWS];
        for (size_t row = 0; row < rows; row++) sums[row] = AS(__v8si, _mm256_setzero_si256());
        for (size_t i = 0; i < p->depth; i += QUAD, ahead += step / 8) {
            const __m256i *stored = (const __m256i *)(p->weights + PANEL * i + QUAD * j);
            __m256i w = _mm256_xor_si256(_mm256_loadu_si256(stored), zero), size = _mm256_abs_epi8(w);
            _mm_prefetch((const char *)ahead, _MM_HINT_T1);
            for (size_t row = 0; row < rows; row++) {
                __m256i x = _mm256_sign_epi8(_mm256_set1_epi32(quad_at(p, row, i)), w);
                __m256i quads = _mm256_madd_epi16(_mm256_maddubs_epi16(size, x), ones);
                sums[row] = AS(__v8si, _mm256_add_epi32(AS(__m256i, sums[row]), quads));
            }
        }
        for (size_t row = 0; row < rows; row++) {
            __m256 y = _mm256_mul_ps(_mm256_cvtepi32_ps(AS(__m256i, sums[row])), _mm256_loadu_ps(p->scales + j));
            y = _mm256_mul_ps(y, _mm256_set1_ps(p->row_scales[row].scale));
            _mm256_storeu_ps(p->outputs + row * p->output_stride + j, y);
        }
    }
}
DEFINE_MULTIPLY(FOR_AVX2, avx2, LEAVE_AVX())
#endif

#ifdef HAS_VNNI
/* This takes the weights as they are stored, and starts each sum without what their 128 adds. */
FOR_VNNI
ALWAYS_INLINE void tile_vnni(const Product *p, size_t rows, uintptr_t ahead, size_t step) {
    SUMS(__m512i, __v16si) sums[TILE_ROWS][4];
    __m512i w[4];
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < 4; j++)
            sums[row][j] = AS(__v16si, _mm512_set1_epi32((int32_t)(0u - WEIGHT_ZERO * (uint32_t)p->row_scales[row].sum)));
    for (size_t i = 0; i < p->depth; i += QUAD, ahead += step) {
        _mm_prefetch((const char *)ahead, _MM_HINT_T1);
        if (step > 64)
            for (size_t j = 1; j < 4; j++) _mm_prefetch((const char *)(ahead + j * step / 4), _MM_HINT_T1);
        for (size_t j = 0; j < 4; j++) w[j] = _mm512_loadu_si512(p->weights + PANEL * (i + j));
        for (size_t row = 0; row < rows; row++) {
            __m512i x = _mm512_set1_epi32(quad_at(p, row, i));
            for (size_t j = 0; j < 4; j++)
                sums[row][j] = AS(__v16si, _mm512_dpbusd_epi32(AS(__m512i, sums[row][j]), w[j], x));
        }
    }
    for (size_t row = 0; row < rows; row++)
        for (size_t j = 0; j < 4; j++) {
            __m512 y = _mm512_cvtepi32_ps(AS(__m512i, sums[row][j]));
            y = _mm512_mul_ps(y, _mm512_loadu_ps(p->scales + 16 * j));
            y = _mm512_mul_ps(y, _mm512_set1_ps(p->row_scales[row].scale));
            _mm512_storeu_ps(p->outputs + row * p->output_stride + 16 * j, y);
        }
}
DEFINE_MULTIPLY(FOR_VNNI, vnni, LEAVE_AVX())
#endif

#ifdef HAS_NEON
/* Adds to each lane the products of its four weights and the four inputs. */
ALWAYS_INLINE int32x4_t add_quads(int32x4_t sums, int8x16_t w, int8x16_t x) {
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sums, w, x);
#else
    int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(w), vget_low_s8(x)), vmull_high_s8(w, x));
    return vpadalq_s16(sums, pairs);
#endif
}

ALWAYS_INLINE void tile_neon(const Product *p, size_t rows, uintptr_t ahead, size_t step) {
    for (size_t first = 0; first < PANEL; first += 16) {
        int32x4_t sums[TILE_ROWS][4];
        int8x16_t w[4];
        for (size_t row = 0; row < rows; row++)
            for (size_t j = 0; j < 4; j++) sums[row][j] = vdupq_n_s32(0);
        for (size_t i = 0; i < p->depth; i += QUAD, ahead += step / 4) {
            const uint8_t *stored = p->weights + PANEL * i + QUAD * first;
#ifdef __GNUC__
            __builtin_prefetch((const void *)ahead, 0, 2);
#endif
            for (size_t j = 0; j < 4; j++)
                w[j] = vreinterpretq_s8_u8(veorq_u8(vld1q_u8(stored + 16 * j), vdupq_n_u8(WEIGHT_ZERO)));
            for (size_t row = 0; row < rows; row++) {
                int8x16_t x = vreinterpretq_s8_s32(vdupq_n_s32(quad_at(p, row, i)));
                for (size_t j = 0; j < 4; j++) sums[row][j] = add_quads(sums[row][j], w[j], x);
            }
        }
        for (size_t row = 0; row < rows; row++)
            for (size_t j = 0; j < 4; j++) {
                float32x4_t y = vmulq_f32(vcvtq_f32_s32(sums[row][j]), vld1q_f32(p->scales + first + 4 * j));
                vst1q_f32(p->outputs + row * p->output_stride + first + 4 * j, vmulq_n_f32(y, p->row_scales[row].scale));
            }
    }
}
DEFINE_MULTIPLY(, neon, )
#endif

#endif
