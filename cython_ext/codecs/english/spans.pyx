"""Says where in a text each of its bits was spent."""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from ...runtime.buffer cimport Buffer
from ..words.parsed_text cimport string_at
from .shapes cimport width_of
from .text cimport EnglishText
from .vocabulary cimport PARAGRAPH


def spans(EnglishText text not None, const double[::1] costs not None, int64_t start):
    """From BlockCoder.measure's costs, for a text that begins at character `start`.

    For each token but PARAGRAPH: the characters at which its gap and it end, as two int64; the
    bits of its gap and its own, as two doubles; and a byte for whether the vocabulary lacks it.
    """
    cdef Buffer ends = Buffer(), bits = Buffer(), unknown = Buffer()
    cdef int64_t* end
    cdef double* spent
    cdef double before = 0
    cdef uint32_t token, gap
    cdef size_t i
    if <size_t>costs.shape[0] != 2 * text.n_tokens:
        raise ValueError("the costs must be those of the text")
    with nogil:
        for i in range(text.n_tokens):
            token, gap = (<uint32_t*>text.tokens.data)[i], (<uint32_t*>text.gaps.data)[i]
            if token == PARAGRAPH:
                before += costs[2 * i + 1]
                continue
            end = <int64_t*>ends.extend(2, sizeof(int64_t))
            end[0] = start + width_of(string_at(text.spaces, gap))
            end[1] = start = end[0] + width_of(text.spelling(token, text.forms.data[i]))
            spent = <double*>bits.extend(2, sizeof(double))
            spent[0], spent[1], before = before + costs[2 * i], costs[2 * i + 1], 0
            (<uint8_t*>unknown.extend(1, 1))[0] = token >= text.vocabulary.n_symbols
    return bytes(ends), bytes(bits), bytes(unknown)
