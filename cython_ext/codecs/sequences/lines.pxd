from libc.stdint cimport uint8_t
from libc.string cimport memchr

cdef enum:  # the kinds of line
    TEXT = 0       # coded elsewhere, as are the names of reads
    BASES = 1
    PLUS = 2       # the plus sign alone
    PLUS_NAME = 3  # the plus sign, and the latest line of text without its first byte
    QUALITIES = 4  # as long as the latest line of bases
    KIND_BITS = 3


cdef inline size_t line_length(const uint8_t* start, const uint8_t* end) noexcept nogil:
    """Without the LF or CRLF that ends it."""
    cdef const uint8_t* stop = <const uint8_t*>memchr(start, c"\n", end - start)
    if stop == NULL:
        return end - start
    return stop - start - (stop > start and (stop - 1)[0] == c"\r")
