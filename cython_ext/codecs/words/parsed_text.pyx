"""The streams of a block, and how they join into its bytes."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t

from ...mixing.bit_coder cimport fail
from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from .letter_case cimport AS_SPELLED, UPPER, shift_case


cdef bytes string(StringTable vocabulary, uint32_t id):
    return vocabulary.spelling(id)[:vocabulary.size_of(id)]


@cython.final
cdef class ParsedText:
    def __cinit__(self, size_t size, size_t most_tokens, size_t most_types):
        self.size, self.most_tokens, self.most_types = size, most_tokens, most_types
        self.words, self.spaces = StringTable(), StringTable()
        self.ids, self.gaps, self.cases = Buffer(), Buffer(), Buffer()

    @property
    def spelled_size(self):
        return self.words.text.size + self.spaces.text.size

    def token_ids(self):
        return memoryview(bytes(self.ids)).cast("I")

    def strings(self):
        """Each token's gap, spelling and case."""
        cdef uint32_t* gaps = <uint32_t*>self.gaps.data
        cdef uint32_t* ids = <uint32_t*>self.ids.data
        return [
            (string(self.spaces, gaps[i]), string(self.words, ids[i]), self.cases.data[i])
            for i in range(self.n_tokens)
        ]

    def join(self):
        """The block's bytes."""
        cdef bytes data = PyBytes_FromStringAndSize(NULL, self.size)
        cdef uint8_t* out = <uint8_t*><char*>data
        cdef uint8_t* end = out + self.size
        cdef uint8_t* token
        cdef uint8_t case
        cdef size_t i
        with nogil:
            for i in range(self.n_tokens):
                token = put(string_at(self.spaces, (<uint32_t*>self.gaps.data)[i]), out, end)
                out = put(string_at(self.words, (<uint32_t*>self.ids.data)[i]), token, end)
                case = self.cases.data[i]
                if case != AS_SPELLED:
                    shift_case(token, out - token, True, case == UPPER)
        if out != end:
            fail("its text is shorter than it declares")
        return data
