/* Hints to the compiler, the cache and the kernel. None of them changes a result. */
#ifndef LSAZIP_HINTS_H
#define LSAZIP_HINTS_H

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
/* `cdef inline` must really inline, so that constant arguments unroll the loops over contexts. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline, unused))
#elif defined(_MSC_VER) && (defined(_M_X64) || defined(_M_ARM64))
#include <intrin.h>
#ifdef _M_ARM64
#define prefetch(address) __prefetch(address)
#else
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#endif
#undef CYTHON_INLINE
#define CYTHON_INLINE __forceinline
#else
#define prefetch(address) ((void)0)
#endif

#ifdef __linux__
#include <sys/mman.h>
#endif
#ifdef MADV_HUGEPAGE
#define prefer_huge_pages(start, size) ((void)madvise(start, size, MADV_HUGEPAGE))
#else
#define prefer_huge_pages(start, size) ((void)0)
#endif

#endif
