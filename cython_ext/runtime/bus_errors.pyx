"""Lets a call outlive the truncation of a mapped file. Importing it sets a handler of SIGBUS,
which leaves every other fault to the handler before it."""

cimport cython
from libc.stdint cimport uint8_t

cdef extern from "runtime/bus_errors.h":
    ctypedef struct Mapping:
        void* start
        size_t size
        bint is_lost
    Mapping* watch(Mapping* mapping) noexcept
    void handle_bus_errors() noexcept

handle_bus_errors()


@cython.final
cdef class WatchedMapping:
    """`data` is a whole mapping of a file."""

    cdef const uint8_t[::1] data
    cdef Mapping mapping

    def __cinit__(self, const uint8_t[::1] data not None):
        self.data, self.mapping = data, Mapping(<void*>&data[0], data.shape[0], False)

    @property
    def is_lost(self):
        """Whether it holds zeros in place of the file, so that results from it are void."""
        return self.mapping.is_lost

    def call(self, function, tuple args, dict kwargs):
        cdef Mapping* outer = watch(&self.mapping)
        try:
            return function(*args, **kwargs)
        finally:
            watch(outer)
