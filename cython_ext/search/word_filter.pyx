"""The set of a block's words, as hashes in an Elias-Fano code. See docs/internals/format.md.

A word that the block has is always found. One that it lacks is found once in 2^bits tries.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap

cdef enum:
    # Shorter words are in most blocks anyway, and short numbers would be most of a filter.
    LEAST_WORD = 3
    LEAST_WITH_DIGIT = 5


cdef struct WordCursor:
    const uint8_t* at
    const uint8_t* end
    uint64_t hash


cdef inline bint next_word(WordCursor* words) noexcept nogil:
    """Go on to the next word that filters hold, and hash it without regard to case."""
    cdef uint64_t hash
    cdef uint8_t byte
    cdef size_t length, least
    while words.at < words.end:
        hash, length, least = 0xCBF29CE484222325ULL, 0, LEAST_WORD
        while words.at < words.end:
            byte = words.at[0]
            words.at += 1
            if c'a' <= byte | 0x20 <= c'z':
                byte |= 0x20
            elif c'0' <= byte <= c'9':
                least = LEAST_WITH_DIGIT
            elif byte != c'_':
                break
            hash, length = (hash ^ byte) * 0x100000001B3ULL, length + 1
        if length >= least:
            hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15ULL
            words.hash = hash ^ hash >> 32
            return True
    return False


cdef inline WordCursor words_of(bytes text):
    cdef const uint8_t* start = text
    return WordCursor(start, start + len(text), 0)


cdef inline uint64_t bucket_of(uint64_t hash, uint64_t n_words) noexcept nogil:
    return (hash >> 32) * n_words >> 32


cdef inline uint64_t bit_at(const uint8_t* bits, uint64_t at) noexcept nogil:
    return bits[at >> 3] >> (at & 7) & 1


cdef inline int ones_in(uint8_t byte) noexcept nogil:
    return (0x4332322132212110ULL >> 4 * (byte & 15) & 15) + (
        0x4332322132212110ULL >> 4 * (byte >> 4) & 15
    )


def has_words(bytes text not None):
    """Whether `text` has any word that filters hold."""
    cdef WordCursor words = words_of(text)
    return next_word(&words)


def build(bytes data not None, int bits):
    """The number of distinct words in `data`, and their code."""
    cdef WordCursor words = words_of(data)
    cdef IntMap seen = IntMap()
    cdef Buffer found = Buffer(), buckets = Buffer(), code = Buffer()
    cdef uint64_t n_words, i, bucket, rank, at
    cdef uint64_t* hashes
    cdef uint32_t* starts
    cdef uint8_t* out
    cdef int bit
    with nogil:
        while next_word(&words):
            if not seen.get(words.hash):
                seen.add(words.hash, 1)
                (<uint64_t*>found.extend(1, sizeof(uint64_t)))[0] = words.hash
        hashes, n_words = <uint64_t*>found.data, found.size // sizeof(uint64_t)
        starts = <uint32_t*>buckets.reset(n_words + 1, sizeof(uint32_t))
        out = <uint8_t*>code.reset((n_words * (bits + 2) + 7) // 8, 1)
        for i in range(n_words):
            starts[bucket_of(hashes[i], n_words) + 1] += 1
        for i in range(n_words):
            starts[i + 1] += starts[i]
        for i in range(n_words):
            bucket = bucket_of(hashes[i], n_words)
            rank = starts[bucket]
            starts[bucket] += 1
            out[bucket + rank >> 3] |= 1 << (bucket + rank & 7)
            for bit in range(bits):
                at = 2 * n_words + rank * bits + bit
                out[at >> 3] |= (hashes[i] >> bit & 1) << (at & 7)
    return n_words, bytes(code)


def may_have_all(bytes code not None, uint64_t n_words, uint64_t bits, bytes text not None):
    """False if the block surely lacks one of the words of `text`."""
    if n_words >> 32 or bits > 32 or <uint64_t>len(code) != (n_words * (bits + 2) + 7) // 8:
        raise ValueError("the code has the wrong length")
    cdef WordCursor words = words_of(text)
    while next_word(&words):
        if not may_have(code, n_words, bits, words.hash):
            return False
    return True


cdef bint may_have(const uint8_t* code, uint64_t n_words, int bits, uint64_t hash) noexcept:
    """Each bucket is a one for each of its words, and then a zero."""
    cdef uint64_t bucket = bucket_of(hash, n_words), zeros = 0, at = 0, rank, differs
    cdef int bit
    while at + 8 <= 2 * n_words and zeros + 8 < bucket:
        zeros += 8 - ones_in(code[at >> 3])
        at += 8
    while at < 2 * n_words and zeros <= bucket:
        rank = at - zeros
        if not bit_at(code, at):
            zeros += 1
        elif zeros == bucket and rank < n_words:
            differs = 0
            for bit in range(bits):
                differs |= bit_at(code, 2 * n_words + rank * bits + bit) ^ (hash >> bit & 1)
            if not differs:
                return True
        at += 1
    return False
