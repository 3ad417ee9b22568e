cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from ...mixing.bit_coder cimport fail
from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable

cdef enum:
    LONGEST_STRING = 255  # of a token or a gap
    SHORT_STRING = 16     # bytes that may be read from the start of any spelling


cdef struct Spelling:
    const uint8_t* start
    uint32_t size


@cython.final
cdef class ParsedText:
    """A block as gap, token, gap, token..."""
    cdef size_t size  # in bytes
    cdef size_t most_tokens
    cdef size_t most_types
    cdef readonly size_t n_tokens
    cdef uint32_t n_words  # a decoder knows these before it has read the vocabularies
    cdef uint32_t n_spaces
    cdef StringTable words
    cdef StringTable spaces
    cdef Buffer ids    # uint32, into `words`
    cdef Buffer gaps   # uint32, into `spaces`: what comes before each token
    cdef Buffer cases  # uint8


cdef inline Spelling string_at(StringTable strings, uint32_t id) noexcept nogil:
    return Spelling(strings.spelling(id), strings.size_of(id))


cdef inline uint8_t* put(Spelling string, uint8_t* out, const uint8_t* end) except NULL nogil:
    """Copy a string to `out`, and return its end there."""
    if string.size <= SHORT_STRING <= end - out:
        memcpy(out, string.start, SHORT_STRING)
    elif string.size <= end - out:
        memcpy(out, string.start, string.size)
    else:
        fail("its text is longer than it declares")
    return out + string.size
