cimport cython
from libc.stdint cimport uint32_t

from ...mixing.gate cimport Gate
from ...mixing.match_model cimport MatchModel
from ...mixing.neural_model cimport NeuralModel
from ...runtime.buffer cimport Buffer
from .speller cimport NeuralSpeller
from .text cimport EnglishText


@cython.final
cdef class EnglishTokenModel:
    """The contexts of a text's tokens."""
    cdef NeuralModel model
    cdef NeuralSpeller speller
    cdef EnglishText text
    cdef MatchModel match
    cdef MatchModel short_match  # for a deep model: by the last two tokens, not three
    cdef Buffer match_memory, short_match_memory
    cdef uint32_t content_words[2]  # the latest uncommon tokens, newest first
    cdef uint32_t function_words      # the latest common ones, in a byte each
    cdef uint32_t classes    # of the latest tokens, in a byte each: how their paths start
    cdef uint32_t n_read  # tokens that the network has read or skipped
    cdef uint32_t last
    cdef uint32_t pair    # the hash of the last two tokens
    cdef Gate gates[128]  # by the strength of the match

    # Code the token at `position`, having coded those before it.
    cdef int code(self, uint32_t position) except -1 nogil
    # For measuring: take the room for so many tokens, and forget nothing.
    cdef int grow(self, size_t capacity) except -1 nogil
