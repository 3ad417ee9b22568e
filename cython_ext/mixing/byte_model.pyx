"""Context mixing over bytes, for blocks that are too small or too odd to be coded as words."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bit_coder cimport BitCoder
from .buffer cimport Buffer
from .code_tree cimport CodeTree
from .hash_tables cimport combine, table_bits
from .matcher cimport Matcher, follow_match, match_strength, start_matcher
from .symbol_model cimport FEW_CONTEXTS, MOST_CONTEXTS, SymbolModel


cdef int code_all(
    SymbolModel model, uint32_t* symbols, uint32_t count, bint fast, Buffer match_memory
) except -1 nogil:
    cdef uint32_t* contexts = model.contexts
    cdef uint64_t recent = 0  # the latest bytes, newest in the low bits
    cdef uint32_t word = 0, last_word = 0, byte, four, i
    cdef Matcher matcher
    model.start(symbols, count, table_bits(count // (8 if fast else 1), 8, 17 if fast else 19))
    start_matcher(&matcher, match_memory, count, fast)
    for i in range(count):
        four = <uint32_t>recent
        if fast:
            contexts[0], contexts[1] = combine(0, four & 0xFFFF), combine(0, four)
        else:
            contexts[0] = combine(0, four & 0xFF)
            contexts[1] = combine(0, four & 0xFFFFFF)
            contexts[2] = combine(0, four & 0xFFFF)
            contexts[3] = combine(0, four)
            contexts[4] = combine(word, 0 if word else four & 0xFF00FF00U)
            contexts[5] = combine(word or four & 0xFF, last_word)
        model.expected, model.strength = symbols[matcher.position], match_strength(&matcher)
        symbols[i] = byte = model.code(symbols[i])
        recent = recent << 8 | byte
        if (byte | 0x20) - <uint32_t>ord("a") < 26 or byte >= 0x80:
            word = combine(word, byte | 0x20 if byte < 0x80 else byte)
        elif word:
            last_word, word = word, 0
        follow_match(&matcher, symbols, i + 1, combine(<uint32_t>recent, recent >> 32 & 0xFF), 16)
    return 0


def code_bytes(BitCoder coder not None, const uint8_t[::1] data not None, bint fast):
    """Code `data` and return it. A decoder passes as many zeros."""
    cdef uint32_t count = data.shape[0], i
    cdef Buffer memory = Buffer(), match_memory = Buffer()
    cdef SymbolModel model = SymbolModel(
        coder, CodeTree(coder, 256, 0), FEW_CONTEXTS if fast else MOST_CONTEXTS, False
    )
    cdef uint32_t* symbols = <uint32_t*>memory.reset(count, sizeof(uint32_t))
    with nogil:
        for i in range(count):
            symbols[i] = data[i]
        code_all(model, symbols, count, fast, match_memory)
        for i in range(count):
            memory.data[i] = <char>symbols[i]
    return memory.data[:count]


cdef enum:
    SAMPLE_BITS = 16


def looks_random(const uint8_t[::1] data not None):
    """Whether pairs of bytes are evenly spread and no long string recurs."""
    cdef size_t count = data.shape[0], n_samples = 0, n_repeats = 0, i
    cdef Buffer pair_memory = Buffer(), sample_memory = Buffer()
    if count < 1 << 14:
        return False
    cdef uint32_t* pairs = <uint32_t*>pair_memory.reset(1 << 16, sizeof(uint32_t))
    cdef uint64_t* samples = <uint64_t*>sample_memory.reset(1 << SAMPLE_BITS, sizeof(uint64_t))
    cdef uint64_t recent = 0, hash, collisions = 0
    with nogil:
        for i in range(count):
            recent = recent << 8 | data[i]
            collisions += pairs[recent & 0xFFFF]
            pairs[recent & 0xFFFF] += 1
            hash = recent * 0x9E3779B97F4A7C15ULL
            if hash >> 56 == 0:  # chosen by content, so both copies of a string are sampled
                hash >>= 56 - SAMPLE_BITS
                n_samples += 1
                n_repeats += samples[hash] == recent
                samples[hash] = recent
    return collisions < 1.1 * count * count / (1 << 17) and n_repeats <= n_samples // 100
