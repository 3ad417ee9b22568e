from .columns cimport RecordTable
from .lists cimport StaticWriter
from .masks cimport PaddedText

ctypedef int (*TextWriter)(StaticWriter writer, PaddedText text, int depth) except -1 nogil


cdef int write_records(
    StaticWriter writer, PaddedText text, RecordTable* table, TextWriter write_text, int depth
) except -1 nogil
