cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from ...mixing.bit_coder cimport BitCoder
from ...mixing.gate cimport Gate
from ...mixing.histories cimport HistoryTables
from ...runtime.buffer cimport Buffer
from .indexed_text cimport IndexedText, MatchCursor
from .line_state cimport N_CONTEXTS, LineState
from .mixer cimport MixerState
from .sparse_table cimport LINE_ENTRIES, SparseTable
from .tables cimport DictionaryTables

cdef enum:
    RECENT_LINES = 128
    RECENT_KEYS = 1024
    STREAK_BITS = 15
    LONGEST_STREAK = 63


cdef struct UpdateMode:
    # What is learnt for good. With none of it, the dictionary's tables are only read.
    float rate  # of the weights
    bint histories
    bint text
    bint streaks


@cython.final
cdef class OnePassModel:
    """A place in one text, and what that text has added to the dictionary's tables."""
    cdef DictionaryTables known
    cdef BitCoder coder  # None: only learn
    cdef UpdateMode learning

    cdef IndexedText recent  # its text is a line end, and then the bytes since `forget`
    cdef Buffer text_memory
    cdef SparseTable recent_table
    cdef uint16_t recent_entries[RECENT_LINES * LINE_ENTRIES]
    cdef uint32_t recent_index[RECENT_KEYS]
    cdef LineState line
    cdef MatchCursor cursors[2]  # in the known text and the recent one
    cdef uint8_t streaks[1 << STREAK_BITS]  # of right guesses, by template and guess
    cdef Gate gates[LONGEST_STREAK + 1]

    cdef uint32_t contexts[N_CONTEXTS]
    cdef uint32_t keys[N_CONTEXTS]  # of the contexts' lines for this part of the tree
    cdef uint16_t* lines[N_CONTEXTS]
    cdef MixerState mixer
    cdef HistoryTables histories
    cdef const int32_t* p0_table

    # Begin a record, as if no other had come before it.
    cdef void restart(self) noexcept nogil
    # Forget the recent text alone, and stay at the same place in the line.
    cdef void forget(self) noexcept nogil
    # `left` counts this byte and those to come, or is 0 if the decoder does not know that.
    cdef int code_byte(self, uint32_t byte, uint32_t left) except -1 nogil
    # After a line end: whether it is the record's end.
    cdef bint code_end(self, bint end) noexcept nogil
