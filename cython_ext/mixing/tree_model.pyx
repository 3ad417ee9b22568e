"""What the models over a growing code tree share."""

from libc.stdint cimport uint32_t

from .bit_coder cimport BitCoder, fail
from .code_tree cimport CodeTree


cdef class TreeModel:
    def __cinit__(
        self, BitCoder coder not None, CodeTree tree not None, int n_contexts, bint in_order
    ):
        self.coder, self.tree, self.n_contexts, self.in_order = coder, tree, n_contexts, in_order

    cdef int start(self, const uint32_t* symbols, size_t count, int line_bits) except -1 nogil:
        raise NotImplementedError

    cdef int code(self, uint32_t symbol) except -1 nogil:
        raise NotImplementedError

    cdef int learn(self, uint32_t symbol) except -1 nogil:
        raise NotImplementedError

    cdef int admit(self, uint32_t symbol) except -1 nogil:
        cdef uint32_t escape = self.tree.escape
        if self.n_seen == escape:
            return escape if self.open_ended else fail("it has more symbols than it declares")
        symbol = self.n_seen if self.in_order else self.coder.code_below(symbol, escape - 1)
        self.n_seen += 1
        self.tree.add(symbol, self.last_class)
        if code_of(self, symbol).path:
            self.learn(symbol)
        return symbol
