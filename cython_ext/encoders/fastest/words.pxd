from .lists cimport StaticWriter
from .tokens cimport WordList


cdef int write_words(StaticWriter writer, WordList words, bint is_language) except -1 nogil
