# A prefix code that grows as symbols appear. A new symbol states its class and depth, and takes
# the first free leaf there, so a node with one child so far costs no decision.

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from .bit_coder cimport BitCoder, BitCounts
from .code_plan cimport N_CLASSES, CodePlan

cdef enum:
    LEAF = 1 << 30  # a link is 0 (nothing yet), a node's index, or LEAF + a symbol
    MAX_DEPTH = 63
    RANK_WIDTH = 6


cdef struct CodeNode:
    int32_t bias
    uint32_t links[2]
    uint8_t history  # of the latest decisions here, in any context


cdef struct Code:
    uint64_t path   # the decisions from the top bit down, then a 1; all zero if there is no code
    uint8_t group


cdef struct Vacancy:
    uint64_t path
    uint32_t node
    uint8_t side
    uint8_t depth  # from the root


cdef struct Vacancies:
    # Splitting the deepest vacancy that will do leaves at most one at each depth.
    uint64_t depths  # as a set of bits; counted from the top of this subtree
    Vacancy at[MAX_DEPTH + 1]


@cython.final
cdef class CodeTree:
    cdef BitCoder coder    # for the shape of the tree
    cdef CodePlan plan     # None in a decoder
    cdef uint32_t escape   # the symbol that announces a new one; also the number of others
    cdef Buffer nodes      # node 0 only links to the root
    cdef Buffer codes      # Code by symbol
    cdef Buffer weights    # each node's share of the mixer's
    cdef int class_rounds  # 0 for a single class
    cdef bint contextual   # whether a new symbol's class is predicted from the one before
    cdef uint32_t opened_classes  # as a set of bits
    cdef Vacancies for_classes
    cdef Vacancies in_class[N_CLASSES]
    cdef BitCounts rank_counts[1 << RANK_WIDTH]
    cdef BitCounts class_counts[N_CLASSES][N_CLASSES]

    # Plan the tree for these symbols, unless it is being decoded, and add the escape.
    cdef int start(self, const uint32_t* symbols, size_t count) except -1 nogil
    # Code where a new symbol belongs, and put it there. It moves `nodes` and `weights`.
    cdef int add(self, uint32_t symbol, uint8_t class_before) except -1 nogil
