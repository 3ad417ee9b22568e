"""The order of a block's streams. Each function encodes or decodes, as its coder does."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from .bit_coder cimport DECODING, BitCoder, fail
from .code_tree cimport CodeTree
from .parsed_text cimport ParsedText
from .token_model cimport TokenModel, class_rounds


def code_counts(BitCoder coder not None, ParsedText text not None, size_t most_types):
    """Code the number of tokens, and return the numbers of distinct tokens and gaps."""
    cdef size_t n_tokens = coder.code_number(text.n_tokens)
    cdef size_t n_words = coder.code_number(text.words.size)
    cdef size_t n_spaces = coder.code_number(text.spaces.size)
    if not (0 < n_words <= n_tokens <= text.size and 0 < n_spaces <= n_tokens
            and n_words + n_spaces <= most_types):
        fail("its counts of tokens are impossible")
    if coder.direction == DECODING:
        text.n_tokens = n_tokens
        text.ids.reset(n_tokens, sizeof(uint32_t))
        text.gaps.reset(n_tokens, sizeof(uint32_t))
        text.cases.reset(n_tokens, sizeof(uint8_t))
    return n_words, n_spaces


def code_tokens(BitCoder coder not None, ParsedText text not None, uint32_t n_words, bint fast):
    """Code the token ids with `mix`."""
    cdef TokenModel model = TokenModel(coder, CodeTree(coder, n_words, class_rounds(fast)), fast)
    cdef uint32_t* ids = <uint32_t*>text.ids.data
    cdef uint32_t i
    with nogil:
        model.start(ids, text.n_tokens)
        for i in range(text.n_tokens):
            model.code(ids, i)


def set_tokens(ParsedText text not None, const uint32_t[::1] ids not None, uint32_t n_words):
    """Take token ids that another predictor has decoded."""
    cdef size_t count = ids.shape[0], i
    cdef uint32_t highest = 0
    for i in range(count):
        highest = max(highest, ids[i])
    if count != text.n_tokens or highest >= n_words:
        fail("its tokens do not match its counts")
    memcpy(text.ids.data, &ids[0], count * sizeof(uint32_t))
