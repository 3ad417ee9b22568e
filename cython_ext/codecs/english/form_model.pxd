cimport cython
from libc.stdint cimport uint32_t

from ...mixing.questions cimport Questions
from .shapes cimport GapShape
from .window cimport Window


@cython.final
cdef class FormModel:
    cdef Questions questions
    cdef uint32_t recent[2]  # the forms of the latest words, and of marks, each in two bits
    cdef bint in_heading

    # Call at the start of each paragraph, with its first token in the window.
    cdef void start_paragraph(self, const Window* window) noexcept nogil
    # Code the form of the window's token, which comes after `gap`.
    cdef uint32_t code(self, const Window* window, GapShape gap, uint32_t form) noexcept nogil
