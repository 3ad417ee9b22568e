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

/* Call after each look at a counter that has not changed yet. A step of the network is hundreds of
 * jobs of a few microseconds, which is less than it takes to wake a thread that sleeps. */
static inline void back_off(size_t n_looks) {
    if (n_looks > 20000) nap();
    else if (n_looks > 10000) give_way();
}

#endif
