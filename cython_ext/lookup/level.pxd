# The n-grams of one length, as fixed-size slots in the order of their ids. A slot holds
#
#     the last word's id, and above it where its extensions start in the next level
#     its weight
#     its escape, which the words that follow it pay for a shorter context (not in the last level)
#
# One more slot ends the last range. Ids are spread evenly over the words, so the place of a
# word among the extensions of a context can be guessed from its id. A long range has spare
# slots to keep the guess close: each repeats the word before it, and has no extensions.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    MAX_LENGTH = 16
    CODES = 256  # a quantized weight or escape is one byte
    OVERHANG = 8  # bytes after the last slot, since keys are read eight bytes at a time


cdef struct Shape:
    int word_bits
    uint64_t word_mask, start_mask
    uint64_t scale  # from an id to its share of 2^32
    size_t key_bytes, value_bytes, stride


cdef struct TrieLevel:
    Shape shape
    const uint8_t* slots
    uint64_t size
    const float* weights  # what the codes stand for, or NULL
    const float* escapes


cdef inline int bit_length(uint64_t value) noexcept nogil:
    cdef int bits = 0
    while value:
        value, bits = value >> 1, bits + 1
    return bits


cdef inline Shape shape_of(
    uint32_t n_words, uint64_t next_size, bint is_last, bint quantized
) except *:
    cdef Shape shape
    cdef int start_bits = bit_length(next_size)
    shape.word_bits = bit_length(n_words - 1)
    if n_words < 2 or shape.word_bits + start_bits > 64:
        raise ValueError("the numbers of words and n-grams are out of range")
    shape.word_mask = (<uint64_t>1 << shape.word_bits) - 1
    shape.start_mask = (<uint64_t>1 << start_bits) - 1
    shape.scale = (<uint64_t>1 << 32) // n_words
    shape.key_bytes = (shape.word_bits + start_bits + 7) // 8
    shape.value_bytes = 1 if quantized else sizeof(float)
    shape.stride = shape.key_bytes + (1 if is_last else 2) * shape.value_bytes
    return shape


cdef inline uint64_t guess(const Shape* shape, uint32_t word, uint64_t n_slots) noexcept nogil:
    return word * shape.scale * n_slots >> 32


cdef inline uint64_t key_at(const TrieLevel* level, uint64_t slot) noexcept nogil:
    cdef uint64_t key = 0
    memcpy(&key, level.slots + slot * level.shape.stride, 8)
    return key


cdef inline uint32_t word_at(const TrieLevel* level, uint64_t slot) noexcept nogil:
    return key_at(level, slot) & level.shape.word_mask


cdef inline uint64_t start_at(const TrieLevel* level, uint64_t slot) noexcept nogil:
    return key_at(level, slot) >> level.shape.word_bits & level.shape.start_mask


cdef inline float value_at(const uint8_t* place, const float* codebook) noexcept nogil:
    cdef float value = 0
    if codebook != NULL:
        return codebook[place[0]]
    memcpy(&value, place, sizeof(float))
    return value


cdef inline float weight_at(const TrieLevel* level, uint64_t slot) noexcept nogil:
    return value_at(level.slots + slot * level.shape.stride + level.shape.key_bytes, level.weights)


cdef inline float escape_at(const TrieLevel* level, uint64_t slot) noexcept nogil:
    return value_at(
        level.slots + (slot + 1) * level.shape.stride - level.shape.value_bytes, level.escapes)
