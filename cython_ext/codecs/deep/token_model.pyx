"""The contexts of a block's tokens."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder
from ...mixing.code_plan cimport CLASS_WIDTH
from ...mixing.code_tree cimport CodeTree
from ...mixing.deep_model cimport DeepModel
from ...mixing.effort cimport Effort
from ...mixing.hashing cimport combine
from ...mixing.match_model cimport MatchModel, follow_match, match_strength, start_match_model
from ...mixing.tree_model cimport code_of
from ...runtime.buffer cimport Buffer
from ..words.parsed_text cimport ParsedText

cdef enum:
    COMMON_DEPTH = 9  # a token with a longer code than this says what the text is about


cdef struct SuccessorPair:
    # What came after a token, the last two times.
    uint32_t tokens[2]


@cython.final
cdef class DeepTokenModel:
    cdef DeepModel symbols
    cdef MatchModel matches[2]  # by the last four tokens, and by the last two
    cdef Buffer match_memory, long_match_memory, successor_pairs
    cdef uint32_t last[4]     # newest first. The escape stands for every token that occurs once
    cdef uint32_t content_words[2]   # the latest rare ones
    cdef uint32_t function_words       # the latest common ones, in a byte each
    cdef uint32_t classes

    def __cinit__(self, BitCoder coder, ParsedText text, Effort effort):
        cdef CodeTree tree = CodeTree(coder, text.n_words, effort.class_rounds)
        self.symbols = DeepModel(coder, tree, effort.n_contexts, True)
        self.match_memory, self.long_match_memory = Buffer(), Buffer()
        self.successor_pairs = Buffer()
        self.successor_pairs.reset(text.n_words + 1, sizeof(SuccessorPair))

    cdef inline void set_contexts(self, const uint32_t* ids, uint32_t position) noexcept nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        cdef const uint32_t* last = self.last
        cdef const SuccessorPair* pair_after = <SuccessorPair*>self.successor_pairs.data + last[0]
        cdef uint32_t pair = combine(last[1], last[0]), triple = combine(pair, last[2])
        contexts[0] = combine(0, last[0])
        contexts[1] = combine(0, last[1])
        contexts[2] = combine(0, self.classes & 0xFFF)
        contexts[3] = combine(0, self.content_words[0])
        contexts[4] = combine(0, self.function_words & 0xFFFF)
        contexts[5] = combine(0, 0)
        contexts[6] = combine(0, last[2])
        contexts[7] = combine(0, self.content_words[1])
        contexts[8] = pair
        contexts[9] = triple
        contexts[10] = combine(triple, last[3])
        contexts[11] = combine(last[0], last[2])
        contexts[12] = combine(last[0], self.classes >> CLASS_WIDTH & 0xFF)
        contexts[13] = combine(last[0], self.content_words[last[0] == self.content_words[0]])
        contexts[14] = combine(0, self.classes & 0xFFFFF)
        contexts[15] = combine(pair_after.tokens[0], pair_after.tokens[1])
        contexts[16] = combine(combine(last[1], last[2]), self.classes & 15)
        contexts[17] = combine(self.classes & 15, position >> 9)
        self.symbols.expected = ids[self.matches[0].position]
        self.symbols.strength = match_strength(self.matches)
        self.symbols.second_expected = ids[self.matches[1].position]
        self.symbols.second_strength = match_strength(self.matches + 1)
        self.symbols.selectors[0] = self.classes & 0xFF
        self.symbols.selectors[1] = min(last[0], 255U)

    cdef inline void move_past(self, const uint32_t* ids, uint32_t end) noexcept nogil:
        cdef uint32_t token = ids[end - 1], i
        cdef SuccessorPair* pair_after = <SuccessorPair*>self.successor_pairs.data + self.last[0]
        cdef uint64_t path = code_of(self.symbols, token).path
        for i in range(3, 0, -1):
            self.last[i] = self.last[i - 1]
        self.last[0] = token if path else self.symbols.tree.escape
        pair_after.tokens[1], pair_after.tokens[0] = pair_after.tokens[0], self.last[0]
        if path << COMMON_DEPTH + 1:
            self.content_words[1], self.content_words[0] = self.content_words[0], token
        elif path:
            self.function_words = self.function_words << 8 | combine(0, token) >> 24
        self.symbols.last_class = code_of(self.symbols, token).group
        self.classes = self.classes << CLASS_WIDTH | self.symbols.last_class
        cdef uint32_t hash = combine(self.last[1], token)
        follow_match(self.matches + 1, ids, end, hash, 3)
        hash = combine(combine(hash, self.last[2]), self.last[3])
        follow_match(self.matches, ids, end, hash, 24)


def code_tokens(BitCoder coder not None, ParsedText text not None, Effort effort not None):
    """Code the token ids of a block of words."""
    cdef DeepTokenModel model = DeepTokenModel(coder, text, effort)
    cdef uint32_t* ids = <uint32_t*>text.ids.data
    cdef uint32_t count = text.n_tokens, i
    with nogil:
        model.symbols.start(ids, count, effort.line_bits(8 * <size_t>count, 10))
        start_match_model(model.matches, model.match_memory, count, effort.most_match_bits)
        start_match_model(model.matches + 1, model.long_match_memory, count, effort.most_match_bits)
        for i in range(count):
            model.set_contexts(ids, i)
            ids[i] = model.symbols.code(ids[i])
            model.move_past(ids, i + 1)
