/* The LSTM's step for each instruction set, and which of them this processor has. */
#ifndef LSAZIP_KERNELS_H
#define LSAZIP_KERNELS_H

#include "lstm.h"

typedef void (*Step)(const Lstm *, LstmState *, const int8_t *);
typedef struct { const char *name; Step step; } Kernel;
enum { MOST_KERNELS = 4 };

#define DEFINE_STEP(name) \
    static void step_##name(const Lstm *lstm, LstmState *state, const int8_t *row) { \
        step_with(multiply_##name, lstm, state, row); \
    }

DEFINE_STEP(plain)
#ifdef HAS_SSE2
DEFINE_STEP(sse2)
#endif
#ifdef FOR_AVX2
FOR_AVX2 DEFINE_STEP(avx2)
FOR_VNNI DEFINE_STEP(vnni)
#endif
#ifdef HAS_NEON
DEFINE_STEP(neon)
#endif

/* Lists those that this processor can run, the fastest last, and returns their number. */
static int list_kernels(Kernel *kernels) {
    int n = 0;
    kernels[n++] = (Kernel){"plain", step_plain};
#ifdef HAS_SSE2
    kernels[n++] = (Kernel){"sse2", step_sse2};
#endif
#ifdef FOR_AVX2
    if (__builtin_cpu_supports("avx2")) kernels[n++] = (Kernel){"avx2", step_avx2};
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni"))
        kernels[n++] = (Kernel){"avx512-vnni", step_vnni};
#endif
#ifdef HAS_NEON
    kernels[n++] = (Kernel){"neon", step_neon};
#endif
    return n;
}

#endif
