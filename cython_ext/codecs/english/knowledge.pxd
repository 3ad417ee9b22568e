cimport cython
from libc.stdint cimport uint8_t

from ...mixing.guided_model cimport Guide
from ...mixing.logits cimport Learnt
from .vocabulary cimport Vocabulary


@cython.final
cdef class Knowledge:
    """A prior's arrays, checked and ready for use. Threads may share it."""
    cdef readonly Vocabulary vocabulary
    cdef Guide words
    cdef Guide spellings
    cdef const uint8_t[::1] tendencies  # by symbol, towards capitals
    cdef Learnt layout
