"""Chooses bins for numbers, by halving ranges for as long as that saves bits."""

from ...codecs.fastest.bits cimport bit_length
from ...codecs.fastest.records cimport PART_BITS
from ...codecs.fastest.side cimport MOST_BINS, MOST_WIDTH, Bin
from ...runtime.portable_math cimport log2

cdef enum:
    EMPTY_BIN_BITS = 4
    BIN_BITS = 5
    VALUE_MASK = 0x7FFFFFFF

for _value in range(1, (1 << LOG_BITS) + 1):
    LOG2S[_value] = log2(_value)


cdef struct Halving:
    Binning* binning
    const uint32_t* before  # how many values lie before each bucket
    double log_total
    double table_bits       # that a bin costs


cdef inline uint32_t bucket_of(uint32_t value, uint32_t precision) noexcept nogil:
    """The flags of a residual start the scale afresh."""
    cdef uint32_t part = value % (1U << PART_BITS)
    cdef uint32_t shift = highest_bit(part | 1U << precision) - precision
    cdef uint32_t row = (value >> PART_BITS & 3) * (PART_BITS + 1 - precision) + shift
    return (row << precision) + (part >> shift)


cdef double halve(const Halving* state, uint32_t first, uint32_t width) noexcept nogil:
    """Add the best bins for a range of values, and return their cost in bits."""
    cdef Binning* binning = state.binning
    cdef uint32_t low = bucket_of(first, binning.precision), place = binning.alphabet.count
    cdef uint32_t high = bucket_of(first + (1U << width) - 1, binning.precision)
    cdef uint32_t count = state.before[high + 1] - state.before[low]
    cdef double whole = EMPTY_BIN_BITS, halves
    if count:
        whole = BIN_BITS + state.table_bits + count * (width + state.log_total - quick_log2(count))
    if count and width > MOST_WIDTH or count > EMPTY_BIN_BITS and low < high:
        halves = halve(state, first, width - 1)
        halves += halve(state, first + (1U << width - 1), width - 1)
        if width > MOST_WIDTH or halves < whole:
            return halves
    binning.alphabet.bins[place], binning.counts[place] = Bin(first, width, 0), count
    binning.alphabet.count = place + 1
    return whole


cdef int fit_bins(
    Arena arena, const uint32_t* values, uint32_t count, uint32_t n_tables, Binning* binning
) except -1 nogil:
    cdef uint32_t precision = min(max(bit_length(count), 5U) - 2, 8U), all_bits = 0, i, bucket
    for i in range(count):
        all_bits |= values[i]
    cdef uint32_t width = bit_length(all_bits & VALUE_MASK)
    cdef uint32_t n_buckets = bucket_of((1U << width) - 1, precision) + 1
    cdef uint32_t* before = <uint32_t*>arena.zeros(n_buckets + 1, sizeof(uint32_t))
    binning.is_exact = width <= precision + 1
    if binning.is_exact:
        for i in range(count):
            before[(values[i] & VALUE_MASK) + 1] += 1
    else:
        for i in range(count):
            before[bucket_of(values[i], precision) + 1] += 1
    for i in range(n_buckets):
        before[i + 1] += before[i]

    binning.precision = precision
    binning.alphabet.bins = <Bin*>arena.take(n_buckets, sizeof(Bin))
    binning.counts = <uint32_t*>arena.take(n_buckets, sizeof(uint32_t))
    cdef Halving state = Halving(binning, before, quick_log2(count), 5.0 * n_tables)
    while True:
        binning.alphabet.count = 0
        halve(&state, 0, width)
        if binning.alphabet.count <= MOST_BINS // 8:
            break
        state.table_bits *= 2
    while binning.alphabet.count and binning.counts[binning.alphabet.count - 1] == 0:
        binning.alphabet.count -= 1

    cdef Bin bin
    binning.offsets = before
    for i in range(binning.alphabet.count):
        bin = binning.alphabet.bins[i]
        for bucket in range(
            bucket_of(bin.first, precision),
            bucket_of(bin.first + (1U << bin.width) - 1, precision) + 1,
        ):
            binning.offsets[bucket] = (i << MOST_WIDTH) - bin.first
    return 0


cdef void code_values(const Binning* binning, uint32_t* values, uint32_t count) noexcept nogil:
    cdef const uint32_t* offsets = binning.offsets
    cdef uint32_t precision = binning.precision, i
    if binning.is_exact:
        for i in range(count):
            values[i] += offsets[values[i] & VALUE_MASK]
    else:
        for i in range(count):
            values[i] += offsets[bucket_of(values[i], precision)]
