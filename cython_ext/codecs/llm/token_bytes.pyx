"""The bytes that each token stands for."""

cimport cython
from libc.stdint cimport uint32_t

cdef uint32_t LONGEST_TOKEN = 1 << 12


@cython.final
cdef class TokenBytes:
    def __cinit__(self, prior):
        cdef size_t n_tokens = prior.setting("n_tokens", int), token
        self.text = prior.array("token_bytes", "B")
        self.starts = prior.array("token_starts", "I", n_tokens + 1)
        for token in range(n_tokens):
            if not (self.starts[token] < self.starts[token + 1] <= <size_t>len(self.text)
                    and self.size(token) <= LONGEST_TOKEN):
                raise prior.damaged("one of its tokens is empty, too long or out of bounds")

    def spell(self, const uint32_t[::1] tokens not None):
        cdef bytearray text = bytearray()
        cdef uint32_t token
        for token in tokens:
            if token >= <size_t>len(self.starts) - 1:
                raise ValueError("a token is not in the vocabulary")
            text += (<const char*>self.start(token))[:self.size(token)]
        return bytes(text)
