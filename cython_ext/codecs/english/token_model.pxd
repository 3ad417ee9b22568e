cimport cython
from libc.stdint cimport uint32_t

from ...mixing.gate cimport Gate
from ...mixing.guided_model cimport GuidedModel
from ...mixing.matcher cimport Matcher
from ...runtime.buffer cimport Buffer
from .speller cimport Speller
from .text cimport Text


@cython.final
cdef class TokenModel:
    """The contexts of a text's tokens."""
    cdef GuidedModel model
    cdef Speller speller
    cdef Text text
    cdef Matcher matcher
    cdef Matcher short_matcher  # for a deep model: by the last two tokens, not three
    cdef Buffer match_memory, short_match_memory
    cdef uint32_t topics[2]  # the latest uncommon tokens, newest first
    cdef uint32_t frame      # the latest common ones, in a byte each
    cdef uint32_t classes    # of the latest tokens, in a byte each: how their paths start
    cdef uint32_t n_read  # tokens that the network has read or skipped
    cdef uint32_t last
    cdef uint32_t pair    # the hash of the last two tokens
    cdef Gate gates[128]  # by the strength of the match

    # Code the token at `position`, having coded those before it.
    cdef int code(self, uint32_t position) except -1 nogil
