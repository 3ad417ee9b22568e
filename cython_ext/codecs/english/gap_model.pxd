cimport cython
from libc.stdint cimport uint32_t

from ...mixing.flag_model cimport FlagModel
from .shapes cimport GapShape
from .speller cimport NeuralSpeller
from .text cimport EnglishText
from .window cimport TokenWindow

cdef enum:
    N_RECENT = 14


@cython.final
cdef class GapModel:
    cdef FlagModel flags
    cdef NeuralSpeller speller
    cdef EnglishText text
    cdef uint32_t n_gaps  # that have appeared
    cdef uint32_t n_recent
    cdef GapShape recent[N_RECENT]  # a space, no gap, and then the others from the latest back
    cdef GapShape last
    cdef GapShape last_break        # the gap that began this line
    cdef uint32_t break_before      # and the line before it
    cdef uint32_t breaks_by_kind[2]  # the last that wrapped a line, and that began a paragraph
    cdef uint32_t line_head         # the first token on this line
    cdef uint32_t column
    cdef uint32_t n_wraps  # lines that ended within a paragraph
    cdef int margin        # 16 times the usual reach of the token that did not fit on one
    cdef int widest        # the longest of late

    # Code the gap before the window's token, and move past both.
    cdef int code(self, const TokenWindow* window, uint32_t gap) except -1 nogil
