# The range coder's stream, ended in the fewest bytes. A word's worth of slack would matter in a
# payload of three. One coder serves many such streams, without the GIL.

from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.range_coder cimport DecoderState, EncoderState, carry, read_word
from .bit_coder cimport BitCoder


cdef inline int end_writing(BitCoder coder, Buffer out) except -1 nogil:
    """Add the stream to `out`, and begin another."""
    coder.encoder.make_room(1)
    cdef EncoderState* state = &coder.encoder.state
    cdef uint32_t* words = <uint32_t*>coder.encoder.words.data
    cdef size_t size = 4 * (state.next_word - words), i
    cdef uint64_t below = UINT64_MAX  # the bits to leave out, which a decoder reads as zeros
    while (-state.low & below) >= state.width:
        below, size = below >> 8, size + 1
    cdef uint64_t point = state.low + (-state.low & below)
    if point < state.low:
        carry(state.next_word)
    state.next_word[0], state.next_word[1] = <uint32_t>(point >> 32), <uint32_t>point
    cdef uint8_t* stream = <uint8_t*>out.extend(size, 1)
    for i in range(size):
        stream[i] = <uint8_t>(words[i >> 2] >> (24 - 8 * (i & 3)))
    state[0] = EncoderState(0, UINT64_MAX, words, False)
    return 0


cdef inline int begin_reading(BitCoder coder, const uint8_t* stream, size_t size) except -1 nogil:
    cdef DecoderState* state = &coder.decoder.state
    cdef size_t n_words = (size + 3) // 4, i
    cdef uint32_t* words = <uint32_t*>coder.decoder.words.reset(n_words, sizeof(uint32_t))
    for i in range(size):
        words[i >> 2] |= <uint32_t>stream[i] << (24 - 8 * (i & 3))
    state[0] = DecoderState(0, UINT64_MAX, words, n_words, 0)
    state.gap = <uint64_t>read_word(state) << 32
    state.gap |= read_word(state)
    return 0
