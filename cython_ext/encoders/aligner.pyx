"""Lays another tokenizer's tokens over their text, as the gaps and cases that restore it.

No file holds the result. It lets the compressor's models price what the tokenizer dropped.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

from ..codecs.words.case_match cimport NO_MATCH, case_at
from ..codecs.words.letter_case cimport AS_SPELLED
from ..codecs.words.parsed_text cimport LONGEST_STRING, ParsedText
from ..runtime.buffer cimport Buffer
from ..runtime.string_table cimport StringTable

cdef enum:
    REPLACES = 0  # starts a gap that stands for its token as well
    SLACK = 8     # a StringTable reads whole words

LONGEST = LONGEST_STRING


cdef int fill(StringTable table, list strings) except -1:
    cdef bytes string
    for string in strings:
        table.append(string, len(string))
    return 0


def align(
    bytes text not None,
    const uint32_t[::1] ids not None,
    const int64_t[::1] bounds not None,
    list spellings not None,
    const uint8_t[::1] clings not None,
    uint32_t[::1] gaps not None,
    uint8_t[::1] cases not None,
):
    """Write each token's case and the number of the gap before it, and return the different gaps.

    Token i is sought from `bounds[i]` to `bounds[i + 1]`, which ascend within the text. For a
    type that `clings` to the token before it, a space and an empty gap change places. So a space
    is the usual gap under every tokenizer.
    """
    cdef StringTable words = StringTable(), spaces = StringTable()
    cdef Buffer scratch = Buffer()
    cdef const uint8_t* data = text
    cdef const uint8_t* word
    cdef uint8_t* gap
    cdef size_t length = len(text), done = 0, i, at, limit, size, n
    cdef int case
    fill(words, spellings)
    with nogil:
        for i in range(<size_t>ids.shape[0]):
            word, size = words.spelling(ids[i]), words.size_of(ids[i])
            at, limit = max(<size_t>bounds[i], done), max(<size_t>bounds[i + 1], done)
            case = case_at(data + at, length - at, word, size)
            while case == NO_MATCH and at < limit and size <= LONGEST_STRING:
                at += 1
                case = case_at(data + at, length - at, word, size)
            scratch.reserve(limit - done + size + 1 + SLACK, 1)
            gap = <uint8_t*>scratch.data
            if case != NO_MATCH and not (at > done and data[done] == REPLACES):
                n = at - done
                memcpy(gap, data + done, n)
                if clings[ids[i]] and (n == 0 or n == 1 and gap[0] == 0x20):
                    gap[0], n = 0x20, 1 - n
                done = at + size
            else:
                while limit > done and data[limit - 1] in b" \t\n":
                    limit -= 1
                gap[0], n, case = REPLACES, 1 + limit - done, AS_SPELLED
                memcpy(gap + 1, data + done, n - 1)
                done = limit
            gaps[i], cases[i] = spaces.intern(gap, n), case
    return [spaces.spelling(i)[:spaces.size_of(i)] for i in range(spaces.size)]


def parsed_text(
    const uint32_t[::1] ids not None,
    const uint32_t[::1] gaps not None,
    const uint8_t[::1] cases not None,
    list words not None,
    list spaces not None,
):
    """There must be a token, and no string longer than LONGEST."""
    cdef size_t n = ids.shape[0]
    cdef ParsedText text = ParsedText(0, n, len(words) + len(spaces))
    fill(text.words, words)
    fill(text.spaces, spaces)
    memcpy(text.ids.reset(n, sizeof(uint32_t)), &ids[0], n * sizeof(uint32_t))
    memcpy(text.gaps.reset(n, sizeof(uint32_t)), &gaps[0], n * sizeof(uint32_t))
    memcpy(text.cases.reset(n, sizeof(uint8_t)), &cases[0], n)
    text.size = text.words.text.size + text.spaces.text.size
    text.n_tokens, text.n_words, text.n_spaces = n, len(words), len(spaces)
    return text
