"""Threads that share many short jobs."""

cimport cython

from contextlib import suppress
from threading import Thread


cdef extern from "transformer/atomics.h" nogil:
    long shared_read(long* counter)
    long shared_add(long* counter, long amount)
    bint shared_replace(long* counter, long old, long value)
    void back_off(size_t n_looks)


@cython.final
cdef class ThreadTeam:
    """The caller's thread, with helpers for as long as a `with` block lasts.

    The caller does every part that no helper has claimed, so a helper that is late, or could
    not start, holds nothing up.
    """

    def __cinit__(self, size_t size):
        self.size, self.helpers = max(size, 1), []

    def __enter__(self):
        self.dismissed = 0
        try:
            with suppress(RuntimeError):  # no thread starts while the interpreter exits
                for thread in range(1, self.size):
                    helper = Thread(target=self._help, args=(thread,), name="lsazip", daemon=True)
                    helper.start()
                    self.helpers.append(helper)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        shared_add(&self.dismissed, 1)
        while self.helpers:
            self.helpers.pop().join()

    def _help(self, size_t thread):
        cdef size_t n_looks = 0
        with nogil:
            while not shared_read(&self.dismissed):
                n_looks = 0 if self.do_a_part(thread) else n_looks + 1
                back_off(n_looks)

    cdef void run(self, PartOfJob work, void* job, size_t n_parts) noexcept nogil:
        cdef size_t n_looks = 0
        if n_parts == 1:
            work(job, 0, 1, 0)
            return
        self.work, self.job, self.n_parts = work, job, n_parts
        shared_add(&self.unfinished, n_parts)
        shared_add(&self.unclaimed, n_parts)
        while shared_read(&self.unfinished):
            n_looks = 0 if self.do_a_part(0) else n_looks + 1
            back_off(n_looks)

    cdef bint do_a_part(self, size_t thread) noexcept nogil:
        cdef long left = shared_read(&self.unclaimed)
        if left == 0 or not shared_replace(&self.unclaimed, left, left - 1):
            return False
        # The job cannot change now, since one of its parts is unfinished.
        self.work(self.job, self.n_parts - left, self.n_parts, thread)
        shared_add(&self.unfinished, -1)
        return True
