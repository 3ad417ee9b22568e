cimport cython
from libc.stdint cimport int64_t, uint16_t, uint32_t

from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from .columns cimport Columns
from .decisions cimport Decider
from .plan cimport MOST_KEYS, Item, Plan
from .values cimport Value
from .vocabulary cimport Vocabulary

cdef enum:  # the routes. Those below MOST_KEYS are the guesses
    NO_ROUTE = 15
    RECENT = MOST_KEYS
    KNOWN
    NEW_WORD
    NUMBER


cdef enum:  # topics, spaced by more than the length of an integer
    RANK_TOPIC = 100
    INDEX_TOPIC = 200
    FORM_TOPIC = 300
    GUESS_TOPIC = 400


cdef struct Recall:
    # The value that came last with some key.
    int64_t number
    uint16_t form
    uint16_t streak  # as for N_STREAKS; 0 if the key is new
    uint32_t key


@cython.final
cdef class ValueModel:
    cdef BitCoder coder
    cdef Plan plan
    cdef Vocabulary vocabulary
    cdef Columns columns
    cdef Decider decider
    cdef Buffer recall_memory, column_memory, pool_memory, word_memory, recent_memory, season_memory
    cdef Recall* recalls
    cdef Value wrong[MOST_KEYS]  # the guesses at the value at hand, which all differ
    cdef uint32_t n_wrong

    # Code the next value of a column, and put it in `value`. A decoder has no item.
    cdef int code(self, uint32_t column_number, Item* item, Value* value) except -1 nogil
