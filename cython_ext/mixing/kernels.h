/* The models' routines, compiled once for each instruction set. */
#ifndef LSAZIP_KERNELS_H
#define LSAZIP_KERNELS_H

#include "dot_products.h"
#include "lstm.h"
#include "residual_mlp.h"

typedef struct {
    void (*step)(const Lstm *, LstmState *, const int8_t *);
    int32_t (*mlp_forward)(ResidualMlp *, const size_t *, MlpActivations *);
    void (*mlp_update)(ResidualMlp *, const MlpActivations *, int32_t);
    void (*dot_rows)(float **, const float *, size_t, float *);
    void (*update_rows)(float **, const float *, size_t, const float *);
} KernelSet;

/* They are inline only so that a module which never calls kernels_for compiles none of them. */
#define DEFINE_KERNELS(target, set, outputs) \
    target static inline void step_##set(const Lstm *lstm, LstmState *state, const int8_t *row) { \
        step_with((LayerKernels){multiply_##set, rescale_##outputs, activate_##outputs}, lstm, state, row); \
    } \
    target static inline int32_t forward_##set(ResidualMlp *mlp, const size_t *x, MlpActivations *a) { \
        return mlp_forward(mlp, x, a); \
    } \
    target static inline void update_##set(ResidualMlp *mlp, const MlpActivations *a, int32_t error) { \
        mlp_update(mlp, a, error); \
    }
#define KERNELS(set, width) \
    {step_##set, forward_##set, update_##set, dot_rows_##width, update_rows_##width}
#define FOR_ANY

DEFINE_KERNELS(FOR_ANY, plain, plain)
#ifdef HAS_SSE2
DEFINE_KERNELS(FOR_ANY, sse2, plain)
#endif
#ifdef HAS_AVX2
DEFINE_KERNELS(FOR_AVX2, avx2, avx2)
#endif
#if defined(HAS_VNNI) && defined(__GNUC__)
DEFINE_KERNELS(FOR_VNNI, vnni, plain) /* which the compiler widens to 512 bits */
#elif defined(HAS_VNNI)
DEFINE_KERNELS(FOR_VNNI, vnni, avx2)
#endif
#ifdef HAS_NEON
DEFINE_KERNELS(FOR_ANY, neon, neon)
#endif

static inline const KernelSet *kernels_for(InstructionSet set) {
    static const KernelSet sets[N_SETS_KNOWN] = {
        [SET_PLAIN] = KERNELS(plain, narrow),
#ifdef HAS_SSE2
        [SET_SSE2] = KERNELS(sse2, narrow),
#endif
#ifdef HAS_AVX2
        [SET_AVX2] = KERNELS(avx2, wide),
#endif
#ifdef HAS_VNNI
        [SET_VNNI] = KERNELS(vnni, wide),
#endif
#ifdef HAS_NEON
        [SET_NEON] = KERNELS(neon, narrow),
#endif
    };
    return sets + set;
}

#endif
