cimport cython
from libc.stdint cimport int64_t, uint16_t, uint32_t

from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from .columns cimport Columns
from .counter_mixer cimport CounterMixer
from .plan cimport MOST_KEYS, Plan, PoolItem
from .values cimport Value
from .words cimport WordStore

cdef enum:  # the routes. Those below MOST_KEYS are the guesses
    NO_ROUTE = 15
    RECENT = MOST_KEYS
    KNOWN
    NEW_WORD
    NUMBER


cdef enum:  # salts for the contexts' hashes, spaced by more than the length of an integer
    RANK_SALT = 100
    INDEX_SALT = 200
    FORM_SALT = 300
    GUESS_SALT = 400


cdef struct KeyEntry:
    # The value that came last with some key.
    int64_t number
    uint16_t form
    uint16_t streak  # as for N_STREAKS; 0 if the key is new
    uint32_t key


@cython.final
cdef class ValueModel:
    cdef BitCoder coder
    cdef Plan plan
    cdef WordStore store
    cdef Columns columns
    cdef CounterMixer mixer
    cdef Buffer entry_memory, column_memory, pool_memory, word_memory, recent_memory, season_memory
    cdef KeyEntry* entries
    cdef Value wrong[MOST_KEYS]  # the guesses at the value at hand, which all differ
    cdef uint32_t n_wrong

    # Code the next value of a column, and put it in `value`. A decoder has no item.
    cdef int code(self, uint32_t column_number, PoolItem* item, Value* value) except -1 nogil
