# A value, and what later values can see of it.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from ...mixing.hashing cimport combine
from ...runtime.portable_math cimport floor_log2, to_bits

cdef enum:
    WORD = 0  # the form of a string; every other form is the number of a Format
    N_AGES = 3
    SMOOTHED = N_AGES + 1  # the age whose amount is a column's moving average
    # With a period p, these have the amounts p, p + 1, p - 1, 2p and 2p + 1 before the next value.
    SEASON
    BEFORE_SEASON
    AFTER_SEASON
    OLD_SEASON
    BEFORE_OLD_SEASON
    N_PAST_VALUES
    N_SEASONAL = N_PAST_VALUES - SEASON


cdef struct Value:
    int64_t number  # of the word, or of the format's steps
    uint32_t form


cdef enum:  # the views of a past value
    IDENTITY
    RECENT_HASH   # the identities of about the last six
    STEP    # how far it is from the one before it in its column
    CHANGE  # the sign and bit length of the step; for a word: the same, known or new
    LEVEL   # its sign, bit length and next two bits; for a word: its first two bytes
    ENDING  # its last digit; for a word: its last two bytes
    N_VIEWS


cdef enum:  # the views of a column's state, which stands after its past values, at age N_AGES
    EXPECTED       # the number that its terms predict
    LAST_DIGIT     # of that number
    LAST_ERROR     # the sign and bit length of the last error
    TYPICAL_ERROR  # the recent errors' mean bit length
    ROUTES         # how its last two values were coded
    EXPECTED_SIZE  # the sign, bit length and next bit of the expected number


cdef struct PastValue:
    uint32_t views[N_VIEWS]
    double amount  # a word keeps that of the number before it


cdef struct Track:
    # The latest values of a column, a pool or the whole block, newest first.
    PastValue ages[N_PAST_VALUES]


cdef struct Season:
    # The amounts of a column's last two periods, in a ring.
    double* amounts
    uint32_t period, newest, count


cdef inline bint same(Value a, Value b) noexcept nogil:
    return (a.number == b.number) & (a.form == b.form)


cdef inline uint32_t identity_of(Value value) noexcept nogil:
    return combine(
        <uint32_t>(<uint64_t>value.number >> 32) + (value.form << 20), <uint32_t>value.number
    )


cdef inline int64_t minus(int64_t a, int64_t b) noexcept nogil:
    """It wraps, where C's would overflow."""
    return <int64_t>(<uint64_t>a - <uint64_t>b)


cdef inline uint64_t magnitude_of(int64_t number) noexcept nogil:
    return -<uint64_t>number if number < 0 else <uint64_t>number


cdef inline int bit_length(uint64_t number) noexcept nogil:
    if number >> 32:
        return 33 + floor_log2(number >> 32)
    return floor_log2(2 * number + 1)


cdef inline uint32_t leading_bits(double amount) noexcept nogil:
    """Rounded, so that an amount and its neighbours among the doubles look alike."""
    return <uint32_t>((to_bits(amount) + 0x80000000U) >> 32)


cdef inline uint32_t roll_hash(uint32_t recent, uint32_t identity) noexcept nogil:
    return (recent << 5) + identity


cdef inline PastValue next_past_value(
    const PastValue* before, Value value, double amount, bint is_new
) noexcept nogil:
    """`amount` matters only for a number, and `is_new` only for a word."""
    cdef PastValue past
    cdef uint32_t identity = identity_of(value)
    past.views[IDENTITY] = identity
    past.views[RECENT_HASH] = roll_hash(before.views[RECENT_HASH], identity)
    if value.form == WORD:
        past.amount = before.amount
        past.views[LEVEL] = past.views[ENDING] = 0
        past.views[STEP] = past.views[CHANGE] = (
            0 if identity == before.views[IDENTITY] else 1 + is_new
        )
    else:
        past.amount = amount
        past.views[LEVEL] = leading_bits(amount) >> 18
        past.views[ENDING] = <uint32_t>value.number % 10
        past.views[STEP] = leading_bits(amount - before.amount)
        past.views[CHANGE] = past.views[STEP] >> 20
    return past


cdef inline void view_word(PastValue* past, const uint8_t* word, uint32_t size) noexcept nogil:
    """The parts of a code often mean something. Quotes around it do not."""
    cdef uint32_t quoted = size > 3 and word[0] in b"\"'"
    if size > 1:
        past.views[LEVEL] = <uint32_t>word[quoted] << 24 | word[quoted + 1] << 16
        past.views[ENDING] = word[size - quoted - 2] << 16 | word[size - quoted - 1] << 8


cdef inline uint32_t season_size(uint32_t period) noexcept nogil:
    return 2 * period + 1 if period else 0


cdef inline void pass_season(Season* season, double amount) noexcept nogil:
    season.newest = (season.newest or season_size(season.period)) - 1
    season.amounts[season.newest] = amount
    season.count += 1


cdef inline double seasonal_amount(const Season* season, uint32_t which) noexcept nogil:
    """That of the age SEASON + `which`. The newest stands in for one that has not come."""
    cdef uint32_t size = season_size(season.period), age = (
        season.period + (0 if which == 1 else -1 if which == 0 else -2) if which < 3
        else 2 * season.period + which - 4
    )
    cdef uint32_t place = season.newest + (age if age < min(season.count, size) else 0)
    return season.amounts[place - size if place >= size else place]


cdef inline void push(Track* track, const PastValue* past) noexcept nogil:
    track.ages[2] = track.ages[1]
    track.ages[1] = track.ages[0]
    track.ages[0] = past[0]
    track.ages[0].views[RECENT_HASH] = roll_hash(
        track.ages[1].views[RECENT_HASH], past.views[IDENTITY]
    )


cdef inline double smooth(double average, double amount) noexcept nogil:
    """The 1e-30 keeps a run of zeros from making it subnormal, and slow."""
    return 0.875 * average + (0.125 * amount + 1e-30)


cdef inline void note_expected(PastValue* state, int64_t expected) noexcept nogil:
    state.views[EXPECTED] = <uint32_t>expected
    state.views[LAST_DIGIT] = <uint32_t>expected % 10
    state.views[EXPECTED_SIZE] = leading_bits(<double>expected) >> 19


cdef inline void note_error(PastValue* state, uint32_t* mean_length, int64_t error) noexcept nogil:
    """`mean_length` is in 64ths of a bit."""
    cdef uint32_t length = bit_length(magnitude_of(error))
    mean_length[0] += 16 * length - mean_length[0] // 4
    state.views[LAST_ERROR] = 2 * length + (error < 0)
    state.views[TYPICAL_ERROR] = mean_length[0] >> 5
