# A string read as a number, with the pattern that should print it again.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ...codecs.fields.formats cimport power_of_ten
from ...codecs.fields.values cimport magnitude_of

cdef enum:
    LONGEST_READ = 96
    N_DATE_ORDERS = 3  # as habits, they are multiples of DAY_FIRST


cdef enum:  # habits, as bits: what some values show, and the others of their pool may follow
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


cdef struct Reading:
    int64_t ticks       # the number times 10^decimals
    uint32_t decimals
    int exponent        # of ten, which the pattern prints as text
    uint32_t width      # of the whole part, if it has a leading zero
    uint32_t habits     # that it shows
    uint32_t n_affixed  # bytes around the number, other than quotes and spaces
    uint32_t size       # of the pattern
    uint8_t pattern[LONGEST_READ + 8]


cdef inline int64_t round_to(const Reading* reading, uint32_t decimals) noexcept nogil:
    """Its ticks, with no more decimals than it has."""
    cdef uint64_t scale = power_of_ten(reading.decimals - decimals)
    cdef int64_t size = (magnitude_of(reading.ticks) + scale // 2) // scale
    return -size if reading.ticks < 0 else size


cdef inline void put(Reading* reading, uint8_t byte) noexcept nogil:
    reading.pattern[reading.size] = byte
    reading.size += 1


cdef inline void put_affix(Reading* reading, const uint8_t* at, const uint8_t* end) noexcept nogil:
    while at < end:
        reading.n_affixed += at[0] not in b"\"' "
        put(reading, at[0])
        at += 1


cdef inline void clear(Reading* reading) noexcept nogil:
    reading.ticks = reading.decimals = reading.width = reading.habits = 0
    reading.exponent = reading.n_affixed = reading.size = 0
