"""Splits bytes into gaps and tokens.

A decoder only joins strings, so the choices made here are not part of the format.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

from ..codecs.words.letter_case cimport AS_SPELLED, CAPITALISED, UPPER, shift_case, starts_small
from ..codecs.words.parsed_text cimport LONGEST_STRING, ParsedText
from ..mixing.bit_coder cimport BitCoder, tick
from ..runtime.buffer cimport Buffer
from .phrase_trie cimport PhraseTrie, TrieNode

cdef enum ByteKind:
    SMALL      # the kinds of ASCII letters come first
    CAPITAL
    HIGH       # part of a letter in UTF-8 or a legacy encoding, unless it starts a symbol
    DIGIT
    SPACE
    MARK

cdef uint8_t[256] KINDS
cdef int value
for value in range(256):
    byte = bytes([value])
    KINDS[value] = (
        SMALL if byte.islower() else CAPITAL if byte.isupper() else HIGH if value >= 0x80
        else DIGIT if byte.isdigit() else SPACE if byte in b" \t\r\n" else MARK
    )


cdef inline size_t symbol_size(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """The length of a UTF-8 character that is a token by itself (CJK, quotes, emoji), or 0."""
    cdef size_t size = 2 if at[0] == 0xC2 else 0 if at[0] < 0xE2 else 3 if at[0] < 0xF0 else 4
    cdef size_t i
    for i in range(1, size):
        if at + i == end or at[i] & 0xC0 != 0x80:
            return 0
    return size


cdef inline const uint8_t* token_end(
    const uint8_t* start, const uint8_t* end, bint* plain
) noexcept nogil:
    """`plain` becomes false if the token may have capitals."""
    cdef const uint8_t* at = start
    cdef uint8_t kind = KINDS[start[0]]
    plain[0] = True
    if kind == HIGH and symbol_size(start, end):
        return start + symbol_size(start, end)
    if kind <= HIGH:
        while at < end and KINDS[at[0]] == SMALL:
            at += 1
        while at < end and (
            KINDS[at[0]] < HIGH or (KINDS[at[0]] == HIGH and not symbol_size(at, end))
        ):
            at += 1
            plain[0] = False
        return at
    at += 1
    while kind != DIGIT and at < end and at[0] == start[0]:
        at += 1
    return at


cdef uint8_t fold(const uint8_t* word, size_t size, uint8_t* spelling) noexcept nogil:
    """Write the word's spelling and return its case. A word of mixed case is not folded."""
    cdef uint8_t[LONGEST_STRING] restored
    cdef uint8_t case
    memcpy(spelling, word, size)
    shift_case(spelling, size, False, True)
    if memcmp(spelling, word, min(size, <size_t>2)):
        memcpy(restored, spelling, size)
        for case in range(CAPITALISED, UPPER + 1):
            shift_case(restored, size, True, case == UPPER)
            if memcmp(restored, word, size) == 0:
                return case if starts_small(spelling, size) else unfolded(word, size, spelling)
    return unfolded(word, size, spelling)


cdef inline uint8_t unfolded(const uint8_t* word, size_t size, uint8_t* spelling) noexcept nogil:
    memcpy(spelling, word, size)
    return AS_SPELLED


cdef inline const uint8_t* padded(
    const uint8_t* string, const uint8_t* end, uint8_t* spare
) noexcept nogil:
    """`string`, moved to `spare` if there are not eight bytes to read."""
    return string if end - string >= 8 else <uint8_t*>memcpy(spare, string, end - string)


cdef inline uint32_t longest_phrase(
    PhraseTrie phrases, const uint8_t* start, const uint8_t* end
) noexcept nogil:
    """The node of the longest phrase at `start` that does not end within a word, or 0."""
    cdef const TrieNode* nodes = <TrieNode*>phrases.nodes.data
    cdef const TrieNode* node = nodes
    cdef const uint8_t* at = start
    cdef const uint8_t* spelling
    cdef uint32_t longest = 0, child
    if end - start <= LONGEST_STRING:
        return 0
    while node.first <= at[0] <= node.last:
        child = (<uint32_t*>phrases.links.data)[node.children + at[0] - node.first]
        if child == 0:
            break
        node, at = nodes + child, at + 1
        spelling = <uint8_t*>phrases.text.data + node.spelling
        while at < start + node.size:
            if at[0] != spelling[at - start]:
                return longest
            at += 1
        if node.is_phrase and (
            max(KINDS[start[node.size - 1]], KINDS[at[0]]) > HIGH or symbol_size(at, end)
        ):
            longest = child
    return longest


cdef bint split(
    ParsedText text, const uint8_t* at, PhraseTrie phrases, uint32_t* phrase_ids, BitCoder coder
) except -1 nogil:
    """`phrase_ids` holds, by node, one more than the id of each phrase that has been seen."""
    cdef const uint8_t* end = at + text.size
    cdef const uint8_t* start
    cdef const uint8_t* limit
    cdef uint8_t[LONGEST_STRING] spare
    cdef size_t n = 0
    cdef bint plain = True
    cdef uint32_t node
    text.ids.reserve(text.most_tokens, sizeof(uint32_t))
    text.gaps.reserve(text.most_tokens, sizeof(uint32_t))
    text.cases.reserve(text.most_tokens, sizeof(uint8_t))
    cdef uint32_t* ids = <uint32_t*>text.ids.data
    cdef uint32_t* gaps = <uint32_t*>text.gaps.data
    cdef uint8_t* cases = <uint8_t*>text.cases.data
    while at < end:
        tick(coder)
        if n == text.most_tokens:
            return False
        start, limit = at, at + min(end - at - 1, LONGEST_STRING)  # a token always follows
        while at < limit and KINDS[at[0]] == SPACE:
            at += 1
        gaps[n] = text.spaces.intern(padded(start, end, spare), at - start)

        start = at
        node = 0 if phrases is None else longest_phrase(phrases, start, end)
        if node:
            at += (<TrieNode*>phrases.nodes.data)[node].size
            if not phrase_ids[node]:
                phrase_ids[node] = 1 + text.words.intern(start, at - start)
            ids[n], cases[n] = phrase_ids[node] - 1, AS_SPELLED
        else:
            at = token_end(start, start + min(end - start, LONGEST_STRING), &plain)
            cases[n] = AS_SPELLED if plain else fold(start, at - start, spare)
            ids[n] = text.words.intern(padded(start, end, spare) if plain else spare, at - start)
        n += 1
        if text.words.size + text.spaces.size > text.most_types:
            return False
    text.n_tokens = text.cases.size = n
    text.ids.size = text.gaps.size = n * sizeof(uint32_t)
    text.n_words, text.n_spaces = text.words.size, text.spaces.size
    return True


def parse(
    const uint8_t[::1] data not None, ParsedText text not None, BitCoder coder not None,
    PhraseTrie phrases=None,
):
    """Fill an empty `text` from `data`. False if that would pass one of its limits."""
    cdef bint complete
    if <size_t>data.shape[0] != text.size or text.size == 0:
        raise ValueError("the text must be made for the data, which must not be empty")
    cdef Buffer phrase_ids = Buffer()
    phrase_ids.reset(1 if phrases is None else phrases.n_nodes, sizeof(uint32_t))
    with nogil:
        complete = split(text, &data[0], phrases, <uint32_t*>phrase_ids.data, coder)
    return complete
