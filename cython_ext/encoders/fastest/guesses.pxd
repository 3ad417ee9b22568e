from libc.stdint cimport uint64_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.records cimport (
    AS_GUESSED, FIRST_STRING, NEW_STRING, STRING_CELL, ColumnFormat,
)
from .columns cimport RecordTable


# Set the source of each column, and whether it is keyed and relative.
cdef int choose_guesses(Arena arena, RecordTable* table) except -1 nogil


cdef inline uint64_t residual_of(
    const ColumnFormat* format, uint64_t value, uint64_t guess, bint is_new
) noexcept nogil:
    """`is_new` is for the first use of a string."""
    if format.is_relative:
        return value - guess
    if is_new:
        return NEW_STRING
    if value == guess and (format.source or format.is_keyed):
        return AS_GUESSED
    return value + FIRST_STRING if format.type == STRING_CELL else value + 1 - (value >> 63)
