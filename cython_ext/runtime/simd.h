/* Which vector kernels this compiler can build, and which of them this processor can run.
 *
 * Guard a kernel with HAS_SSE2, HAS_AVX2, HAS_VNNI or HAS_NEON. Mark the functions of a wide one
 * with FOR_AVX2 or FOR_VNNI, and end them with LEAVE_AVX(). Every kernel needs a twin in plain C
 * that gives the same bits, and LSAZIP_NO_SIMD builds those alone. */
#ifndef LSAZIP_SIMD_H
#define LSAZIP_SIMD_H

#if defined(__GNUC__)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#elif defined(_MSC_VER)
#define ALWAYS_INLINE static __forceinline
#else
#define ALWAYS_INLINE static inline
#endif

#if defined(LSAZIP_NO_SIMD)
#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#define HAS_NEON
#elif defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>
#define HAS_SSE2

#if defined(__GNUC__)
#define HAS_AVX2
#define FOR_AVX2 __attribute__((target("avx2")))
#define LEAVE_AVX() ((void)0)
static inline int runs_avx2(void) { return __builtin_cpu_supports("avx2"); }
#if __GNUC__ >= 8 || __clang_major__ >= 8
#define HAS_VNNI
#define FOR_VNNI __attribute__((target("avx512f,avx512bw,avx512vnni")))
static inline int runs_vnni(void) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
}
#endif

#elif _MSC_VER >= 1920 && !defined(__clang__)
/* Microsoft's compiler allows any intrinsic in any function, and builds the code around it for
 * SSE2. That code is slow while the upper halves of the registers are in use. */
#include <intrin.h>
#define HAS_AVX2
#define HAS_VNNI
#define FOR_AVX2
#define FOR_VNNI
#define LEAVE_AVX() _mm256_zeroupper()

/* Whether the system saves the registers in `states`, and CPUID's leaf 7 has the bits given. */
static inline int runs(unsigned states, int ebx, int ecx) {
    int registers[4];
    __cpuidex(registers, 0, 0);
    if (registers[0] < 7) return 0;
    __cpuidex(registers, 1, 0);
    if ((registers[2] >> 27 & 3) != 3 || (_xgetbv(0) & states) != states) return 0; /* OSXSAVE, AVX */
    __cpuidex(registers, 7, 0);
    return (registers[1] & ebx) == ebx && (registers[2] & ecx) == ecx;
}
static inline int runs_avx2(void) { return runs(0x06, 1 << 5, 0); }
static inline int runs_vnni(void) { return runs(0xE6, 1 << 16 | 1 << 30, 1 << 11); }
#endif
#endif

/* Each of the x86 sets includes those before it. */
typedef enum { SET_PLAIN, SET_SSE2, SET_AVX2, SET_VNNI, SET_NEON, N_SETS_KNOWN } InstructionSet;

static inline int can_run(InstructionSet set) {
#ifdef HAS_SSE2
    if (set == SET_SSE2) return 1;
#endif
#ifdef HAS_AVX2
    if (set == SET_AVX2) return runs_avx2();
#endif
#ifdef HAS_VNNI
    if (set == SET_VNNI) return runs_avx2() && runs_vnni();
#endif
#ifdef HAS_NEON
    if (set == SET_NEON) return 1;
#endif
    return set == SET_PLAIN;
}

#endif
