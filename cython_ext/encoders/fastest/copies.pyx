"""Finds the repeats in a sequence that are cheaper as copies than as literals.

A rolling hash is shifted by the cost of each element, so that it always covers about as many bits
as a copy costs: two rare words, or a dozen bases of DNA. Most of its hits are then worth taking.
The search first finds the hits in a batch of elements, and then weighs those outside any copy.
"""

from libc.stdint cimport int64_t, uint16_t, uint64_t
from libc.string cimport memmove, memset

from ...codecs.fastest.bits cimport (
    bit_length, golden_hash, highest_bit, lowest_bit, put_bytes, select_below,
)
from ...runtime.hints cimport prefetch, unlikely


cdef extern from "encoders/fastest/compare.h" nogil:
    uint32_t differences(const uint32_t* a, const uint32_t* b)


cdef enum:
    POSITION_BITS = 24   # a slot holds a position, and above it more bits of the hash
    MOST_SLOT_BITS = 17
    NEAR_SLOT_BITS = 10
    MOST_REPLACED = 256  # elements in a copy that a later one may take over
    NEAR = 256           # the distance up to which half as many bits are worth a copy
    ROW = 16             # elements that are compared at once
    BATCH = 64           # as many as the bits in a mask of candidates
    TAIL = 8             # elements at the end of a long copy that are remembered
    MOST_SKIP = 2 * BATCH
    SKIP_SHARE = 16      # one part in so many of the elements since the last copy
    COPY_COST = 14 * COST_SCALE  # besides the bits of its distance and its length

cdef uint32_t NO_DISTANCES[ROW]


cdef struct CopyFinder:
    const uint32_t* values
    size_t count
    const uint16_t* weights  # by `cost_index`: an element's cost, above a byte for its shift
    uint32_t mask
    uint32_t* slots
    uint32_t slot_bits
    uint32_t* near_slots  # or NULL
    uint64_t hash


cdef struct SearchBatch:
    size_t first
    size_t size
    uint32_t distances[BATCH]    # to a likely source of each element, or 0
    uint32_t weights[BATCH + 1]  # summed over the elements before each


cdef struct WeighedCopy:
    size_t start
    size_t end
    size_t distance
    int64_t gain


cdef inline uint32_t swap_slot(
    uint32_t* slots, uint32_t slot_bits, uint64_t hash, uint32_t position
) noexcept nogil:
    """Store a position. Return the distance to the last with this hash, or else 2^24 or more."""
    hash = golden_hash(hash)
    cdef uint32_t entry = <uint32_t>(hash >> 32) << POSITION_BITS | position
    cdef uint32_t earlier = slots[hash >> 64 - slot_bits]
    slots[hash >> 64 - slot_bits] = entry
    return entry - earlier


