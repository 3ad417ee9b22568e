# constriction's range coder, word for word: 24-bit probabilities, 32-bit words, 64-bit state.
# A step is an interval [start, start + size) of [0, TOTAL), with 0 < size < TOTAL.
#
# The states are plain structs, so that a hot loop can keep them in registers. Their
# functions never allocate or fail: the owner makes room beforehand and checks afterwards.

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .buffer cimport Buffer

cdef enum:
    PRECISION = 24
    TOTAL = 1 << 24
    WORDS_PER_STEP = 2  # the most that one step writes


cdef struct EncoderState:
    uint64_t low
    uint64_t width
    uint32_t* next_word
    bint recording  # write each step as (start, size), for constriction to code


cdef struct DecoderState:
    uint64_t gap  # the stream's value minus the encoder's `low`
    uint64_t width
    const uint32_t* words
    size_t n_words
    size_t position  # runs on past the end, where words read as zero


@cython.final
cdef class Encoder:
    cdef EncoderState state
    cdef Buffer words

    # Call before coding at most `steps` steps. It may move `state.next_word`.
    cdef inline int make_room(self, size_t steps) except -1 nogil:
        self.words.size = <char*>self.state.next_word - self.words.data
        if (self.words.capacity - self.words.size) // (WORDS_PER_STEP * sizeof(uint32_t)) < steps:
            self.words.reserve(steps, WORDS_PER_STEP * sizeof(uint32_t))
            self.state.next_word = <uint32_t*>(self.words.data + self.words.size)
        return 0


cdef class Decoder:
    cdef DecoderState state
    cdef Buffer words

    # Raise DamagedError if the steps so far cannot have come from an encoder.
    cpdef int check(self) except -1


cdef inline void carry(uint32_t* next_word) noexcept nogil:
    # The words so far, read as one number, are below all-ones whenever a carry occurs.
    next_word -= 1
    next_word[0] += 1
    while next_word[0] == 0:
        next_word -= 1
        next_word[0] += 1


cdef inline void encode_step(EncoderState* state, uint32_t start, uint32_t size) noexcept nogil:
    if state.recording:
        state.next_word[0], state.next_word[1] = start, size
        state.next_word += 2
        return
    cdef uint64_t unit = state.width >> PRECISION
    cdef uint64_t low = state.low + unit * start
    if low < state.low:
        carry(state.next_word)
    state.low, state.width = low, unit * size
    if state.width >> 32 == 0:
        state.next_word[0] = <uint32_t>(low >> 32)
        state.next_word += 1
        state.low <<= 32
        state.width <<= 32


cdef inline uint32_t read_word(DecoderState* state) noexcept nogil:
    state.position += 1
    return state.words[state.position - 1] if state.position <= state.n_words else 0


cdef inline uint32_t peek_quantile(const DecoderState* state) noexcept nogil:
    """A point inside the next step's interval. Below TOTAL even on damaged data."""
    return <uint32_t>min(state.gap // (state.width >> PRECISION), <uint64_t>(TOTAL - 1))


cdef inline void decode_step(DecoderState* state, uint32_t start, uint32_t size) noexcept nogil:
    cdef uint64_t unit = state.width >> PRECISION
    state.gap -= unit * start
    state.width = unit * size
    if state.width >> 32 == 0:
        state.gap = state.gap << 32 | read_word(state)
        state.width <<= 32
