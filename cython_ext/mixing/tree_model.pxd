from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bit_coder cimport BitCoder
from .code_tree cimport Code, CodeTree

cdef enum:
    MAX_CONTEXTS = 22

cdef enum Role:  # of a walk down a code tree
    WRITE
    READ
    LEARN  # only update the histories


cdef class TreeModel:
    """Codes symbols as paths in a code tree. A subclass says how contexts predict each step."""
    # The caller sets these before each symbol.
    cdef uint32_t contexts[MAX_CONTEXTS]  # hashes
    cdef uint32_t expected                # a guess at the symbol
    cdef uint32_t strength                # the kind of guess, below 128; 0 if there is none
    cdef uint8_t last_class               # of the symbol before, to predict a new one's

    cdef BitCoder coder
    cdef CodeTree tree
    cdef int n_contexts
    cdef bint in_order    # symbols are numbered by first appearance, so new ones need no name
    cdef bint open_ended  # once all have appeared, the escape is a symbol like any other
    cdef uint32_t n_seen

    # Call once, with the symbols to come if the tree is to be planned, and the table's size.
    cdef int start(self, const uint32_t* symbols, size_t count, int line_bits) except -1 nogil
    # Any damage gives a symbol in range, or DamagedError.
    cdef int code(self, uint32_t symbol) except -1 nogil
    # After an escape: code which symbol is new, and where it goes in the tree.
    cdef int admit(self, uint32_t symbol) except -1 nogil
    # Let the present contexts know a symbol that has just been given a code.
    cdef int learn(self, uint32_t symbol) except -1 nogil


cdef inline Code* code_of(TreeModel model, uint32_t symbol) noexcept nogil:
    return <Code*>model.tree.codes.data + symbol


cdef inline uint64_t path_of(TreeModel model, uint32_t symbol) noexcept nogil:
    """The escape stands in for a symbol with no code."""
    cdef uint64_t path = code_of(model, symbol).path
    return path | code_of(model, model.tree.escape).path & -<uint64_t>(path == 0)
