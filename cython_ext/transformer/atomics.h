/* Counters that threads share, and a way to wait for one. */
#ifndef LSAZIP_ATOMICS_H
#define LSAZIP_ATOMICS_H

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>
#define give_way() SwitchToThread()
#define nap() Sleep(1)
#else
#include <sched.h>
#include <unistd.h>
#define give_way() sched_yield()
#define nap() usleep(200)
#endif

#ifdef _MSC_VER
#define shared_read(counter) ReadAcquire(counter)
#define shared_add(counter, amount) InterlockedExchangeAdd(counter, amount)
#define shared_replace(counter, old, value) (InterlockedCompareExchange(counter, value, old) == (old))
#else
#define shared_read(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
#define shared_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL)
#define shared_replace(counter, old, value) __sync_bool_compare_and_swap(counter, old, value)
#endif

/* About 20 nanoseconds, in which a core is free for its other thread. */
#if defined(_MSC_VER)
#define relax() YieldProcessor()
#elif defined(__x86_64__) || defined(__i386__)
#define relax() __asm__ volatile("pause")
#elif defined(__aarch64__)
#define relax() __asm__ volatile("isb")
#else
#define relax() ((void)0)
#endif

/* Call after each look at a counter that has not changed yet. A step of the network is hundreds of
 * jobs of a few microseconds, which is less than it takes to wake a thread that sleeps. On a busy
 * machine, giving way loses the core for milliseconds, so that too waits for longer than a job. */
static inline void back_off(size_t n_looks) {
    if (n_looks < 40000) relax();
    else if (n_looks < 50000) give_way();
    else nap();
}

#endif