cdef uint64_t find_candidates(CopyFinder* finder, SearchBatch* batch) noexcept nogil:
    """Return a bit for each element that has a likely source. No branch depends on the data."""
    cdef const uint32_t* values = finder.values + batch.first
    cdef const uint16_t* weights = finder.weights
    cdef uint32_t* slots = finder.slots
    cdef uint64_t hashes[BATCH]
    cdef uint64_t hash = finder.hash, found = 0
    cdef uint32_t total = 0, mask = finder.mask, bits = finder.slot_bits, weight, distance
    cdef size_t first = batch.first, size = batch.size, i
    for i in range(size):
        weight = weights[cost_index(values[i], mask)]
        hashes[i] = hash = (hash << weight % 64) + <uint32_t>((values[i] + 1) * 0x9E3779B1U)
        batch.weights[i + 1] = total = total + weight
        prefetch(slots + (golden_hash(hash) >> 64 - bits))
    finder.hash = hash
    for i in range(size):
        distance = swap_slot(slots, bits, hashes[i], first + i)
        batch.distances[i] = select_below(distance, first + i + 1, distance, 0)
    slots = finder.near_slots
    for i in range(size if slots else 0):
        distance = swap_slot(slots, NEAR_SLOT_BITS, <uint32_t>hashes[i], first + i)
        distance = select_below(distance, NEAR, distance, 0)
        batch.distances[i] = select_below(0, batch.distances[i], batch.distances[i], distance)
    for i in range(BATCH // ROW):
        found |= <uint64_t>differences(batch.distances + ROW * i, NO_DISTANCES) << ROW * i
    return found & ~0ULL >> BATCH - size


cdef inline size_t match_start(
    const uint32_t* values, size_t at, size_t distance, size_t least
) noexcept nogil:
    """How far back from `at` the values equal those `distance` before, down to `least`."""
    cdef uint32_t unequal
    while at >= distance + ROW:
        at -= ROW
        unequal = differences(values + at, values + at - distance)
        if (unequal != 0) | (at <= least):
            return max(at + bit_length(unequal), least)
    while at > least and values[at - 1] == values[at - 1 - distance]:
        at -= 1
    return at


cdef inline size_t match_end(const CopyFinder* finder, size_t at, size_t distance) noexcept nogil:
    cdef uint32_t unequal = differences(finder.values + at, finder.values + at - distance)
    while unequal == 0 and at + ROW < finder.count:
        at += ROW
        unequal = differences(finder.values + at, finder.values + at - distance)
    return min(at + lowest_bit(unequal | 1U << ROW), finder.count)


cdef inline size_t end_of(const Copy* copy) noexcept nogil:
    return copy.start + copy.length


cdef inline WeighedCopy weigh(
    const CopyFinder* finder, const SearchBatch* batch, const Copy* latest, size_t at,
    size_t distance,
) noexcept nogil:
    """The longest match around `at`, and the bits that it saves.

    It starts after the latest copy, unless it can take the place of all of that.
    """
    cdef size_t least = select_below(at - latest.start, MOST_REPLACED, latest.start, end_of(latest))
    cdef size_t start = match_start(finder.values, at, distance, max(least, distance))
    cdef size_t end = match_end(finder, at, distance)
    cdef bint replaces = start == latest.start
    cdef size_t new = max(start, end_of(latest))
    cdef size_t low = max(new, batch.first) - batch.first, high = min(end - batch.first, batch.size)
    cdef size_t worth = batch.weights[high] - batch.weights[low]
    worth += (end - new - (high - low)) * (batch.weights[batch.size] // BATCH)  # outside the batch
    cdef int64_t gain = (worth >> 8) + COPY_COST * (replaces - 1)
    gain -= COST_SCALE * highest_bit(end - new | 1)
    gain -= COST_SCALE * highest_bit(distance) * (distance != latest.distance)
    gain += COST_SCALE * highest_bit(latest.distance) * replaces
    return WeighedCopy(select_below(0, replaces, start, new), end, distance, gain)


cdef Copy* search_batch(CopyFinder* finder, SearchBatch* batch, Copy* latest) noexcept nogil:
    """Add copies after the latest, and return the last."""
    cdef const uint32_t* values = finder.values
    cdef uint64_t candidates = find_candidates(finder, batch)
    cdef size_t at = max(end_of(latest), batch.first), distance
    cdef WeighedCopy found, repeated
    while at - batch.first < BATCH and candidates >> at - batch.first:
        at += lowest_bit(candidates >> at - batch.first)
        distance = batch.distances[at - batch.first]
        found = weigh(finder, batch, latest, at, distance)
        if (distance != latest.distance) & (values[at] == values[at - latest.distance]):
            repeated = weigh(finder, batch, latest, at, latest.distance)
            if repeated.gain > found.gain:
                found = repeated
        if found.gain > 0 and found.end - found.start > 1:
            latest += found.start != latest.start
            latest[0] = Copy(found.start, found.end - found.start, found.distance)
        at = max(found.end, at + 1)
    return latest


cdef Copy* search(CopyFinder* finder, Copy* latest) noexcept nogil:
    """Return the last copy. Where there has long been none, only some batches are searched."""
    cdef SearchBatch batch
    cdef size_t at = 0, end
    memset(&batch, 0, sizeof(SearchBatch))
    while at < finder.count:
        batch.first, batch.size = at, min(finder.count - at, <size_t>BATCH)
        latest = search_batch(finder, &batch, latest)
        at, end = at + BATCH, end_of(latest)
        if end > at + TAIL:
            at = end - TAIL
        elif end < at:
            at += min((at - end) // SKIP_SHARE, <size_t>MOST_SKIP) // BATCH * BATCH
    return latest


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
    cdef uint16_t* weights = <uint16_t*>arena.other.take(costs.count, sizeof(uint16_t))
    for i in range(costs.count):
        weights[i] = costs.costs[i] << 8 | min((costs.costs[i] * ratio >> 16) + 1, 63U)
    cdef uint32_t* slots = <uint32_t*>arena.other.zeros(1 << bits, sizeof(uint32_t))
    cdef CopyFinder finder = CopyFinder(values, count, weights, costs.mask, slots, bits, NULL, 0)
    if count < LONG_SEQUENCE and costs.caution < NO_NEAR_COPIES:
        finder.near_slots = <uint32_t*>arena.other.zeros(1 << NEAR_SLOT_BITS, sizeof(uint32_t))
    copies[0] = Copy(0, 0, 1)
    cdef Copy* last = search(&finder, copies) if costs.caution < NO_COPIES else copies
    arena.other.release(top)
    arena.shrink(copies, last + 1 - copies, sizeof(Copy))
    parse[0] = Parse(values, 0, copies + 1, last - copies, values, 0, 0, count)
    parse.n_steps = list_steps(values, parse)
    return 0
