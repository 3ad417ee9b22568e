"""The owners of the range coder's memory. A stream is its words, big-endian, less the
zero bytes at the end of the last two."""

cimport cython
from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t

from .buffer cimport Buffer

from lsazip.errors import DamagedError

cdef size_t DROPPED_ZEROS = 7


def words_to_bytes(const uint32_t[::1] words not None):
    cdef bytearray stream = bytearray(4 * words.shape[0])
    cdef uint8_t* out = stream
    cdef size_t size = len(stream), i
    for i in range(size):
        out[i] = <uint8_t>(words[i >> 2] >> (24 - 8 * (i & 3)))
    cdef size_t least = size - min(size, DROPPED_ZEROS)
    while size > least and out[size - 1] == 0:
        size -= 1
    return out[:size]


@cython.final
cdef class Encoder:
    """Codes steps itself or, when `recording`, keeps them for `take_steps`."""

    def __cinit__(self, bint recording=False):
        self.words = Buffer()
        self.state = EncoderState(0, UINT64_MAX, <uint32_t*>self.words.data, recording)

    def step(self, uint32_t start, uint32_t size):
        if size == 0 or size >= TOTAL or start > TOTAL - size:
            raise ValueError("a step must be a proper part of [0, 2^24)")
        self.make_room(1)
        encode_step(&self.state, start, size)

    def take_steps(self):
        """The steps recorded since the last call, as native uint32 pairs."""
        if not self.state.recording:
            raise ValueError("this encoder does not record")
        self.make_room(0)
        self.state.next_word = <uint32_t*>self.words.data
        return bytes(self.words)

    def finish(self):
        """End the stream and return it."""
        cdef EncoderState* state = &self.state
        cdef uint64_t point = state.low + 0xFFFFFFFFU
        self.make_room(1)
        if state.width != UINT64_MAX:
            if point < state.low:
                carry(state.next_word)
            state.next_word[0], state.next_word[1] = <uint32_t>(point >> 32), 0
            state.next_word += 2 if (state.low + state.width) >> 32 == point >> 32 else 1
            state.width = UINT64_MAX
        self.make_room(0)
        return words_to_bytes(memoryview(bytes(self.words)).cast("I"))


cdef class Decoder:
    def __cinit__(self, const uint8_t[::1] stream not None):
        cdef size_t size = stream.shape[0], n_words = (size + 3) // 4, i
        self.words = Buffer()
        cdef uint32_t* words = <uint32_t*>self.words.reset(n_words, sizeof(uint32_t))
        for i in range(size):
            words[i >> 2] |= <uint32_t>stream[i] << (24 - 8 * (i & 3))
        self.state = DecoderState(0, UINT64_MAX, words, n_words, 0)
        self.state.gap = <uint64_t>read_word(&self.state) << 32
        self.state.gap |= read_word(&self.state)

    def peek(self):
        return peek_quantile(&self.state)

    def step(self, uint32_t start, uint32_t size):
        if size == 0 or size >= TOTAL or start > TOTAL - size:
            raise ValueError("a step must be a proper part of [0, 2^24)")
        decode_step(&self.state, start, size)

    cpdef int check(self) except -1:
        # A sound stream is read one word past its end, and one more may be dropped zeros.
        if self.state.position > self.state.n_words + 2:
            raise DamagedError("the coded stream is cut short or damaged")
        if self.state.gap >= self.state.width:
            raise DamagedError("the coded stream is damaged")
        return 0

    def finish(self):
        """Raise DamagedError unless the stream ends here."""
        self.check()
        if self.state.position < self.state.n_words:
            raise DamagedError("the coded stream is damaged, or followed by other data")
