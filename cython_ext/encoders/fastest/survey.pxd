from libc.stdint cimport uint32_t

from ...codecs.fastest.arena cimport Arena
from .cells cimport CellSplitter
from .masks cimport PaddedText


cdef struct TextPlans:
    # The ways to write a text that are worth a trial.
    CellSplitter splitters[4]
    int n_splitters
    bint has_words  # if it is not split
    uint32_t width  # of those, or 0 for the words of a language
    bint is_repetitive  # DNA or noise that consists mostly of copies, which may reach far


cdef int survey_text(Arena arena, PaddedText text, int depth, TextPlans* plans) except -1 nogil
# Parts from all over a text, which start and end with lines where there are any.
cdef int take_sample(Arena arena, PaddedText text, size_t size, PaddedText* sample) except -1 nogil
# Whether no table or copy could gain anything. This text needs no padding.
cdef bint is_noise(Arena arena, PaddedText text) except -1 nogil
