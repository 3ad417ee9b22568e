# How a number is written. A pattern is literal text, with the bytes below 32 as directives.

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .values cimport magnitude_of

cdef enum:
    LONGEST_PATTERN = 255
    LONGEST_PIECE = 32  # that one byte of a pattern can print
    MOST_DECIMALS = 18
    LEAST_EXPONENT = -2 * MOST_DECIMALS
    MOST_ULPS = 2
    WIDEST = 24
    LAST_SINGLE = 0x7F000000


cdef enum:  # the kinds of format
    NUMERAL  # the pattern prints the number
    TIME     # likewise, as seconds since 1970
    NOISE    # a new word, whose hexadecimal digits are not modelled
    LISTED   # the number is a rank in a list of values, which the block starts with
    # The rest are printed as floats, with more decimals than their numbers have.
    SHORT_DOUBLE  # a numeral that is rounded to a double
    SINGLE        # the number is a rank among the 32-bit floats
    SHORT_SINGLE  # a numeral that is rounded to a single
    NEAR_DOUBLE   # a numeral that is rounded to a double, and then moved to a neighbouring one
    QUOTIENT      # the simplest one that rounds to a numeral, as a double
    N_KINDS


cdef enum:  # the directives
    SIGN = 1
    DECIMAL
    GROUPED      # decimal, with the pattern's next byte between the thousands
    SEXAGESIMAL  # 3725 as 10205, for a time of day without colons
    HEX
    UPPER_HEX
    FRACTION     # the pattern's next byte, then the decimals; nothing if none is left
    YEAR
    SHORT_YEAR
    MONTH
    BARE_MONTH   # a bare field has no leading zero
    MONTH_NAME
    DAY
    BARE_DAY
    SPACED_DAY
    WEEKDAY
    HOUR
    BARE_HOUR
    CLOCK_HOUR   # from 1 to 12
    BARE_CLOCK_HOUR
    MERIDIEM
    MINUTE
    BARE_MINUTE
    SECOND
    BARE_SECOND
    BARE_FRACTION  # as a whole number
    NIBBLE       # this and the rest are for noise
    UPPER_NIBBLE
    VARIANT      # 8, 9, a or b, as in a UUID
    FIRST_LITERAL = 32


cdef struct Format:
    # What is printed is (number * step + offset) / 10^decimals. For SINGLE, the step and the
    # decimals only say how far apart the numbers usually are. From SINGLE on, the width
    # is the number of significant digits, or 0 for the fewest.
    uint32_t kind
    uint32_t pattern         # a word; for a list, its first word
    uint32_t decimals
    uint32_t least_decimals  # zeros at the end are dropped, down to so many decimals
    uint32_t most_decimals   # of a float. A short double gets just so many
    int32_t exponent         # of ten, by which the amount differs from what is printed
    int32_t ulps             # of a near double, in doubles away from 0
    uint32_t width           # the whole part gets leading zeros, up to so many digits
    uint64_t step
    uint64_t offset
    uint32_t n_listed
    uint32_t list_column          # the column that codes the list
    double unit              # step * 10^(exponent - decimals)
    const double* amounts    # of the listed values


cdef struct Quotient:
    uint64_t times, over


cdef uint64_t power_of_ten(uint32_t exponent) noexcept nogil
cdef uint32_t count_digits(uint64_t number) noexcept nogil  # 0 has none
cdef double unit_of(const Format* format) noexcept nogil
cdef const char* month_names() noexcept nogil    # three letters each
cdef const char* weekday_names() noexcept nogil

# Of those within half a tick of ticks / 10^decimals, the one with the least divisor.
cdef Quotient simplest_quotient(uint64_t ticks, uint32_t decimals) noexcept nogil

# Return the end of the text, which takes at most LONGEST_PIECE bytes for each of the pattern's.
cdef uint8_t* print_number(
    const Format* format, const uint8_t* pattern, uint32_t size, int64_t number, uint8_t* out
) noexcept nogil


cdef inline double single_at(int64_t rank) noexcept nogil:
    cdef uint32_t bits = min(magnitude_of(rank), <uint64_t>LAST_SINGLE)
    cdef float single = 0
    memcpy(&single, &bits, sizeof(bits))
    return -single if rank < 0 else single


cdef inline int64_t rank_of_single(double amount) noexcept nogil:
    cdef float single = <float>fabs(amount) if -1e38 < amount < 1e38 else 0
    cdef uint32_t bits = 0
    memcpy(&bits, &single, sizeof(bits))
    return -<int64_t>bits if amount < 0 else <int64_t>bits


cdef inline double amount_of(const Format* format, int64_t number) noexcept nogil:
    if format.kind == SINGLE:
        return single_at(number)
    return format.amounts[number] if format.kind == LISTED else number * format.unit


cdef inline int64_t nearest_integer(double x) noexcept nogil:
    return <int64_t>(x + (0.5 if x > 0 else -0.5)) if -9e18 < x < 9e18 else 0


cdef inline int64_t nearest_number(const Format* format, double amount) noexcept nogil:
    cdef const double* amounts = format.amounts
    cdef size_t low = 0, size = format.n_listed, half
    if format.kind == SINGLE:
        return rank_of_single(amount)
    if format.kind != LISTED:
        return nearest_integer(amount / format.unit)
    while size > 1:
        half = size // 2
        low += half * (amounts[low + half] <= amount)
        size -= half
    return low + (low + 1 < format.n_listed and amounts[low + 1] - amount < amount - amounts[low])
