cimport cython

from .byte_tree cimport ByteTree
from .line_state cimport Schema
from .recall cimport Recall
from .sparse_table cimport SparseTable
from .weights cimport Weights


@cython.final
cdef class Knowledge:
    """What the model has learnt. Its table and text may be written only after `grow`."""
    cdef ByteTree tree
    cdef Schema schema
    cdef Weights weights
    cdef SparseTable table
    cdef Recall recall
    cdef bint writable
    cdef object owners  # of the memory behind `table` and `recall`
