"""One round of the search for phrases, which the lexer then takes as single tokens."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from ..codecs.words.parsed_text cimport LONGEST_STRING, ParsedText
from ..mixing.hashing cimport combine, table_bits
from ..runtime.buffer cimport Buffer

cdef enum:
    NEIGHBOURHOOD = 1024  # bytes. Uses within one say nothing of the rest of the block
    LEAST_USES = 3        # for a phrase to stay


cdef struct TokenPair:
    uint32_t hash
    uint32_t count
    uint32_t spread   # the neighbourhoods that have it
    uint32_t start    # of its latest use
    uint32_t size
    uint32_t rarer    # the uses of the rarer token


cdef int count_pairs(
    ParsedText text, const uint32_t* uses, uint32_t least, Buffer pairs, Buffer index
) except -1 nogil:
    cdef const uint32_t* ids = <uint32_t*>text.ids.data
    cdef const uint32_t* gaps = <uint32_t*>text.gaps.data
    cdef const uint8_t* cases = <uint8_t*>text.cases.data
    cdef int bits = table_bits(text.n_tokens + text.n_tokens // 4, 4, 30)
    cdef uint32_t* slots = <uint32_t*>index.reset(1 << bits, sizeof(uint32_t))
    pairs.reserve(text.n_tokens + 1, sizeof(TokenPair))
    cdef TokenPair* table = <TokenPair*>pairs.data
    cdef TokenPair* pair
    cdef uint32_t start = text.spaces.size_of(gaps[0]), n_pairs = 0, step, rarer, hash, slot, i
    for i in range(1, text.n_tokens):
        step = text.words.size_of(ids[i - 1]) + text.spaces.size_of(gaps[i])
        rarer = min(uses[ids[i - 1]], uses[ids[i]])
        if rarer >= least:
            hash = combine(combine(4 * ids[i - 1] + cases[i - 1], gaps[i]), 4 * ids[i] + cases[i])
            slot = hash >> 32 - bits
            while slots[slot] and table[slots[slot] - 1].hash != hash:
                slot = (slot + 1) & (1 << bits) - 1
            if not slots[slot]:
                table[n_pairs] = TokenPair(hash, 0, 1, start, 0, rarer)
                slots[slot] = n_pairs = n_pairs + 1
            pair = table + slots[slot] - 1
            pair.count += 1
            pair.spread += pair.start // NEIGHBOURHOOD != start // NEIGHBOURHOOD
            pair.start, pair.size = start, step + text.words.size_of(ids[i])
        start += step
    return n_pairs


def grow_phrases(bytes sample not None, ParsedText text not None, list phrases, uint32_t least):
    """The `phrases` that `text` uses, with its best pairs of tokens; and the uses of those pairs.

    A pair's score is its spread, times the square of its share of its rarer token's uses. So a pair
    that is all but certain needs little evidence, and one that splits a token's counts needs much.
    """
    cdef Buffer use_memory = Buffer(), pairs = Buffer(), index = Buffer()
    cdef uint32_t* uses = <uint32_t*>use_memory.reset(text.n_words, sizeof(uint32_t))
    cdef const char* data = sample
    cdef size_t n_pairs, n_joined = 0, i
    cdef double share
    cdef TokenPair pair
    cdef bytes phrase, padded
    cdef int id
    with nogil:
        for i in range(text.n_tokens):
            uses[(<uint32_t*>text.ids.data)[i]] += 1
        n_pairs = count_pairs(text, uses, least, pairs, index)
    grown = []
    for phrase in phrases:
        padded = phrase + bytes(8)
        id = text.words.find(padded, len(phrase))
        if id >= 0 and uses[id] >= LEAST_USES:
            grown.append(phrase)
    for pair in (<TokenPair*>pairs.data)[:n_pairs]:
        share = pair.count / <double>pair.rarer
        # Line ends are left to the model of the layout, which follows indents and margins.
        if pair.spread * share * share >= least and pair.size <= LONGEST_STRING and (
            not memchr(data + pair.start, c"\n", pair.size)
        ):
            grown.append(data[pair.start:pair.start + pair.size])
            n_joined += pair.count
    return grown, n_joined
