cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ...mixing.match_model cimport MatchModel
from ...mixing.neural_model cimport NeuralModel
from ...runtime.buffer cimport Buffer
from ..words.parsed_text cimport LONGEST_STRING, Spelling
from .vocabulary cimport N_ESCAPES

cpdef enum:
    END = 256          # of a string
    GAP_START = 257    # in place of END, the network reads what kind of string comes next
    WORD_STARTS = 258  # one for each escape
    N_SPELLER_INPUTS = WORD_STARTS + N_ESCAPES


@cython.final
cdef class NeuralSpeller:
    """Spells out a text's own words and gaps, as each first appears."""
    cdef NeuralModel model
    cdef MatchModel match
    cdef Buffer match_memory
    cdef Buffer stream  # every string's bytes and END, as uint32
    cdef size_t most_symbols  # that `stream` may hold
    cdef size_t strings_left
    cdef bint skips  # for measuring: it charges infinitely many bits, and does no work
    cdef uint8_t string[LONGEST_STRING + 1]

    # A decoder's `string` becomes one that lasts until the next call.
    cdef int code(self, Spelling* string, uint32_t start) except -1 nogil
    # For measuring: take the room for so many tokens, and forget nothing.
    cdef int grow(self, size_t n_tokens) except -1 nogil
