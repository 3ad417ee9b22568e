"""Finds the repeats in a sequence that are cheaper as copies than as literals.

A rolling hash is shifted by the cost of each element, so that it always covers about as many bits
as a copy costs: two rare words, or a dozen bases of DNA. Most of its hits are then worth taking.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memmove

from ...codecs.fastest.bits cimport (
    bit_length, golden_hash, highest_bit, load64, put_bytes, select_below,
)
from ...runtime.hints cimport unlikely

cdef enum:
    POSITION_BITS = 24   # a slot holds a position, and above it more bits of the hash
    MOST_SLOT_BITS = 17
    NEAR_SLOT_BITS = 10
    MOST_REPLACED = 256  # elements in a copy that a later one may take over
    NEAR = 256           # the distance up to which half as many bits are worth a copy
    COSTED_LENGTH = 16   # elements of a match whose costs are added up
    TAIL = 8             # elements at the end of a copy that are remembered
    STRETCH = 128        # elements that are searched between two skips
    MOST_SKIP = 2 * STRETCH
    COPY_COST = 12 * COST_SCALE  # besides the bits of its distance and its length


cdef struct CopyFinder:
    const uint32_t* values
    uint32_t count
    const uint8_t* costs
    const uint8_t* shifts
    uint32_t mask
    uint32_t* slots
    uint32_t slot_bits
    uint32_t* near_slots  # or NULL
    Copy* latest  # at first an empty one


cdef struct WeighedCopy:
    int gain
    Copy copy


cdef inline uint32_t swap_slot(
    uint32_t* slots, uint32_t slot_bits, uint64_t hash, uint32_t position
) noexcept nogil:
    """Store a position. Return the distance to the last with this hash, or else 2^24 or more."""
    hash = golden_hash(hash) >> 32 + POSITION_BITS - slot_bits
    cdef uint32_t entry = <uint32_t>hash << POSITION_BITS | position
    cdef uint32_t earlier = slots[hash >> 32 - POSITION_BITS]
    slots[hash >> 32 - POSITION_BITS] = entry
    return entry - earlier


cdef inline uint32_t roll(const CopyFinder* finder, uint64_t* hash, size_t at) noexcept nogil:
    """Take in an element, and return the distance to a likely source, if it is 1 to `at`."""
    cdef uint32_t value = finder.values[at]
    hash[0] <<= finder.shifts[cost_index(value, finder.mask)]
    hash[0] += <uint32_t>((value + 1) * 0x9E3779B1U)
    cdef uint32_t far = swap_slot(finder.slots, finder.slot_bits, hash[0], at)
    if finder.near_slots == NULL:
        return far
    cdef uint32_t near = swap_slot(finder.near_slots, NEAR_SLOT_BITS, <uint32_t>hash[0], at)
    return select_below(far, at, far, select_below(near, NEAR, near, 0))


cdef inline uint32_t end_of(const Copy* copy) noexcept nogil:
    return copy.start + copy.length


cdef inline WeighedCopy weigh(const CopyFinder* finder, size_t at, size_t distance) noexcept nogil:
    """The longest match around `at` that overlaps no copy, and the bits that it saves."""
    cdef const uint32_t* values = finder.values
    cdef const uint32_t* sources = values - distance
    cdef size_t start = at, end = at, least = max(end_of(finder.latest), distance)
    cdef size_t costed = min(at + COSTED_LENGTH, finder.count)
    cdef int gain = -COPY_COST, worth = 0
    while start > least and values[start - 1] == sources[start - 1]:
        start -= 1
        worth += finder.costs[cost_index(values[start], finder.mask)]
    while end < costed and values[end] == sources[end]:
        worth += finder.costs[cost_index(values[end], finder.mask)]
        end += 1
    if end == costed:
        while end + 2 <= finder.count and load64(values + end) == load64(sources + end):
            end += 2
        end += end < finder.count and values[end] == sources[end]
        worth = min(<uint64_t>worth * (end - start) // (costed - start), 1U << 30)
    gain -= COST_SCALE * highest_bit(end - start | 1)
    gain -= COST_SCALE * highest_bit(distance) * (distance != finder.latest.distance)
    return WeighedCopy(gain + worth, Copy(start, end - start, distance))


cdef inline void add_copy(CopyFinder* finder, Copy copy) noexcept nogil:
    """It takes the place of the copy before, if its source has all of that too."""
    cdef const uint32_t* sources = finder.values - copy.distance
    cdef size_t start = copy.start, first = finder.latest.start
    cdef bint is_next = (start == end_of(finder.latest)) & (start - first <= MOST_REPLACED)
    if is_next & (first >= copy.distance):
        while start > first and finder.values[start - 1] == sources[start - 1]:
            start -= 1
        if start == first:
            finder.latest[0] = Copy(first, end_of(&copy) - first, copy.distance)
            return
    finder.latest += 1
    finder.latest[0] = copy


cdef Copy* search(CopyFinder finder) noexcept nogil:
    """Return the last copy."""
    cdef uint64_t hash = 0
    cdef size_t at = 0, stop, distance = 0, end
    cdef WeighedCopy found, repeated
    while at < finder.count:
        stop = min(at + STRETCH, finder.count)
        while at < stop:
            distance = roll(&finder, &hash, at)
            if unlikely(distance - 1 < at):
                break
            at += 1
        if at == stop:
            at += min((at - end_of(finder.latest)) // 8, <size_t>MOST_SKIP) // STRETCH * STRETCH
            continue
        found = weigh(&finder, at, distance)
        distance = finder.latest.distance
        if distance != found.copy.distance and finder.values[at] == finder.values[at - distance]:
            repeated = weigh(&finder, at, distance)
            if repeated.gain > found.gain:
                found = repeated
        if found.gain > 0 and found.copy.length > 1:
            add_copy(&finder, found.copy)
        end = end_of(&found.copy)
        at = max(at + 1, end - min(end, <size_t>TAIL))
        while at < end:
            roll(&finder, &hash, at)
            at += 1
    return finder.latest


cdef uint32_t list_steps(uint32_t* values, const Parse* parse) noexcept nogil:
    """In place. Return their number."""
    cdef uint32_t* step = values
    cdef size_t taken = 0, size
    cdef Copy copy
    for copy in parse.copies[:parse.n_copies]:
        size = sizeof(uint32_t) * (copy.start - taken)
        if unlikely(values + taken - step < 4):
            memmove(step, values + taken, size)
        else:
            put_bytes(<uint8_t*>step, <const uint8_t*>(values + taken), size)
        step, taken = step + (copy.start - taken), end_of(&copy)
        step[0] = 1U << COPY_BIT | values[taken - 1]
        step += 1
    memmove(step, values + taken, sizeof(uint32_t) * (parse.n_elements - taken))
    return step - values + parse.n_elements - taken


cdef int find_copies(
    Arena arena, uint32_t* values, uint32_t count, CopyCosts costs, Parse* parse
) except -1 nogil:
    cdef uint32_t bits = min(max(bit_length(count), 4U), <uint32_t>MOST_SLOT_BITS), i
    cdef uint32_t window = COST_SCALE * (max(bit_length(count), 12U) + costs.caution)
    cdef uint32_t ratio = (64 << 16) // window
    cdef Copy* copies = <Copy*>arena.take(count // 2 + 1, sizeof(Copy))
    cdef uint64_t top = arena.other.top
    cdef uint8_t* shifts = <uint8_t*>arena.other.take(costs.count, 1)
    for i in range(costs.count):
        shifts[i] = min((costs.costs[i] * ratio >> 16) + 1, 63U)
    copies[0] = Copy(0, 0, 1)
    cdef uint32_t* near_slots = NULL
    if count < LONG_SEQUENCE:
        near_slots = <uint32_t*>arena.other.zeros(1 << NEAR_SLOT_BITS, sizeof(uint32_t))
    cdef Copy* last = search(CopyFinder(
        values, count, costs.costs, shifts, costs.mask,
        <uint32_t*>arena.other.zeros(1 << bits, sizeof(uint32_t)), bits, near_slots, copies,
    ))
    arena.other.release(top)
    arena.shrink(copies, last + 1 - copies, sizeof(Copy))
    parse[0] = Parse(values, 0, copies + 1, last - copies, count)
    parse.n_steps = list_steps(values, parse)
    return 0
