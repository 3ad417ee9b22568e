from .lists cimport StaticWriter
from .tokens cimport WordList


cdef int write_words(StaticWriter writer, WordList words) except -1 nogil
