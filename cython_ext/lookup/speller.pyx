"""Prices the spelling of a word that a model lacks, by a Kneser-Ney model of its words' bytes.

`score` builds one at every start, which would take ten times as long in the general engine.
"""

cimport cython
from libc.math cimport ceil, log2
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from ..runtime.int_map cimport IntMap, MapSlot, probe, scatter

cdef enum:
    SAMPLED_WORDS = 1 << 13  # about how many it learns from
    HEAD_BYTES = 64  # of a word, which are learnt from and prefetched
    SEPARATOR = 0xFF
    BOUNDARY = 256  # the symbol before and after a word
    N_SYMBOLS = 257
    SYMBOL_BITS = 9
    LONGEST = 4  # symbols of an n-gram
    EMPTY = 1  # the key of the n-gram that has none
    ONE_BIT = 512  # as a cost
    N_CACHED = 1 << 13

cdef double DISCOUNT = 0.8
cdef double STRANGE = 1.0 / 64  # the chance of a string whose bytes follow no model


cdef struct ByteNgram:
    uint64_t key
    uint32_t context, suffix, count
    uint32_t total, n_extensions  # as a context
    float chance


cdef struct Priced:
    uint32_t check
    float bits


cdef union CacheSlot:  # threads read and write it whole
    uint64_t whole
    Priced parts


@cython.final
cdef class Speller:
    def __init__(self, const uint8_t[::1] words not None, size_t n_words):
        """`words` are parted by 0xFF. They are sampled by a hash, so their order is no matter."""
        cdef Buffer ngrams = Buffer()
        cdef const uint8_t* word = &words[0] if words.shape[0] else NULL
        cdef const uint8_t* end = word + words.shape[0]
        cdef const uint8_t* after
        self.costs, self.cache = IntMap(), Buffer()
        self.cache.reset(N_CACHED, sizeof(CacheSlot))
        ngrams.reset(2, sizeof(ByteNgram))  # their numbers start from 1
        (<ByteNgram*>ngrams.data)[1].key = EMPTY
        self.costs.add(EMPTY, 1)
        count(self.costs, ngrams, extended(EMPTY, BOUNDARY))
        while word < end:
            after = <const uint8_t*>memchr(word, SEPARATOR, end - word)
            after = after if after else end
            if (hash_of(word, after - word) >> 32) * n_words >> 32 < SAMPLED_WORDS:
                learn(self.costs, ngrams, word, min(after - word, HEAD_BYTES))
            word = after + 1
        weigh(self.costs, <ByteNgram*>ngrams.data)

    cdef float string_bits(self, const uint8_t* string, size_t size) noexcept nogil:
        cdef uint64_t hash = hash_of(string, size)
        cdef volatile uint64_t* kept = <uint64_t*>self.cache.data + hash % N_CACHED
        cdef CacheSlot slot
        slot.whole = kept[0]
        if slot.parts.check != hash >> 32 or not slot.whole:
            slot.parts = Priced(hash >> 32, price(self.costs, string, size))
            kept[0] = slot.whole
        return slot.parts.bits

    def bits(self, bytes string not None):
        return self.string_bits(string, len(string))


cdef inline uint64_t hash_of(const uint8_t* word, size_t size) noexcept nogil:
    cdef uint64_t hash = scatter(size)
    cdef size_t at
    for at in range(size):
        hash = (hash ^ hash >> 29 ^ word[at]) * 0x9E3779B97F4A7C15ULL
    return scatter(hash)


cdef inline uint32_t symbol_at(const uint8_t* word, size_t size, size_t at) noexcept nogil:
    return <uint32_t>word[at] if at < size else BOUNDARY


cdef inline uint64_t extended(uint64_t key, uint32_t symbol) noexcept nogil:
    return key << SYMBOL_BITS | symbol


cdef inline uint64_t ending(uint64_t key, int length) noexcept nogil:
    """Its last `length` symbols, or all that it has."""
    cdef uint64_t mark = <uint64_t>1 << SYMBOL_BITS * length
    return key if key < mark else mark | key & mark - 1


