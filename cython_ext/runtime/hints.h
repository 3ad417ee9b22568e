/* Hints to the compiler, the cache and the kernel. None of them changes a result. */
#ifndef LSAZIP_HINTS_H
#define LSAZIP_HINTS_H

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
/* `cdef inline` must really inline, so that constant arguments unroll the loops over contexts. */
#undef CYTHON_INLINE
#define CYTHON_INLINE inline __attribute__((always_inline, unused))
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
