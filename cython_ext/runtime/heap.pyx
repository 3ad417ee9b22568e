"""Settings of the C library's allocator. They bind the process, so only commands make them."""

cdef extern from *:
    """
    #include <stdlib.h>
    #ifdef __GLIBC__
    #include <malloc.h>
    static void keep_blocks(void) {
        mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_THRESHOLD, 32 << 20);
        mallopt(M_TRIM_THRESHOLD, 128 << 20);
    }
    #else
    static void keep_blocks(void) {}
    #endif
    """
    void keep_blocks() noexcept


def reuse_freed_blocks():
    """glibc gives each thread heaps of its own, and returns one to the system whenever it is empty.
    Faulting the pages in again takes a sixth of the time of the quickest codec."""
    keep_blocks()
