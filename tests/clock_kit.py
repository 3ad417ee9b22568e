"""CPU time, for the few checks that only a clock can make: of growth, and of a way out."""

import time

TRIES = 3


def cpu_seconds(call):
    """The least of some tries. First uses, other threads and a busy machine only ever add time."""

    def once():
        start = time.thread_time()
        call()
        return time.thread_time() - start

    return max(min(once() for _ in range(TRIES)), time.get_clock_info("thread_time").resolution)
