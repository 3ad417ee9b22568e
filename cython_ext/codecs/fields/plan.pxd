# The plan in a block's header: everything that the encoder chose. A decoder only follows it.

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from .formats cimport Format
from .values cimport Value

cdef enum:
    MOST_COLUMNS = 8192  # and as many pools, recipes and formats
    MOST_SOURCES = 3
    MOST_KEYS = 4
    MOST_CONTEXTS = 8
    MOST_TERMS = 8
    MOST_WINDOW_BITS = 5
    N_TURNS = 64
    LONGEST_PERIOD = 2047
    TEMPLATES = 0        # the column, and the pool, whose values are the records' templates
    HOLE = 0             # the byte that stands for a value in a template


cdef enum:  # the tracks
    NOTHING
    OWN
    POOL
    STREAM
    FIRST_COLUMN  # column c has the track FIRST_COLUMN + c


cdef enum:  # who shares what a context has learnt
    BY_COLUMN
    BY_POOL
    BY_BLOCK


cdef struct ValueRef:
    uint32_t track
    uint32_t age
    uint32_t view  # a term reads the amount instead


cdef struct Context:
    ValueRef sources[MOST_SOURCES]  # up to the first of NOTHING
    uint32_t scope


cdef struct Term:
    # weight * (plus - minus) * times / over, without the operands that are NOTHING
    ValueRef plus, minus, times, over
    float weight


cdef struct Recipe:
    # How to predict a value. Any number of columns may share one.
    uint32_t n_keys, n_contexts, n_terms
    Context keys[MOST_KEYS]          # each guesses the value that came last with it
    Context contexts[MOST_CONTEXTS]  # each counts the decisions made in it
    Term terms[MOST_TERMS]           # their sum is the amount that is expected
    uint32_t by_guess  # as bits: the contexts that also see which value is being guessed
    uint32_t depth     # the bits of an error that are modelled, below its top one
    # Whether errors grow with the expected number, whose bit length less 32 then adds to the width.
    uint32_t is_relative


cdef struct ColumnPlan:
    uint32_t recipe
    uint32_t pool
    uint32_t turn         # a record's values are coded by turn, then from left to right
    uint32_t error_width  # the usual bit length of an error
    uint32_t index_width  # and of a known word's index
    uint32_t period       # in values, or 0


cdef struct Pool:
    # Columns that share their words and recent values.
    uint32_t usual_form
    uint32_t word_bits    # it has fewer than 2^word_bits words
    uint32_t window_bits  # it keeps the last 2^window_bits - 1 distinct values
    uint32_t is_prose     # whether its new words come from the prose, and are not spelled


cdef struct Slot:
    uint32_t column
    uint32_t end  # where its hole is in the template
    uint32_t due  # which of the template's slots is coded in this one's place in the order


@cython.final
cdef class Plan:
    cdef uint32_t size       # of the block
    cdef bint is_deep        # the codec's, and not in the header
    cdef uint32_t n_values   # with the templates and the listed values
    cdef uint32_t n_spelled  # bytes and ends of words, at most
    cdef uint32_t counter_bits, key_bits, gate_odds, spelling_effort
    cdef uint32_t prose_end  # the byte after each word of the prose
    cdef uint32_t n_formats, n_recipes, n_columns, n_pools, n_templates
    cdef Buffer formats, recipes, columns, pools
    cdef StringTable templates
    cdef Buffer slots        # of all templates
    cdef Buffer first_slots  # by template, and one more
    cdef StringTable words   # the patterns, then the words in the order of their coming

    cdef inline Format* format(self, uint32_t form) noexcept nogil:
        return <Format*>self.formats.data + form

    cdef inline Recipe* recipe(self, uint32_t number) noexcept nogil:
        return <Recipe*>self.recipes.data + number

    cdef inline ColumnPlan* column(self, uint32_t number) noexcept nogil:
        return <ColumnPlan*>self.columns.data + number

    cdef inline Pool* pool(self, uint32_t number) noexcept nogil:
        return <Pool*>self.pools.data + number

    cdef inline Slot* slots_of(self, uint32_t template) noexcept nogil:
        """They end where those of the next template start."""
        return <Slot*>self.slots.data + (<uint32_t*>self.first_slots.data)[template]

    # Give the next template a slot for each hole. Their columns are left at 0.
    cdef Slot* add_slots(self, const uint8_t* template, uint32_t size) except NULL nogil
    # Work out each slot's `due` from the turns of the columns.
    cdef void order_slots(self) noexcept nogil


# Limits by the size of the block. They bound a decoder's memory.

cdef inline uint32_t most_columns(uint32_t size) noexcept nogil:
    return min(size // 32 + 64, <uint32_t>MOST_COLUMNS)


cdef inline uint32_t most_words(uint32_t size) noexcept nogil:
    """It holds for listed values, and for the amounts that seasons keep, as well."""
    return min(size, size // 8 + (1 << 16)) + 64


cdef inline uint32_t most_slots(uint32_t size) noexcept nogil:
    return min(size, size // 32 + (1 << 15))


cdef struct PoolItem:
    # One distinct value of a pool. A word that has not come yet has the number -1, and the form
    # of its noise if it is noise.
    Value value
    uint32_t string
    uint32_t index  # of a word in its pool, once it has come


@cython.final
cdef class Contents:
    """What an encoder hands to the model."""
    cdef StringTable strings
    cdef Buffer items
    cdef Buffer cells    # the items' numbers, in the order of coding
    cdef Buffer spelled  # all that may be spelled, as for FieldSpeller

    cdef inline PoolItem* item(self, uint32_t number) noexcept nogil:
        return <PoolItem*>self.items.data + number
