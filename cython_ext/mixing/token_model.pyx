"""Context mixing over tokens."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from .bit_coder cimport DECODING, BitCoder
from .buffer cimport Buffer
from .code_plan cimport CLASS_WIDTH
from .code_tree cimport Code
from .hash_tables cimport aligned_table, combine, table_bits
from .matcher cimport follow_match, match_strength, start_matcher
from .symbol_model cimport SymbolModel

cdef enum:
    RARE_DEPTH = 11  # a token is rare if its code is this long, or it has none
    THREE_CLASSES = (1 << 3 * CLASS_WIDTH) - 1
    ONE_CLASS = (1 << CLASS_WIDTH) - 1


@cython.final
cdef class TokenModel:
    def __cinit__(self, BitCoder coder not None, uint32_t n_types, bint fast):
        self.symbols = SymbolModel(coder, n_types, True, fast)
        self.fast = fast
        self.match_memory, self.followers, self.pair_memory = Buffer(), Buffer(), Buffer()
        self.followers.reset(n_types + 1, sizeof(uint32_t))

    cdef int start(self, const uint32_t* ids, size_t count) except -1 nogil:
        cdef int pair_bits = table_bits(count // 2, 8, 20)
        if self.fast:
            self.symbols.start(ids, count, 2, table_bits(count // 8, 8, 17))
        else:
            self.symbols.start(ids, count, 5, table_bits(count, 8, 19))
            self.pair_followers = <uint32_t*>aligned_table(
                self.pair_memory, sizeof(uint32_t) << pair_bits
            )
            self.pair_shift = 32 - pair_bits
        return start_matcher(&self.matcher, self.match_memory, count)

    cdef int code(self, uint32_t* ids, uint32_t position) except -1 nogil:
        cdef uint32_t* contexts = self.symbols.contexts
        cdef uint32_t* follower = <uint32_t*>self.followers.data + self.recent[0]
        cdef uint32_t* pair_follower = NULL
        contexts[0] = combine(0, self.recent[0])
        contexts[1] = combine(self.recent[1], self.recent[0])
        if not self.fast:
            pair_follower = self.pair_followers + (contexts[1] >> self.pair_shift)
            contexts[2] = combine(0, self.classes & THREE_CLASSES)
            contexts[3] = combine(follower[0], pair_follower[0])
            contexts[4] = combine(self.rare, self.classes & ONE_CLASS)
            contexts[5] = combine(0, self.recent[1])
        self.symbols.strength = match_strength(&self.matcher)
        self.symbols.expected = ids[self.matcher.position]

        cdef uint32_t token = self.symbols.code(ids[position])
        if self.symbols.coder.direction == DECODING:
            ids[position] = token

        cdef uint64_t path = (<Code*>self.symbols.tree.codes.data)[token].path
        if not self.fast:
            follower[0] = pair_follower[0] = token
            self.classes = self.classes << CLASS_WIDTH | self.symbols.last_class
            self.rare = token if path == 0 or path << RARE_DEPTH else self.rare
        self.recent[1], self.recent[0] = self.recent[0], token
        follow_match(&self.matcher, ids, position + 1, combine(contexts[1], token), 8)
        return 0
