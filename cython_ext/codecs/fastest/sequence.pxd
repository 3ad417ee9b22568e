cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .arena cimport Arena
from .side cimport N_STATES, Alphabet, SideCoder

# An entry holds a value above the tag of its bin.
cdef enum:
    TAG_BITS = 8
    MOST_CONTEXTS = 248
    MOST_ELEMENTS = (1 << 24) - 1  # in a sequence

    # The tags of copies, whose value is their length less one.
    AT_NEW_DISTANCE = MOST_CONTEXTS
    AT_LAST_DISTANCE = MOST_CONTEXTS + 1
    N_COPY_TAGS = 2
    RECENT = MOST_CONTEXTS + 2  # the tag of a rare literal that is named by its age
    N_RECENT = 64               # rare literals that are remembered
    PAST_END = 255

    N_LENGTH_CLASSES = 3  # each with a list of distances
    SEQUENCE_WORK = 32    # besides one unit for each element


cdef struct Sequence:
    uint32_t* entries  # followed by one of PAST_END
    uint32_t count


@cython.final
cdef class StaticReader:
    """A payload on its way to being decoded."""
    cdef SideCoder side
    cdef Arena arena
    cdef uint64_t states[N_STATES]
    cdef const uint8_t* at
    cdef const uint8_t* end

    cdef int finish(self) except -1 nogil


# Leaves its result in the arena.
cdef int read_sequence(StaticReader reader, Sequence* sequence) except -1 nogil


cdef inline uint32_t length_class(uint32_t length) noexcept nogil:
    return (length > 3) + (length > 15)


# The bins of a sequence's lists: the literals, the ages, and the lengths for each tag of copies.
cdef int join_alphabets(
    Arena arena, Alphabet literals, Alphabet ages, Alphabet lengths, Alphabet* whole
) except -1 nogil
