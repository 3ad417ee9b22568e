/* The transformer's inner loops, compiled once for each instruction set. */
#ifndef LSAZIP_TRANSFORMER_KERNELS_H
#define LSAZIP_TRANSFORMER_KERNELS_H

#include "rows.h"

#define DEFINE_KERNELS(target, set, multiply) \
    target static void add_and_norm_##set(float *x, float *stream, const float *gains, size_t n, float epsilon) { \
        add_and_norm(x, stream, gains, n, epsilon); \
    } \
    target static void hadamard_##set(float *x, size_t n) { hadamard(x, n); } \
    target static RowScale quantise_##set(const float *x, size_t n, int8_t *integers) { \
        return quantise(x, n, integers); \
    } \
    target static void gate_##set(float *x, const float *factors, size_t n) { gate(x, factors, n); } \
    target static float softmax_##set(float *x, size_t n) { return softmax(x, n); } \
    target static void attention_weights_##set(float *scores, const float *scales, size_t n, int8_t *coarse, \
                                               int8_t *fine, RowScale *rows) { \
        attention_weights(scores, scales, n, coarse, fine, rows); \
    } \
    static const TransformerKernels kernels_##set = {multiply,    add_and_norm_##set, hadamard_##set, quantise_##set, \
                                                     gate_##set, softmax_##set,      attention_weights_##set};

DEFINE_KERNELS(, plain, multiply_plain)
#ifdef HAS_AVX2
DEFINE_KERNELS(FOR_AVX2, avx2, multiply_avx2)
#else
#define kernels_avx2 kernels_plain
#endif
#ifdef HAS_VNNI
DEFINE_KERNELS(FOR_VNNI, vnni, multiply_vnni)
#else
#define kernels_vnni kernels_plain
#endif
#ifdef HAS_NEON
DEFINE_KERNELS(, neon, multiply_neon)
#else
#define kernels_neon kernels_plain
#endif

#endif
