cimport cython
from libc.stdint cimport uint8_t, uint32_t

from .bit_coder cimport BitCoder
from .buffer cimport Buffer
from .code_tree cimport Code, CodeTree
from .histories cimport N_HISTORIES, HistoryTables
from .machine cimport Quad

cdef enum:
    FEW_CONTEXTS = 2
    MANY_CONTEXTS = 6
    N_INPUTS = 8   # the node's own history, the expected symbol, and the contexts
    N_STAGES = 3   # slots along a path that are told apart; deeper ones count as the last
    N_LEVELS = 16  # likewise for decisions


cdef struct Rates:
    # Steps of gradient descent.
    float logits
    float node_bias
    float node_weights
    float level_weights
    float history_weights
    float shared_weights


cdef struct Mixer:
    # An input is a learnt logit for its history. Its weight is the sum of one from the node and
    # one from each set below.
    float logits[N_STAGES][N_INPUTS][N_HISTORIES]
    Quad shared[2]
    Quad by_level[N_LEVELS][8][2]  # and by which of the inputs 1 to 3 have seen anything
    Quad by_history[N_HISTORIES][2]  # of context 1


@cython.final
cdef class SymbolModel:
    """Codes symbols as paths in a code tree, mixing what several contexts have seen."""
    # The caller sets these before each symbol.
    cdef uint32_t contexts[MANY_CONTEXTS]  # hashes
    cdef uint32_t expected                 # a guess at the symbol
    cdef uint32_t strength                 # the kind of guess, below 256; 0 if there is none

    cdef BitCoder coder
    cdef CodeTree tree
    cdef int n_contexts
    cdef bint in_order      # symbols are numbered by first appearance, so new ones need no name
    cdef uint32_t n_seen
    cdef uint8_t last_class
    cdef double tree_bits   # the part of coder.bits that described the tree
    cdef Rates rates
    cdef Mixer mixer
    cdef HistoryTables histories
    cdef Buffer memory
    cdef uint8_t* slots
    cdef int shift

    # Call once. A decoder passes the `count` of symbols to come, but not the symbols.
    cdef int start(
        self, const uint32_t* symbols, size_t count, int class_rounds, int line_bits
    ) except -1 nogil
    # Any damage gives a symbol in range, or DamagedError.
    cdef int code(self, uint32_t symbol) except -1 nogil

    cdef inline uint8_t class_of(self, uint32_t symbol) noexcept nogil:
        return (<Code*>self.tree.codes.data)[symbol].group
