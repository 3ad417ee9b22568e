/* What an arena tells the kernel and AddressSanitizer. */
#ifndef LSAZIP_FASTEST_ARENA_H
#define LSAZIP_FASTEST_ARENA_H

#if defined(__linux__) || defined(__APPLE__)
#include <sys/mman.h>
#endif
#ifdef MADV_FREE
#define release_lazily(start, size) ((void)madvise(start, size, MADV_FREE))
#define release_now(start, size) ((void)madvise(start, size, MADV_DONTNEED))
#else
#define release_lazily(start, size) ((void)0)
#define release_now(start, size) ((void)0)
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define forbid_access ASAN_POISON_MEMORY_REGION
#define allow_access ASAN_UNPOISON_MEMORY_REGION
#else
#define forbid_access(start, size) ((void)0)
#define allow_access(start, size) ((void)0)
#endif

#endif
