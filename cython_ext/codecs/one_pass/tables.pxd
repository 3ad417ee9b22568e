cimport cython

from .byte_tree cimport ByteTree
from .indexed_text cimport IndexedText
from .line_state cimport Schema
from .mixer cimport OnePassWeights
from .sparse_table cimport SparseTable


@cython.final
cdef class DictionaryTables:
    """What the model has learnt. Its table and text may be written only after `grow`."""
    cdef ByteTree tree
    cdef Schema schema
    cdef OnePassWeights weights
    cdef SparseTable table
    cdef IndexedText indexed
    cdef bint writable
    cdef object owners  # of the memory behind `table` and `indexed`
