from libc.stdint cimport uint8_t, uint64_t

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport select_below
from ...codecs.fastest.records cimport (
    AS_GUESSED, FIRST_STRING, NEW_STRING, STRING_CELL, ColumnFormat,
)
from .columns cimport RecordTable


# Set the source, the memory and the base of each column, and whether it is relative.
cdef int choose_guesses(Arena arena, const uint8_t* text, RecordTable* table) except -1 nogil


cdef inline uint64_t residual_of(
    const ColumnFormat* format, uint64_t value, uint64_t guess, bint is_new
) noexcept nogil:
    """`is_new` is for the first use of a string."""
    if format.is_relative:
        return value - guess
    cdef uint64_t residual = value + 1 - (value >> 63)
    if format.type == STRING_CELL:
        residual = select_below(0, is_new, NEW_STRING, value + FIRST_STRING)
    if format.source or format.memory_bits:
        return select_below(0, value ^ guess, residual, AS_GUESSED)
    return residual
