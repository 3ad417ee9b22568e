cimport cython
from libc.stdint cimport uint32_t

from ...mixing.flag_model cimport FlagModel
from .shapes cimport GapShape
from .window cimport TokenWindow


@cython.final
cdef class FormModel:
    cdef FlagModel flags
    cdef uint32_t recent[2]  # the forms of the latest words, and of marks, each in two bits
    cdef bint in_heading

    # Call at the start of each paragraph, with its first token in the window.
    cdef void start_paragraph(self, const TokenWindow* window) noexcept nogil
    # Code the form of the window's token, which comes after `gap`.
    cdef uint32_t code(self, const TokenWindow* window, GapShape gap, uint32_t form) noexcept nogil
