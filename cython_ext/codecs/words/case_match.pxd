# In which case a word stands at the start of a text, if it does.

from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memcpy

from .letter_case cimport AS_SPELLED, CAPITALISED, UPPER, shift_case, starts_small
from .parsed_text cimport LONGEST_STRING

cdef enum:
    NO_MATCH = -1


cdef inline int case_at(
    const uint8_t* text, size_t room, const uint8_t* word, size_t size
) noexcept nogil:
    cdef uint8_t[LONGEST_STRING] shifted
    cdef int case
    if size > room:
        return NO_MATCH
    if memcmp(text, word, size) == 0:
        return AS_SPELLED
    if size <= LONGEST_STRING and starts_small(word, size):
        memcpy(shifted, word, size)
        for case in range(CAPITALISED, UPPER + 1):
            shift_case(shifted, size, True, case == UPPER)
            if memcmp(text, shifted, size) == 0:
                return case
    return NO_MATCH
