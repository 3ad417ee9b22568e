/* The models' routines for each instruction set, and which of them this processor has. */
#ifndef LSAZIP_KERNELS_H
#define LSAZIP_KERNELS_H

#include "judges.h"
#include "jury.h"
#include "lstm.h"

typedef struct {
    const char *name;
    void (*step)(const Lstm *, LstmState *, const int8_t *);
    int32_t (*deliberate)(Jury *, const size_t *, Verdict *);
    void (*reconsider)(Jury *, const Verdict *, int32_t);
    void (*weigh)(float **, const float *, size_t, float *);
    void (*reweigh)(float **, const float *, size_t, const float *);
} Kernel;

enum { MOST_KERNELS = 4 };

/* They are inline only so that a module which lists no kernels compiles none. */
#define DEFINE_KERNEL(target, set) \
    target static inline void step_##set(const Lstm *lstm, LstmState *state, const int8_t *row) { \
        step_with(multiply_##set, lstm, state, row); \
    } \
    target static inline int32_t deliberate_##set(Jury *jury, const size_t *votes, Verdict *verdict) { \
        return deliberate(jury, votes, verdict); \
    } \
    target static inline void reconsider_##set(Jury *jury, const Verdict *verdict, int32_t error) { \
        reconsider(jury, verdict, error); \
    }
#define KERNEL(name, set, width) \
    (Kernel){name, step_##set, deliberate_##set, reconsider_##set, weigh_##width, reweigh_##width}

DEFINE_KERNEL(, plain)
#ifdef HAS_SSE2
DEFINE_KERNEL(, sse2)
#endif
#ifdef FOR_AVX2
DEFINE_KERNEL(FOR_AVX2, avx2)
DEFINE_KERNEL(FOR_VNNI, vnni)
#endif
#ifdef HAS_NEON
DEFINE_KERNEL(, neon)
#endif

/* Lists those that this processor can run, the fastest last, and returns their number. */
static inline int list_kernels(Kernel *kernels) {
    int n = 0;
    kernels[n++] = KERNEL("plain", plain, narrow);
#ifdef HAS_SSE2
    kernels[n++] = KERNEL("sse2", sse2, narrow);
#endif
#ifdef FOR_AVX2
    if (__builtin_cpu_supports("avx2")) kernels[n++] = KERNEL("avx2", avx2, wide);
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni"))
        kernels[n++] = KERNEL("avx512-vnni", vnni, wide);
#endif
#ifdef HAS_NEON
    kernels[n++] = KERNEL("neon", neon, narrow);
#endif
    return n;
}

#endif
