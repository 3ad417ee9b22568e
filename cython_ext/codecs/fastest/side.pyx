"""The side stream, which holds all but the entries of lists."""

cimport cython

from .bits cimport bit_length, highest_bit, select_below

from lsazip.errors import DamagedError

cdef enum:
    EVEN = 1 << 15  # of a probability of 16 bits
    MOST_AGE = 15   # a counter holds its age below its probability


cdef int reject(const char* reason) except -1 nogil:
    with gil:
        raise DamagedError("a block is damaged: " + reason.decode("ascii"))


cdef uint32_t precision_for(uint32_t count) noexcept nogil:
    return min(bit_length(count), <uint32_t>MOST_PRECISION)


cdef inline bint code_bit(
    SideInterval* interval, uint32_t chance, bint bit, bint is_writing
) noexcept nogil:
    cdef uint32_t middle = interval.low + (<uint64_t>(interval.high - interval.low) * chance >> 16)
    if not is_writing:
        bit = interval.code <= middle
    interval.high = select_below(0, bit, middle, interval.high)
    interval.low = select_below(0, bit, interval.low, middle + 1)
    while (interval.low ^ interval.high) >> 24 == 0:
        if is_writing:
            interval.at[0] = interval.low >> 24
        else:
            interval.code = interval.code << 8 | interval.at[0]
        interval.at += interval.at < interval.end
        interval.low <<= 8
        interval.high = interval.high << 8 | 0xFF
    return bit


cdef inline bint code_adaptive_bit(
    SideInterval* interval, uint32_t* counter, bint bit, bint is_writing
) noexcept nogil:
    cdef uint32_t chance = counter[0] >> 8, age = counter[0] & 0xFF, rate = 2 + age // 4
    bit = code_bit(interval, chance, bit, is_writing)
    chance = select_below(0, bit, chance + (2 * EVEN - chance >> rate), chance - (chance >> rate))
    counter[0] = chance << 8 | age + (age < MOST_AGE)
    return bit


cdef inline uint32_t code_gamma(
    SideInterval* interval, uint32_t* counters, uint32_t number, bint is_writing
) noexcept nogil:
    """The length of `number` + 1 in unary, and then its bits, of which the first is modelled."""
    cdef uint32_t length = 0, wanted = highest_bit(number + 1 | 1), value = 1
    while length < MOST_LENGTH and code_adaptive_bit(
        interval, counters + 2 * length, length < wanted, is_writing
    ):
        length += 1
    if length:
        value = 2 + code_adaptive_bit(
            interval, counters + 2 * length + 1, number + 1 >> length - 1 & 1, is_writing
        )
    while length > 1:
        length -= 1
        value = 2 * value + code_bit(interval, EVEN, number + 1 >> length - 1 & 1, is_writing)
    return value - 1


cdef inline void code_levels(
    SideCoder side, uint32_t n_bins, uint32_t count, uint16_t* levels, uint64_t* totals,
    bint is_writing,
) noexcept nogil:
    """Each is coded by the count that earlier lists lead one to expect, and by the two before."""
    cdef SideInterval interval = side.interval
    cdef uint64_t ratio = (<uint64_t>count << 24) // (totals[n_bins] + 1)
    cdef uint32_t last = 0, second = 0, expectation, neighbourhood, i
    for i in range(n_bins):
        expectation = min(bit_length(totals[i] * ratio >> 21), <uint32_t>N_EXPECTATIONS - 1)
        neighbourhood = min(bit_length(last + second), <uint32_t>N_NEIGHBOURHOODS - 1)
        second = last
        last = code_gamma(
            &interval,
            side.counters[LEVEL + expectation * N_NEIGHBOURHOODS + neighbourhood],
            levels[i] if is_writing else 0,
            is_writing,
        )
        levels[i] = min(last, <uint32_t>MOST_LEVEL + 1)
    side.interval = interval


@cython.final
cdef class SideCoder:
    def __cinit__(self, bint is_writing, size_t block_size):
        cdef int model, place
        self.is_writing, self.budget = is_writing, 3 * block_size + (1 << 17)
        for model in range(N_SIDE_MODELS):
            for place in range(2 * MOST_LENGTH + 2):
                self.counters[model][place] = EVEN << 8

    cdef void start(self, uint8_t* stream, size_t size) noexcept nogil:
        """The byte after the stream must be there. It is zero for a reader."""
        self.interval = SideInterval(0, 0xFFFFFFFFU, 0, stream, stream + size)
        for _ in range(0 if self.is_writing else 4):
            self.interval.code = self.interval.code << 8 | self.interval.at[0]
            self.interval.at += self.interval.at < self.interval.end

    cdef uint8_t* finish(self) noexcept nogil:
        if self.interval.at == self.interval.end:
            return NULL
        self.interval.at[0] = self.interval.high >> 24  # with zeros after it, this lies inside
        return self.interval.at + 1

    cdef int spend(self, size_t units) except -1 nogil:
        self.budget -= units
        return reject(b"it asks for more work than its size allows") if self.budget < 0 else 0

    cdef int code_number(self, int model, uint32_t number, uint32_t most) except -1 nogil:
        number = code_gamma(&self.interval, self.counters[model], number, self.is_writing)
        return reject(b"a number is out of range") if number > most else number

    cdef int code_widths(self, Bin* bins, uint32_t count) except -1 nogil:
        cdef uint32_t first = 0, width = 0, i
        self.spend(4 * count)
        for i in range(count):
            width = self.code_number(WIDTH + width, bins[i].width, VALUE_BITS)
            bins[i].first, bins[i].width = first, width
            first += 1U << width
            if first > 1 << VALUE_BITS:
                reject(b"its bins hold too many values")
        return 0

    cdef int code_tags(self, Alphabet alphabet, uint32_t n_contexts) except -1 nogil:
        """Contexts are numbered as they appear, and a new one is written as zero."""
        cdef uint32_t n_seen = 1, tag, i
        for i in range(alphabet.count):
            tag = alphabet.bins[i].tag
            tag = self.code_number(TAG, 0 if tag == n_seen else tag + 1, n_seen)
            alphabet.bins[i].tag = tag - 1 if tag else n_seen
            n_seen += tag == 0
            if n_seen > n_contexts:
                reject(b"a context is out of range")
        return 0

    cdef int code_table(
        self, Alphabet alphabet, uint32_t count, uint16_t* levels, uint64_t* totals
    ) except -1 nogil:
        cdef uint64_t weight_left = 0, weight
        cdef uint32_t slots_left = 1U << precision_for(count), n_left = 0, share, i
        self.spend(alphabet.count)
        if self.is_writing:
            code_levels(self, alphabet.count, count, levels, totals, True)
        else:
            code_levels(self, alphabet.count, count, levels, totals, False)
        for i in range(alphabet.count):
            if levels[i] > (0 if alphabet.bins[i].width > MOST_WIDTH else MOST_LEVEL):
                reject(b"a level is too high")
            weight = <uint32_t>levels[i] * levels[i]
            weight_left += weight
            totals[i] += weight
            n_left += weight > 0
        totals[alphabet.count] += weight_left
        if not 0 < n_left <= count:
            reject(b"a table does not fit its list")
        for i in range(alphabet.count):
            if levels[i]:
                weight = <uint32_t>levels[i] * levels[i]
                n_left -= 1
                share = (weight * slots_left + weight_left // 2) // weight_left
                levels[i] = max(min(share, slots_left - n_left), 1U)
                slots_left -= levels[i]
                weight_left -= weight
        return 0
