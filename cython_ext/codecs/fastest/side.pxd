cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef enum:
    MOST_LENGTH = 24  # bits of a side number, after its leading one
    N_EXPECTATIONS = 16
    N_NEIGHBOURHOODS = 6

    MOST_WIDTH = 18       # plain bits in a bin that is in use
    VALUE_BITS = 24
    MOST_PRECISION = 14   # so that a symbol and its plain bits take at most 32 bits
    MOST_BINS = 1 << 13   # in an alphabet
    MOST_LEVEL = 1 << 12
    N_STATES = 4          # of the rANS coder, which take turns


cdef enum SideModel:  # what a side number says. Each has probabilities of its own
    SIZE
    CHOICE
    TAG
    WIDTH
    LEVEL = WIDTH + VALUE_BITS + 1
    N_SIDE_MODELS = LEVEL + N_EXPECTATIONS * N_NEIGHBOURHOODS


cdef struct Bin:
    # A range of values that share a symbol.
    uint32_t first
    uint8_t width  # plain bits that tell its values apart
    uint8_t tag    # the context of the next entry, or a kind of copy


cdef struct Alphabet:
    Bin* bins
    uint32_t count


cdef struct SideInterval:
    uint32_t low
    uint32_t high
    uint32_t code  # a reader's place in it
    uint8_t* at
    uint8_t* end


@cython.final
cdef class SideCoder:
    """Codes sizes, choices and tables in either direction, with an adaptive binary coder.

    Each method takes what a writer has, and returns or fills in what a reader finds.
    """
    cdef bint is_writing
    cdef SideInterval interval
    cdef int64_t budget
    cdef uint32_t counters[N_SIDE_MODELS][2 * MOST_LENGTH + 2]

    cdef void start(self, uint8_t* stream, size_t size) noexcept nogil
    # A writer's end of the stream, or NULL if it had no room.
    cdef uint8_t* finish(self) noexcept nogil
    # Count work against the block's limit.
    cdef int spend(self, size_t units) except -1 nogil
    cdef int code_number(self, int model, uint32_t number, uint32_t most) except -1 nogil
    # The widths of bins that follow each other from zero.
    cdef int code_widths(self, Bin* bins, uint32_t count) except -1 nogil
    cdef int code_tags(self, Alphabet alphabet, uint32_t n_contexts) except -1 nogil
    # The table of a list of `count` entries. `totals`, with a place for each bin and one more,
    # starts as zeros for each set of lists. The levels are replaced by frequencies.
    cdef int code_table(
        self, Alphabet alphabet, uint32_t count, uint16_t* levels, uint64_t* totals
    ) except -1 nogil


# Raise DamagedError.
cdef int reject(const char* reason) except -1 nogil
# The bits of the frequencies in a list of `count` entries.
cdef uint32_t precision_for(uint32_t count) noexcept nogil
