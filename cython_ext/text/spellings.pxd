from libc.stdint cimport uint32_t

from .bit_coder cimport BitCoder
from .vocabulary cimport Vocabulary


# Code the `n_strings` strings of a vocabulary; a decoder's starts empty. `ids` is a stream that
# brings them in one by one, or NULL. They may hold `most_bytes` in all.
cdef int code_spellings(
    BitCoder coder, Vocabulary vocabulary, uint32_t n_strings, const uint32_t* ids, size_t n_ids,
    size_t most_bytes, bint fast,
) except -1
