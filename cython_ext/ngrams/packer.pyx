"""Lays out one level of a stored model, as lookup/level.pxd describes it, and reads it back."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..lookup.level cimport (
    OVERHANG, Shape, TrieLevel, escape_at, guess, shape_of, weight_at, word_at
)
from ..lookup.trie cimport Trie, TriePath
from ..runtime.buffer cimport Buffer
from .counter cimport PRUNED
from .weigher cimport check_sizes

cpdef enum:
    DENSE = 8  # a range of up to this many n-grams has no spare slots


@cython.final
cdef class LevelPacker:
    cdef Shape shape
    cdef bint is_first, is_last
    cdef uint64_t next_start
    cdef size_t crowding
    cdef Buffer slots
    cdef readonly uint64_t size, n_ngrams

    def __init__(self, uint32_t n_words, bint is_first, next_size, bint quantized,
                 size_t crowding):
        """`next_size` is the number of slots in the next level, or None if there is none. A long
        range has a spare slot for every `crowding` n-grams.
        """
        self.crowding = max(crowding, 1)
        self.is_first, self.is_last, self.slots = is_first, next_size is None, Buffer()
        self.shape = shape_of(n_words, next_size or 0, self.is_last, quantized)

    @property
    def slot_bytes(self):
        return self.shape.stride

    def pack(self, const uint32_t[::1] sizes not None, const uint32_t[:] words not None,
             const uint8_t[::1] weights not None, const uint8_t[::1] escapes not None,
             const uint32_t[::1] widths not None, uint32_t[::1] widths_out not None):
        """The slots of the next contexts, which have `sizes` n-grams each, as bytes.

        An n-gram's width is the number of slots that its extensions take. The contexts' own
        widths go to `widths_out`. The last level takes no `escapes` and no `widths`.
        """
        cdef size_t n = words.shape[0], value_bytes = self.shape.value_bytes
        cdef size_t stride = self.shape.stride, linked = 0 if self.is_last else n
        check_sizes(sizes, n)
        if (len(weights), len(escapes), len(widths), len(widths_out)) != (
                n * value_bytes, linked * value_bytes, linked, len(sizes)):
            raise ValueError("the arrays differ in length")
        self.slots.reserve(2 * n + OVERHANG, stride)
        cdef uint8_t* out = <uint8_t*>self.slots.data
        cdef size_t first = 0, left, width, used, i
        cdef Py_ssize_t context
        cdef uint32_t word = 0
        with nogil:
            for context in range(sizes.shape[0]):
                left = used = 0
                for i in range(first, first + sizes[context]):
                    left += words[i] < PRUNED
                width = left if left <= DENSE or self.is_first else left + left // self.crowding
                self.size, self.n_ngrams = self.size + width, self.n_ngrams + left
                for i in range(first, first + sizes[context]):
                    if words[i] >= PRUNED:
                        continue
                    while used + left < width and 0 < used < guess(&self.shape, words[i], width):
                        out, used = put_slot(self, out, word), used + 1
                    word, used, left = words[i], used + 1, left - 1
                    out = put_slot(self, out, word)
                    if self.is_last:
                        put_value(out - value_bytes, &weights[i * value_bytes], value_bytes)
                    else:
                        put_value(out - 2 * value_bytes, &weights[i * value_bytes], value_bytes)
                        put_value(out - value_bytes, &escapes[i * value_bytes], value_bytes)
                        self.next_start += widths[i]
                for _ in range(used, width):
                    out = put_slot(self, out, word)
                widths_out[context], first = width, first + sizes[context]
        return self.slots.data[:<char*>out - self.slots.data]

    def end(self):
        """The bytes that end the level."""
        key = self.next_start << self.shape.word_bits
        return key.to_bytes(self.shape.stride + OVERHANG, "little")


@cython.final
cdef class LevelUnpacker:
    cdef Trie trie
    cdef int k
    cdef TriePath path

    def __init__(self, Trie trie not None, int length):
        if not 1 <= length <= trie.longest:
            raise ValueError("the model has no n-grams of that length")
        self.trie, self.k = trie, length - 1
        memset(&self.path, -1, sizeof(TriePath))

    def unpack(self, uint64_t[::1] keys not None, float[::1] weights not None,
               float[::1] escapes not None):
        """Write the next n-grams, and return how many. A key is the number of the context, above
        the 32 bits of the last word. The last level has no escapes.
        """
        cdef const TrieLevel* level = &self.trie.levels[self.k]
        cdef Py_ssize_t n = 0
        cdef uint64_t slot, context
        if not keys.shape[0] == weights.shape[0] == escapes.shape[0]:
            raise ValueError("the arrays differ in length")
        with nogil:
            while n < keys.shape[0] and self.trie.next_ngram(&self.path, self.k):
                slot = self.path.slots[self.k]
                context = self.path.numbers[self.k - 1] if self.k else 0
                keys[n], weights[n] = context << 32 | word_at(level, slot), weight_at(level, slot)
                escapes[n] = escape_at(level, slot) if self.k + 1 < self.trie.longest else 0
                n += 1
        return n


cdef inline uint8_t* put_slot(LevelPacker self, uint8_t* out, uint32_t word) noexcept nogil:
    """Write a key and zeros, which may run on into the next slot's place. Returns that place."""
    cdef uint64_t[2] slot = [self.next_start << self.shape.word_bits | word, 0]
    memcpy(out, slot, sizeof(slot))
    return out + self.shape.stride


cdef inline void put_value(uint8_t* out, const uint8_t* value, size_t size) noexcept nogil:
    if size == 1:
        out[0] = value[0]
    else:
        memcpy(out, value, sizeof(float))
