# How a number is written. A pattern is literal text, with the bytes below 32 as directives.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

cdef enum:
    LONGEST_PATTERN = 255
    LONGEST_PIECE = 32  # that one byte of a pattern can print
    MOST_DECIMALS = 18
    WIDEST = 24


cdef enum:  # the kinds of format
    NUMERAL  # the pattern prints the number
    TIME     # likewise, as seconds since 1970
    NOISE    # a new word, whose hexadecimal digits are not modelled
    LISTED   # the number is a rank in a list of values, which the block starts with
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
    # What is printed is (number * step + offset) / 10^decimals.
    uint32_t kind
    uint32_t pattern         # a word; for a list, its first word
    uint32_t decimals
    uint32_t least_decimals  # zeros at the end are dropped, down to so many decimals
    uint32_t width           # the whole part gets leading zeros, up to so many digits
    uint64_t step
    uint64_t offset
    uint32_t n_listed
    uint32_t lister          # the column that codes the list
    double unit              # step / 10^decimals
    const double* amounts    # of the listed values


cdef uint64_t power_of_ten(uint32_t exponent) noexcept nogil
cdef const char* month_names() noexcept nogil    # three letters each
cdef const char* weekday_names() noexcept nogil

# Return the end of the text, which takes at most LONGEST_PIECE bytes for each of the pattern's.
cdef uint8_t* print_number(
    const Format* format, const uint8_t* pattern, uint32_t size, int64_t number, uint8_t* out
) noexcept nogil


cdef inline double amount_of(const Format* format, int64_t number) noexcept nogil:
    return format.amounts[number] if format.kind == LISTED else number * format.unit


cdef inline int64_t nearest_number(const Format* format, double amount) noexcept nogil:
    cdef const double* amounts = format.amounts
    cdef size_t low = 0, size = format.n_listed, half
    if format.kind != LISTED:
        amount /= format.unit
        return <int64_t>(amount + (0.5 if amount > 0 else -0.5)) if -9e18 < amount < 9e18 else 0
    while size > 1:
        half = size // 2
        low += half * (amounts[low + half] <= amount)
        size -= half
    return low + (low + 1 < format.n_listed and amounts[low + 1] - amount < amount - amounts[low])
