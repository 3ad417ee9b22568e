"""The settings that trade a stream's size against its speed."""

cimport cython
from libc.stdint cimport uint32_t

from .symbol_model cimport SymbolModel


@cython.final
cdef class Effort:
    def __cinit__(
        self, *, int n_contexts, int symbols_per_line, int most_line_bits, int most_match_bits=0,
        int most_pair_bits=0, uint32_t gate_odds=0, int class_rounds=0, model=SymbolModel,
    ):
        self.model = model
        self.n_contexts, self.symbols_per_line = n_contexts, symbols_per_line
        self.most_line_bits, self.most_match_bits = most_line_bits, most_match_bits
        self.most_pair_bits = most_pair_bits
        self.gate_odds, self.class_rounds = gate_odds, class_rounds
