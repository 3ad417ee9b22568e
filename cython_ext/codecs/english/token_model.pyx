"""Codes a text's tokens, and spells its own words."""

cimport cython
from libc.stdint cimport uint32_t

from ...mixing.bit_coder cimport DECODING, tick
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.growth cimport grow_match_model
from ...mixing.hashing cimport combine
from ...mixing.match_model cimport follow_match, match_strength, start_match_model
from ...mixing.neural_model cimport N_CONTEXTS, Guess, NeuralModel
from ...runtime.buffer cimport Buffer
from ..words.parsed_text cimport Spelling
from .speller cimport WORD_STARTS, NeuralSpeller
from .text cimport EnglishText
from .vocabulary cimport N_ESCAPES, N_MARKS, PARAGRAPH

cdef enum:
    ENOUGH_MATCH = 8
    MOST_MATCH_BITS = 18
    GATE_ODDS = 4  # a match that is wrong less often than once in so many is tried first
    DEEP_GATE_ODDS = 24
    N_COMMON = 256  # a later symbol says what the text is about
    CATCH_UP = 8   # the most tokens that the network reads, of those that passed the gate


cdef inline uint32_t token_before(
    EnglishTokenModel self, uint32_t position, uint32_t back
) noexcept nogil:
    return (<uint32_t*>self.text.tokens.data)[position - back] if position >= back else PARAGRAPH


cdef void set_deep_contexts(EnglishTokenModel self, uint32_t position) noexcept nogil:
    cdef uint32_t* contexts = self.model.contexts + N_CONTEXTS
    cdef uint32_t second = token_before(self, position, 2), third = token_before(self, position, 3)
    contexts[0] = combine(self.pair, third)
    contexts[1] = combine(0, second)
    contexts[2] = combine(self.last, third)
    contexts[3] = combine(0, self.content_words[0])
    contexts[4] = combine(self.last, self.content_words[self.last == self.content_words[0]])
    contexts[5] = combine(0, self.classes & 0xFCFC)
    contexts[6] = combine(self.last, self.classes & 0xF0F800)
    contexts[7] = combine(0, self.function_words & 0xFFFFFF)
    contexts[8] = combine(0, self.classes & 0xF0)
    self.model.guesses[1] = Guess(
        (<uint32_t*>self.text.tokens.data)[self.short_match.position],
        match_strength(&self.short_match),
    )


cdef void update_deep(EnglishTokenModel self, uint32_t position, uint32_t token) noexcept nogil:
    if token < N_COMMON:
        self.function_words = self.function_words << 8 | token
    else:
        self.content_words[1], self.content_words[0] = self.content_words[0], token
    self.classes = self.classes << 8 | self.model.tree.path_of(token) >> 56
    follow_match(&self.short_match, <uint32_t*>self.text.tokens.data, position + 1,
                 combine(self.last, token), 2)


cdef inline int predict(EnglishTokenModel self, uint32_t position, uint32_t guess) except -1 nogil:
    """Code the token, or its escape if it is a new word."""
    cdef uint32_t* tokens = <uint32_t*>self.text.tokens.data
    cdef uint32_t* contexts = self.model.contexts
    cdef uint32_t token = tokens[position], i
    contexts[0], contexts[1] = combine(0, self.last), self.pair
    if self.model.deep:
        set_deep_contexts(self, position)
    if self.model.coder.direction != DECODING:
        if token == self.model.tree.n_symbols:
            token = self.text.symbol_of(token)
        self.model.expect(token)
        self.model.network.expect(self.text.symbol_of(token))
    for i in range(max(self.n_read + CATCH_UP, position) - CATCH_UP, position):
        self.model.read(self.text.symbol_of(tokens[i]))
    self.n_read = position
    self.model.guesses[0] = Guess(guess, match_strength(&self.match))
    token = self.model.code(token)
    self.model.network.expect(self.text.symbol_of(token))
    return token


cdef int admit(EnglishTokenModel self, uint32_t escape) except -1 nogil:
    """Spell the new word that an escape announces, and return its token."""
    cdef uint32_t token = self.model.add(escape)
    cdef bint decoding = self.model.coder.direction == DECODING
    cdef Spelling word = Spelling(NULL, 0) if decoding else self.text.spelling(token, 0)
    self.speller.code(&word, WORD_STARTS + escape - N_MARKS)
    return self.text.add_word(word, escape) if decoding else token


cdef int measure_frozen(EnglishTokenModel self, uint32_t token) except -1 nogil:
    """By the networks alone, so a word that the prior lacks is spelled every time."""
    cdef uint32_t symbol = self.model.code(self.text.symbol_of(token))
    cdef Spelling word = self.text.spelling(token, 0)
    if symbol != token:
        self.speller.code(&word, WORD_STARTS + symbol - N_MARKS)
    self.model.read(symbol)
    return 0


@cython.final
cdef class EnglishTokenModel:
    def __cinit__(
        self, NeuralModel model not None, NeuralSpeller speller not None, EnglishText text not None,
        size_t capacity,
    ):
        self.model, self.speller, self.text, self.match_memory = model, speller, text, Buffer()
        start_match_model(&self.match, self.match_memory, capacity, MOST_MATCH_BITS)
        if model.deep:
            self.short_match_memory = Buffer()
            start_match_model(&self.short_match, self.short_match_memory, capacity, MOST_MATCH_BITS)
        self.model.read(PARAGRAPH)

    cdef int grow(self, size_t capacity) except -1 nogil:
        grow_match_model(&self.match, self.match_memory, capacity, MOST_MATCH_BITS)
        if self.model.deep:
            grow_match_model(&self.short_match, self.short_match_memory, capacity, MOST_MATCH_BITS)
        self.speller.grow(capacity)
        return self.model.grow(capacity)

    cdef int code(self, uint32_t position) except -1 nogil:
        cdef uint32_t* tokens = <uint32_t*>self.text.tokens.data
        cdef uint32_t guess = tokens[self.match.position] if self.match.position else 0, token
        cdef Gate* gate = self.gates + match_strength(&self.match)
        cdef uint32_t odds = DEEP_GATE_ODDS if self.model.deep else GATE_ODDS
        if self.model.frozen:
            if position + 1 < self.text.n_tokens:
                self.model.network.expect(self.text.symbol_of(tokens[position + 1]))
            return measure_frozen(self, tokens[position])
        tick(self.model.coder)
        if is_open(gate, odds) and code_hit(self.model.coder, gate, tokens[position] == guess):
            token = guess
        else:
            token = predict(self, position, guess)
        if token - N_MARKS < N_ESCAPES:
            token = admit(self, token)
        tokens[position] = token

        update_gate(gate, token == guess)
        follow_match(&self.match, tokens, position + 1, combine(self.pair, token), ENOUGH_MATCH)
        if self.model.deep:
            update_deep(self, position, token)
        self.pair, self.last = combine(self.last, token), token
        return 0
