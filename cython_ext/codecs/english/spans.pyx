"""Says where in a text each of its bits was spent."""

from cpython.unicode cimport Py_UNICODE_ISALNUM, Py_UNICODE_ISSPACE
from libc.stdint cimport int64_t, uint32_t

from ...runtime.buffer cimport Buffer
from ..words.parsed_text cimport string_at
from .shapes cimport width_of
from .text cimport EnglishText
from .vocabulary cimport PARAGRAPH

cdef enum:
    LEAST_RUN = 4  # of marks that count as one token


cdef struct TokenSpan:
    int64_t start, end  # in characters
    double bits, layout_bits
    int64_t unseen


cdef inline void absorb(TokenSpan* span, const TokenSpan* following) noexcept:
    span.end, span.unseen = following.end, span.unseen | following.unseen
    span.bits += following.bits
    span.layout_bits += following.layout_bits


cdef inline bint is_alphanumeric(uint32_t code) noexcept:
    """Python would look ASCII up too, in four tables."""
    if code >= 128:
        return Py_UNICODE_ISALNUM(code)
    return ((code | 32) - <uint32_t>c"a" < 26) | (code - <uint32_t>c"0" < 10)


def spans(EnglishText text not None, str characters not None, const double[::1] costs, double cap):
    """A `TokenSpan` for each token, with `BlockCoder.measure`'s costs if there are any.

    Returns them, the sum of their bits, how many are unseen, and the sum if none may pass `cap`.
    A paragraph's end is the layout of the next token, or a token of its own if it is the last.

    The prior takes digits, Han and marks one at a time, and each costs less than an English word.
    Counted so, a hex dump would have a lower perplexity than prose. So a run of letters and digits
    is one token here, and so is a long run of marks.
    """
    cdef Buffer memory = Buffer()
    cdef TokenSpan* found = <TokenSpan*>memory.reset(text.n_tokens, sizeof(TokenSpan))
    cdef TokenSpan span = TokenSpan(0, 0, 0, 0, 0)
    cdef uint32_t token, gap
    cdef Py_UCS4 first
    cdef size_t n = 0, run = 0, i  # the run of marks starts at found[run]
    cdef int64_t last = len(characters) - 1, unseen = 0
    cdef double total = 0, capped = 0, before = 0
    cdef bint touches
    if costs is not None and <size_t>costs.shape[0] != 2 * text.n_tokens:
        raise ValueError("the costs must be those of the text")
    for i in range(text.n_tokens):
        token, gap = (<uint32_t*>text.tokens.data)[i], (<uint32_t*>text.gaps.data)[i]
        if costs is not None:
            span.bits, span.layout_bits, before = costs[2 * i + 1], costs[2 * i] + before, 0
        if token == PARAGRAPH and i + 1 < text.n_tokens:
            before = span.bits + span.layout_bits
            continue
        span.start = span.end + width_of(string_at(text.spaces, gap))
        touches = n > 0 and span.start == span.end
        span.end = span.start + width_of(text.spelling(token, text.forms.data[i]))
        span.unseen = token >= text.vocabulary.n_symbols
        found[n], n = span, n + 1
        if touches and span.start == span.end and token != PARAGRAPH:  # the rest of a character
            n -= 1
            absorb(found + n - 1, found + n)
            continue
        first = " " if token == PARAGRAPH else characters[min(span.start, last)]
        if is_alphanumeric(first) or Py_UNICODE_ISSPACE(first):
            if touches and is_alphanumeric(first) and is_alphanumeric(
                characters[min(span.start - 1, last)]
            ):
                n -= 1
                absorb(found + n - 1, found + n)
            run = n
        elif not touches:
            run = n - 1
        elif span.end - found[run].start >= LEAST_RUN:
            while n > run + 1:
                n -= 1
                absorb(found + n - 1, found + n)
    for i in range(n):
        total, unseen = total + found[i].bits + found[i].layout_bits, unseen + found[i].unseen
        capped += min(found[i].bits + found[i].layout_bits, cap)
    return memory.data[:n * sizeof(TokenSpan)], total, unseen, capped
