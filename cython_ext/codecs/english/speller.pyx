"""Spells what a prior's vocabulary lacks, with a second network that reads bytes."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t

from ...mixing.bit_coder cimport fail
from ...mixing.growth cimport grow_match_model
from ...mixing.hashing cimport combine
from ...mixing.match_model cimport follow_match, match_strength, start_match_model
from ...mixing.neural_model cimport N_CONTEXTS, Guess, NeuralModel
from ...runtime.buffer cimport Buffer
from ..words.parsed_text cimport LONGEST_STRING, Spelling

cdef enum:
    ENOUGH_MATCH = 8
    MOST_MATCH_BITS = 16


cdef void set_deep_contexts(
    NeuralSpeller self, uint32_t recent, uint32_t whole, uint32_t start
) noexcept nogil:
    """`recent` is the string's last four bytes, and `whole` a hash of all of them."""
    cdef uint32_t* contexts = self.model.contexts + N_CONTEXTS
    contexts[0] = combine(0, recent & 0xFF)
    contexts[1] = combine(0, recent & 0xFFFFFF)
    contexts[2] = combine(whole, 0)
    contexts[3] = combine(whole, start)
    contexts[4] = combine(start, 0)
    contexts[5] = combine(start, recent & 0xFF)
    contexts[6] = combine(start, recent & 0xFFFF)
    contexts[7] = combine(0, recent & 0xFF00)
    contexts[8] = combine(0, recent & 0xFFFF00)


@cython.final
cdef class NeuralSpeller:
    def __cinit__(
        self, NeuralModel model not None, size_t n_tokens, size_t most_symbols, size_t most_strings
    ):
        self.model, self.match_memory, self.stream = model, Buffer(), Buffer()
        self.most_symbols, self.strings_left = most_symbols, most_strings
        start_match_model(&self.match, self.match_memory, n_tokens // 2, MOST_MATCH_BITS)
        self.stream.reset(1, sizeof(uint32_t))

    cdef int grow(self, size_t n_tokens) except -1 nogil:
        grow_match_model(&self.match, self.match_memory, n_tokens // 2, MOST_MATCH_BITS)
        return self.model.grow(n_tokens // 2)

    cdef int code(self, Spelling* string, uint32_t start) except -1 nogil:
        cdef uint32_t* contexts = self.model.contexts
        cdef uint32_t* stream
        cdef uint32_t recent = 0, whole = 0, size = 0, symbol = start, position
        if self.skips:
            self.model.coder.bits = INFINITY
            return 0
        if self.strings_left == 0:
            fail("it spells more strings than it may")
        self.strings_left -= 1
        while True:
            position = self.stream.size // sizeof(uint32_t)
            if size > LONGEST_STRING or position > self.most_symbols:
                fail("a spelling does not end")
            contexts[0], contexts[1] = combine(0, recent & 0xFFFF), combine(0, recent)
            if self.model.deep:
                set_deep_contexts(self, recent, whole, start)
            self.model.read(symbol)
            self.stream.extend(1, sizeof(uint32_t))
            stream = <uint32_t*>self.stream.data
            self.model.guesses[0] = Guess(
                stream[self.match.position], match_strength(&self.match)
            )
            symbol = self.model.code(<uint32_t>string.start[size] if size < string.size else END)
            stream[position], self.string[size] = symbol, <uint8_t>symbol
            recent, whole = recent << 8 | <uint8_t>symbol, combine(whole, symbol)
            follow_match(&self.match, stream, position + 1, combine(0, recent), ENOUGH_MATCH)
            if symbol == END:
                string[0] = Spelling(&self.string[0], size)
                return 0
            size += 1
