from libc.stdint cimport uint8_t, uint32_t

from .parsed_numbers cimport ParsedNumber


# The end of the date, time of day or both that starts at `at`, or NULL. Its pattern is added to
# that of `parsed`. It does not look at `end` or past it.
cdef const uint8_t* scan_time(
    const uint8_t* at, const uint8_t* end, uint32_t conventions, ParsedNumber* parsed
) noexcept nogil
# Read a string of at most LONGEST_READ bytes as a time, with affixes.
cdef bint read_time(
    const uint8_t* start, const uint8_t* end, uint32_t conventions, ParsedNumber* parsed
) noexcept nogil
