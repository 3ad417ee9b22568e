"""Context mixing over tokens."""

cimport cython
from libc.stdint cimport uint32_t

from ...mixing.bit_coder cimport DECODING, BitCoder, tick
from ...mixing.code_plan cimport CLASS_WIDTH
from ...mixing.code_tree cimport CodeTree
from ...mixing.effort cimport Effort
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport aligned_table, combine, table_bits
from ...mixing.match_model cimport follow_match, match_strength, start_match_model
from ...mixing.symbol_model cimport SymbolModel
from ...mixing.tree_model cimport code_of
from ...runtime.buffer cimport Buffer
from ...runtime.hints cimport prefetch
from ..words.parsed_text cimport ParsedText

cdef enum:
    FOUR_CLASSES = (1 << 4 * CLASS_WIDTH) - 1
    ENOUGH_MATCH = 8
    LONG_MATCH = 24  # a better guess than the pair's follower
    STEADY_RUN = 8   # a follower that outlives one exception


cdef inline Successor* pair_entry(MixTokenModel model, uint32_t pair) noexcept nogil:
    return model.pairs + (pair >> model.pair_shift)


cdef inline void fetch(MixTokenModel model, uint32_t last, uint32_t pair) noexcept nogil:
    prefetch(pair_entry(model, pair))
    model.symbols.expect(0, combine(0, last))
    model.symbols.expect(1, pair)


cdef inline void update_successor(Successor* successor, uint32_t token) noexcept nogil:
    cdef uint32_t run = successor.run, same = -<uint32_t>(token == successor.token)
    cdef uint32_t steady = -<uint32_t>(run >= STEADY_RUN)
    successor.run = (run + (run < LONGEST_RUN)) & same | run // 4 & steady & ~same
    successor.token = successor.token & steady | token & ~steady


@cython.final
cdef class MixTokenModel:
    def __cinit__(self, BitCoder coder not None, CodeTree tree not None, Effort effort not None):
        self.symbols = SymbolModel(coder, tree, effort.n_contexts, True)
        self.effort, self.gate_odds = effort, effort.gate_odds
        self.match_memory, self.successors, self.pair_memory = Buffer(), Buffer(), Buffer()
        self.successors.reset(tree.escape + 1, sizeof(uint32_t))

    cdef int start(self, const uint32_t* ids, size_t count) except -1 nogil:
        cdef int pair_bits = table_bits(count // 2, 8, self.effort.most_pair_bits)
        self.symbols.start(ids, count, self.effort.line_bits(count, 8))
        self.pairs = <Successor*>aligned_table(self.pair_memory, sizeof(Successor) << pair_bits)
        self.pair_shift = 32 - pair_bits
        return start_match_model(&self.match, self.match_memory, count, self.effort.most_match_bits)

    cdef void set_contexts(self, const uint32_t* ids) noexcept nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        contexts[0], contexts[1] = combine(0, self.last), self.pair
        contexts[2] = combine(0, self.classes & FOUR_CLASSES)
        contexts[3] = combine((<uint32_t*>self.successors.data)[self.last],
                              pair_entry(self, self.pair).token)
        self.symbols.strength = match_strength(&self.match)
        self.symbols.expected = ids[self.match.position]

    cdef void move_past(self, uint32_t token) noexcept nogil:
        cdef bint has_code = code_of(self.symbols, token).path != 0
        cdef uint32_t last = token if has_code else self.symbols.tree.escape
        self.pair, self.last = combine(self.last, last), last
        fetch(self, last, self.pair)
        self.symbols.last_class = code_of(self.symbols, token).group
        self.classes = self.classes << CLASS_WIDTH | self.symbols.last_class

    cdef int code(self, uint32_t* ids, uint32_t position) except -1 nogil:
        cdef uint32_t token = ids[position], last = self.last, pair = self.pair
        cdef Successor* successor = pair_entry(self, pair)
        cdef uint32_t expected = ids[self.match.position], length = self.match.length
        cdef uint32_t guess = expected if length >= LONG_MATCH else successor.token
        cdef Gate* gate = &self.gates[successor.run * (guess == successor.token)][
            (1 + length // 4) * (guess == expected)
        ]
        tick(self.symbols.coder)
        if self.symbols.coder.direction != DECODING:
            fetch(self, token, combine(last, token))
        if is_open(gate, self.gate_odds) and code_hit(self.symbols.coder, gate, token == guess):
            token = guess
        else:
            self.set_contexts(ids)
            token = self.symbols.code(token)
        ids[position] = token

        self.move_past(token)
        update_gate(gate, token == guess)
        update_successor(successor, token)
        (<uint32_t*>self.successors.data)[last] = self.last
        follow_match(&self.match, ids, position + 1, combine(pair, token), ENOUGH_MATCH)
        return 0


def code_tokens(BitCoder coder not None, ParsedText text not None, Effort effort not None):
    """Code the token ids of a block of words."""
    cdef CodeTree tree = CodeTree(coder, text.n_words, effort.class_rounds)
    cdef MixTokenModel model = MixTokenModel(coder, tree, effort)
    cdef uint32_t* ids = <uint32_t*>text.ids.data
    cdef uint32_t i
    with nogil:
        model.start(ids, text.n_tokens)
        for i in range(text.n_tokens):
            model.code(ids, i)
