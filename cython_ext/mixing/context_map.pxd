# What many contexts have seen at a node of a code tree, as inputs for a mixer.
#
# As in PAQ's ContextMap, every context has a bit history there, and an adaptive table turns each
# history into a probability. The first few contexts, which should recur often, also have counters.

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from .histories cimport N_HISTORIES, HistoryTables, SlotTable
from .tree_model cimport MAX_CONTEXTS

cdef enum:
    N_GUESSES = 2
    N_COUNTED = 6
    MOST_HISTORIES = N_GUESSES + MAX_CONTEXTS
    N_DEPTH_STAGES = 4


cdef struct AdaptiveProbability:
    float p1  # the probability of a 1
    float rate


@cython.final
cdef class ContextMap:
    cdef int n_contexts  # at least N_COUNTED
    cdef int n_inputs
    cdef uint32_t histories[MOST_HISTORIES]  # the caller sets the guesses', which come first
    cdef uint8_t* slots[MAX_CONTEXTS]
    cdef uint32_t* counters[N_COUNTED]
    cdef AdaptiveProbability* chosen[MOST_HISTORIES]
    cdef AdaptiveProbability by_history[N_DEPTH_STAGES][MOST_HISTORIES][N_HISTORIES]
    cdef HistoryTables tables
    cdef Buffer slot_memory, counter_memory
    cdef SlotTable slot_table, counter_table

    cdef int start(self, int line_bits) except -1 nogil
    # Start fetching the slots below the node with this prefix, for both of its children.
    cdef void fetch(self, const uint32_t* contexts, uint32_t prefix) noexcept nogil
    # Take the slots of four levels, from the node with this prefix down.
    cdef void open(self, const uint32_t* contexts, uint32_t prefix) noexcept nogil
    # Write `n_inputs` inputs for a place in the slots. Histories are read apart in each setting.
    cdef void gather(self, uint32_t place, int stage, float* inputs) noexcept nogil
    # After `gather`. `p1` is the probability that a 1 was given in the end.
    cdef void learn(self, uint32_t place, bint bit, float p1) noexcept nogil
    # Without `gather`: only move the histories on.
    cdef void note(self, uint32_t place, bint bit) noexcept nogil
