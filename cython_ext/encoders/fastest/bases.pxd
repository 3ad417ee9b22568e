# Finds how much of its start a string can borrow from another, its base.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...codecs.fastest.bits cimport load64, lowest_bit
from ...codecs.fastest.records cimport N_RISES, WHOLE_BASE
from .columns cimport TextSpan

cdef enum:
    ESCAPE_SIZE = 6  # as in \u00e9


cdef struct Borrowing:
    uint32_t head  # as the format has it
    TextSpan rest


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return (<uint8_t>((byte | 32) - c"a") < 26) | (byte >= 128)


cdef inline bint cuts_word(const uint8_t* string, size_t at) noexcept nogil:
    """Whether a cut before byte `at`, which is not the first, would part letters or an escape."""
    cdef size_t i
    for i in range(at - min(at, <size_t>ESCAPE_SIZE - 1), at):
        if string[i] == c"\\":
            return True
    return is_letter(string[at - 1]) & is_letter(string[at])


cdef inline Borrowing borrow(
    const uint8_t* text, TextSpan string, TextSpan base, bint by_words
) noexcept nogil:
    cdef const uint8_t* own = text + string.start
    cdef const uint8_t* other = text + base.start
    cdef uint32_t most = min(string.size, base.size), kept = 0, rise = 0
    cdef uint64_t unlike = load64(own) ^ load64(other)
    while unlike == 0 and kept < most:
        kept += 8
        unlike = load64(own + kept) ^ load64(other + kept)
    kept = min(kept + lowest_bit(unlike | 1ULL << 63) // 8, most)
    if kept < most and <uint8_t>(own[kept] - other[kept]) < N_RISES:
        rise = <uint8_t>(own[kept] - other[kept])
    cdef uint32_t size = kept + (rise > 0)
    while by_words and 0 < size < string.size and cuts_word(own, size):
        kept = size = size - 1
        rise = 0
    return Borrowing(
        WHOLE_BASE if kept == base.size else 1 + N_RISES * kept + rise,
        TextSpan(string.start + size, string.size - size),
    )
