# A string read as a number, with the pattern that should print it again.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ...codecs.fields.formats cimport power_of_ten
from ...codecs.fields.values cimport magnitude_of

cdef enum:
    LONGEST_READ = 96
    N_DATE_ORDERS = 3  # as conventions, they are multiples of DAY_FIRST


cdef enum:  # conventions, as bits: what some values show, and the others of their pool may follow
    BARE_DATES = 1
    SPACED_DAYS = 2
    BARE_HOURS = 4
    BARE_MINUTES = 8
    COMMA_GROUPS = 16
    POINT_GROUPS = 32
    DECIMAL_COMMA = 64
    UPPER_CASE = 128
    DAY_FIRST = 256
    YEAR_FIRST = 512
    BASE_SIXTY = 1024


cdef struct ParsedNumber:
    int64_t ticks       # the number times 10^decimals
    uint32_t decimals
    int exponent        # of ten, which the pattern prints as text
    uint32_t width      # of the whole part, if it has a leading zero
    uint32_t conventions     # that it shows
    uint32_t n_affixed  # bytes around the number, other than quotes and spaces
    uint32_t size       # of the pattern
    uint8_t pattern[LONGEST_READ + 8]


cdef inline int64_t round_to(const ParsedNumber* parsed, uint32_t decimals) noexcept nogil:
    """Its ticks, with no more decimals than it has."""
    cdef uint64_t scale = power_of_ten(parsed.decimals - decimals)
    cdef int64_t size = (magnitude_of(parsed.ticks) + scale // 2) // scale
    return -size if parsed.ticks < 0 else size


cdef inline void put(ParsedNumber* parsed, uint8_t byte) noexcept nogil:
    parsed.pattern[parsed.size] = byte
    parsed.size += 1


cdef inline void put_affix(
    ParsedNumber* parsed, const uint8_t* at, const uint8_t* end
) noexcept nogil:
    while at < end:
        parsed.n_affixed += at[0] not in b"\"' "
        put(parsed, at[0])
        at += 1


cdef inline void clear(ParsedNumber* parsed) noexcept nogil:
    parsed.ticks = parsed.decimals = parsed.width = parsed.conventions = 0
    parsed.exponent = parsed.n_affixed = parsed.size = 0
