"""Sizes the streams of a block of words, and takes in ids that were decoded elsewhere."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from ...mixing.bit_coder cimport DECODING, BitCoder, fail
from .parsed_text cimport ParsedText


def code_counts(BitCoder coder not None, ParsedText text not None):
    """Code the numbers of tokens, distinct tokens and distinct gaps."""
    cdef size_t n_tokens = coder.code_number(text.n_tokens)
    cdef size_t n_words = coder.code_number(text.n_words)
    cdef size_t n_spaces = coder.code_number(text.n_spaces)
    if not (0 < n_words <= n_tokens <= text.most_tokens and 0 < n_spaces <= n_tokens
            and n_words + n_spaces <= text.most_types):
        fail("its counts of tokens are impossible")
    if coder.direction == DECODING:
        text.ids.reset(n_tokens, sizeof(uint32_t))
        text.gaps.reset(n_tokens, sizeof(uint32_t))
        text.cases.reset(n_tokens, sizeof(uint8_t))
        text.n_tokens, text.n_words, text.n_spaces = n_tokens, n_words, n_spaces


def set_tokens(ParsedText text not None, const uint32_t[::1] ids not None):
    """Take token ids that another predictor has decoded."""
    cdef size_t count = ids.shape[0], i
    cdef uint32_t highest = 0
    for i in range(count):
        highest = max(highest, ids[i])
    if count != text.n_tokens or highest >= text.n_words:
        fail("its tokens do not match its counts")
    memcpy(text.ids.data, &ids[0], count * sizeof(uint32_t))
