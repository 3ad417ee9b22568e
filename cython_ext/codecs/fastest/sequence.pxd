cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .arena cimport Arena
from .side cimport N_STATES, Alphabet, Bin, SideCoder

# An entry holds a value above the tag of its bin.
cdef enum:
    TAG_BITS = 8
    MOST_CONTEXTS = 248
    MOST_ELEMENTS = (1 << 24) - 1  # in a sequence

    # The tags of copies, whose value is their length less one. They differ in how they name
    # their source.
    AT_DISTANCE = MOST_CONTEXTS
    AT_RANK = MOST_CONTEXTS + 1  # among the steps in this context
    AT_LAST_DISTANCE = MOST_CONTEXTS + 2
    AT_SECOND_DISTANCE = MOST_CONTEXTS + 3
    N_COPY_TAGS = 4
    PAST_END = 255

    N_LENGTH_CLASSES = 3  # each with a list of distances and a list of ranks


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


# Each of these leaves its result in the arena.
cdef int read_alphabet(StaticReader reader, Alphabet* alphabet) except -1 nogil
cdef int read_lists(
    StaticReader reader, Alphabet alphabet, Sequence* lists, uint32_t n_lists
) except -1 nogil
cdef int read_sequence(StaticReader reader, Sequence* sequence) except -1 nogil


cdef inline uint32_t length_class(uint32_t length) noexcept nogil:
    return (length > 1) + (length > 4)


cdef inline void add_copy_bins(Alphabet* alphabet, Alphabet lengths) noexcept nogil:
    cdef uint32_t tag, i
    for tag in range(AT_DISTANCE, AT_DISTANCE + N_COPY_TAGS):
        for i in range(lengths.count):
            alphabet.bins[alphabet.count] = Bin(lengths.bins[i].first, lengths.bins[i].width, tag)
            alphabet.count += 1