cdef inline uint64_t suffix_of(uint64_t key) noexcept nogil:
    cdef int length = 0, k
    for k in range(2, LONGEST + 1):
        length += key >> SYMBOL_BITS * k != 0
    return ending(key, length)


cdef double price(IntMap costs, const uint8_t* string, size_t size) noexcept nogil:
    """By the model or as plain bytes, whichever is cheaper."""
    cdef const MapSlot* slots = <MapSlot*>costs.slots.data
    cdef uint64_t key = extended(EMPTY, BOUNDARY), total = 0
    cdef uint32_t found
    cdef size_t at
    cdef int length
    for at in range(min(size, <size_t>HEAD_BYTES) + 1):  # a large trie keeps these out of the cache
        key = extended(ending(key, LONGEST - 1), symbol_at(string, size, at))
        for length in range(LONGEST - 1, LONGEST + 1):
            prefetch(slots + (scatter(ending(key, length) + costs.seed) & costs.mask))
    key = extended(EMPTY, BOUNDARY)
    for at in range(size + 1):
        key = extended(ending(key, LONGEST - 1), symbol_at(string, size, at))
        found = costs.get(key)
        while not found:  # the empty n-gram has the cost of any symbol
            total += costs.get(key >> SYMBOL_BITS) & 0xFFFF
            key = suffix_of(key)
            found = costs.get(key)
        total += found >> 16
    return min(
        total / <double>ONE_BIT - log2(1 - STRANGE), (size + 1) * log2(N_SYMBOLS) - log2(STRANGE))


cdef int learn(IntMap numbers, Buffer ngrams, const uint8_t* word, size_t size) except -1:
    cdef uint64_t key = extended(EMPTY, BOUNDARY)
    for at in range(size + 1):
        key = extended(ending(key, LONGEST - 1), symbol_at(word, size, at))
        count(numbers, ngrams, key)
    return 0


cdef uint32_t count(IntMap numbers, Buffer ngrams, uint64_t key) except 0:
    """Returns the n-gram's number. A new one counts for its suffix too."""
    cdef uint32_t number = numbers.get(key), context, suffix
    cdef ByteNgram* table
    if not number:
        context = numbers.get(key >> SYMBOL_BITS)
        suffix = context if key >> SYMBOL_BITS == EMPTY else count(numbers, ngrams, suffix_of(key))
        number = numbers.size + 1
        numbers.add(key, number)
        table = <ByteNgram*>ngrams.extend(1, sizeof(ByteNgram))
        table[0] = ByteNgram(key, context, suffix, 0, 0, 0, 0)
    table = <ByteNgram*>ngrams.data
    table[table[number].context].n_extensions += table[number].count == 0
    table[table[number].context].total += 1
    table[number].count += 1
    return number


cdef void weigh(IntMap numbers, ByteNgram* table) noexcept:
    """Put costs in place of the numbers. An n-gram comes after its context and its suffix."""
    cdef ByteNgram* ngram
    cdef size_t number
    for number in range(1, numbers.size + 1):
        ngram = table + number
        ngram.chance = 1.0 / N_SYMBOLS if ngram.key == EMPTY else (
            (ngram.count - DISCOUNT) / table[ngram.context].total
            + escape_of(table + ngram.context) * table[ngram.suffix].chance)
        probe(<MapSlot*>numbers.slots.data, numbers.mask, numbers.seed, ngram.key).value = (
            max(cost_of(ngram.chance), 1U) << 16 | cost_of(escape_of(ngram)))


cdef inline double escape_of(const ByteNgram* context) noexcept:
    return DISCOUNT * context.n_extensions / context.total if context.total else 1


cdef inline uint32_t cost_of(double chance) noexcept:
    """Rounded up, so that the chances sum to no more than 1."""
    return <uint32_t>ceil(-ONE_BIT * log2(chance))
