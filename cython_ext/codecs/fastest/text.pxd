from libc.stdint cimport uint8_t, uint32_t

from .sequence cimport StaticReader

cdef enum TextMethod:
    AS_BYTES
    AS_WORDS
    AS_RECORDS
    AS_STORED    # only at depth 0
    AS_SECTIONS  # only for a whole block, or a part of one with base64
    AS_BASE64    # only for a whole block

cdef enum:
    MOST_DEPTH = 2  # of records within records

# Writes `size` bytes to `out`, and may spoil the SLACK after them.
ctypedef int (*TextReader)(
    StaticReader reader, uint8_t* out, uint32_t size, int depth
) except -1 nogil
