cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from ...mixing.bit_coder cimport BitCoder
from ...mixing.gate cimport Gate
from ...mixing.match_model cimport MatchModel
from ...mixing.tree_model cimport TreeModel
from ...runtime.buffer cimport Buffer
from .columns cimport ColumnState
from .plan cimport Contents, Plan, PoolItem
from .values cimport Value

cdef enum:
    END = 256          # of a word
    DEEP_SPELLING = 3  # the greatest effort


@cython.final
cdef class FieldSpeller:
    """Codes new words byte by byte. All of a block's make one history."""
    cdef TreeModel symbols
    cdef MatchModel match
    cdef uint32_t value_before  # the caller may set it to a hash of the value before
    cdef Buffer match_memory
    cdef Buffer history  # each word's bytes and END, as uint32
    cdef uint32_t position, capacity
    cdef Buffer latest   # by place: where its last two words start
    cdef Buffer spelled  # the last word
    cdef uint32_t gate_odds
    cdef Gate gates[2][END + 1]  # by whether the match is at its longest, and what it expects

    # A decoder passes no string. Words of one `place` resemble each other.
    cdef int code(self, const uint8_t* string, uint32_t size, uint32_t place) except -1 nogil

    cdef inline const uint8_t* word(self) noexcept nogil:
        return <uint8_t*>self.spelled.data

    cdef inline uint32_t word_size(self) noexcept nogil:
        return self.spelled.size


@cython.final
cdef class WordStore:
    """Where new words come from, and how any value is written."""
    cdef BitCoder coder
    cdef Plan plan
    cdef Contents contents  # None in a decoder
    cdef FieldSpeller speller
    cdef Buffer prose       # an encoder fills it, and a decoder takes from it
    cdef size_t n_prose_taken
    cdef uint32_t n_templates_taken

    # Add a word to the plan's, within the limits of the block, and return its number.
    cdef int add(self, const uint8_t* word, uint32_t size) except -1 nogil
    # Code a new word of WORD or of a form of noise, and return its number. A decoder has no item.
    cdef int code_word(
        self, const ColumnState* column, uint32_t form, PoolItem* item
    ) except -1 nogil
    # Append a value's text.
    cdef int write(self, Value value, Buffer text) except -1 nogil


cdef inline int append(Buffer text, const uint8_t* piece, size_t size) except -1 nogil:
    if text.capacity - text.size < size:
        text.reserve(size, 1)
    memcpy(text.data + text.size, piece, size)
    text.size += size
    return 0
