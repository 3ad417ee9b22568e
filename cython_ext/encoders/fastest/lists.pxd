cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.side cimport Alphabet, SideCoder


cdef struct QueuedList:
    QueuedList* earlier
    const uint32_t* codes
    uint32_t count
    Alphabet alphabet
    uint16_t* frequencies
    const uint8_t* stored  # if not NULL, `count` bytes that go into the stream as they are


@cython.final
cdef class StaticWriter:
    """A payload in the making. rANS runs backwards, so its lists wait until the end."""
    cdef SideCoder side
    cdef uint8_t* side_stream
    cdef Arena arena  # for work
    cdef Arena queue  # for the lists
    cdef QueuedList* latest
    cdef uint64_t most_bits  # that the queued lists can take in the stream

    cdef bytes finish(self)


# Write the tables of some lists, from a row of `histogram` for each. `cursors` gets the places
# at which the caller is to put their codes.
cdef int queue_lists(
    StaticWriter writer, Alphabet alphabet, const uint32_t* histogram, uint32_t n_lists,
    uint32_t** cursors,
) except -1 nogil
# The bytes must stay where they are until the writer finishes.
cdef int queue_stored(StaticWriter writer, const uint8_t* stored, uint32_t count) except -1 nogil
cdef int write_alphabet(StaticWriter writer, Alphabet alphabet) except -1 nogil
