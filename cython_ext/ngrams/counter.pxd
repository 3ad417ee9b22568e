from libc.stdint cimport uint32_t

# Ids are below both marks.
cpdef enum:
    HELD_OUT = 0x40000000  # on an id of the stream: the window after it tests the pooling
    PRUNED = 0x40000000    # on the word of an n-gram: it is not to be stored


cdef struct CountedNgram:  # an n-gram, among the extensions of its context
    uint32_t word
    uint32_t counts[2]  # in all the windows, and in those that are not held out
