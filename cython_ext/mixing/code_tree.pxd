# A prefix code that grows as symbols appear. A new symbol states its class and depth, and takes
# the first free leaf there, so a node with one child so far costs no decision.

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .bit_coder cimport BitCoder, Tally
from .buffer cimport Buffer
from .code_plan cimport N_CLASSES, CodePlan
from .machine cimport Quad

cdef enum:
    LEAF = 1 << 30  # a link is 0 (nothing yet), a node's index, or LEAF + a symbol
    MAX_DEPTH = 63
    RANK_WIDTH = 6


cdef struct Node:
    Quad weights[2]  # this node's share of the mixer's weights
    float bias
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
    cdef CodePlan plan     # None in a decoder
    cdef uint32_t escape   # the symbol that announces a new one; also the number of others
    cdef Buffer nodes      # node 0 only links to the root
    cdef Buffer codes      # Code by symbol
    cdef bint has_classes
    cdef uint32_t opened_classes  # as a set of bits
    cdef Vacancies for_classes
    cdef Vacancies in_class[N_CLASSES]
    cdef Tally rank_tallies[1 << RANK_WIDTH]
    cdef Tally class_tallies[N_CLASSES][N_CLASSES]

    # Code where a new symbol belongs, and put it there. It moves `nodes.data`.
    cdef int add(self, BitCoder coder, uint32_t symbol, uint8_t class_before) except -1 nogil
