"""Finds the repeats in a sequence that are cheaper as copies than as literals."""

from libc.stdint cimport uint64_t

from ...codecs.fastest.bits cimport bit_length, golden_hash, highest_bit, load64
from ...runtime.hints cimport unlikely

cdef enum:
    POSITION_BITS = 24  # a slot holds a position, and above it more bits of the hash
    RECALL_BITS = 13
    LOOKAHEAD = 8
    COSTED_LENGTH = 32  # elements of a match whose costs are added up


cdef struct CopyFinder:
    const uint32_t* values
    const uint8_t* costs
    uint32_t count
    uint32_t shift
    uint32_t* short_slots
    uint32_t* long_slots
    uint32_t slot_shift
    uint32_t* recalled
    uint32_t taken  # the end of the last copy
    uint32_t last
    uint32_t second
    int base, repeat, recall, sparse


cdef struct Candidate:
    int gain
    Copy copy


cdef inline uint64_t hash_span(const uint32_t* at, uint32_t span) noexcept nogil:
    cdef uint64_t hash = 0
    cdef uint32_t i
    for i in range(0, span, 2):
        hash = golden_hash(hash + (at[i] | <uint64_t>at[i + 1] << 32))
        if i + 2 < span:
            hash ^= hash >> 32
    return hash


cdef inline uint64_t longer_hash(uint64_t hash, const uint32_t* at, uint32_t span) noexcept nogil:
    return golden_hash(hash >> 32 ^ hash_span(at + span, span) >> 16)


cdef inline uint32_t swap_slot(
    uint32_t* slots, uint32_t slot_shift, uint64_t hash, uint32_t position
) noexcept nogil:
    """Store a position, and return the distance to the one before: 2^24 or more if unlike."""
    hash >>= slot_shift
    cdef uint32_t entry = <uint32_t>hash << POSITION_BITS | position
    cdef uint32_t earlier = slots[hash >> 32 - POSITION_BITS]
    slots[hash >> 32 - POSITION_BITS] = entry
    return entry - earlier


cdef inline void weigh(
    const CopyFinder* finder, uint32_t start, uint32_t distance, Candidate* best
) noexcept nogil:
    cdef const uint32_t* at = finder.values + start
    cdef const uint32_t* source = at - distance
    cdef uint32_t most = finder.count - start, length = 0
    cdef uint32_t costed = min(most, <uint32_t>COSTED_LENGTH)
    cdef int gain = 0
    while length < costed and at[length] == source[length]:
        gain += finder.costs[at[length] >> finder.shift]
        length += 1
    if length == COSTED_LENGTH:
        while length + 2 <= most and load64(at + length) == load64(source + length):
            length += 2
        length += length < most and at[length] == source[length]
        gain = <uint64_t>gain * length // COSTED_LENGTH
    while start > max(finder.taken, distance) and (at - 1)[0] == (source - 1)[0] and length:
        at, source, start, length = at - 1, source - 1, start - 1, length + 1
        gain += finder.costs[at[0] >> finder.shift]
    gain -= COST_SCALE * highest_bit(length | 1)
    if distance == finder.last or distance == finder.second:
        gain -= finder.repeat
    else:
        gain -= (finder.base if length > 1 else finder.recall) + COST_SCALE * highest_bit(distance)
    if gain > best.gain:
        best[0] = Candidate(gain, Copy(start, length, distance))


cdef inline uint32_t swap_recalled(const CopyFinder* finder, uint32_t i) noexcept nogil:
    cdef uint32_t* slot = finder.recalled + (golden_hash(finder.values[i]) >> 64 - RECALL_BITS)
    cdef uint32_t distance = i - slot[0]
    slot[0] = i
    return distance


cdef inline void probe(
    const CopyFinder* finder, uint32_t i, uint32_t span, bint recalls, Candidate* best
) noexcept nogil:
    cdef const uint32_t* at = finder.values + i
    cdef uint64_t hash = hash_span(at, span)
    cdef uint32_t near = swap_slot(finder.short_slots, finder.slot_shift, hash, i)
    cdef uint32_t far = swap_slot(
        finder.long_slots, finder.slot_shift, longer_hash(hash, at, span), i
    )
    cdef uint32_t distance
    if unlikely(far - 1 < i):
        weigh(finder, i, far, best)
    if unlikely(near - 1 < i) and near != far:
        weigh(finder, i, near, best)
    if unlikely(load64(at) == load64(at - finder.last)):
        weigh(finder, i, finder.last, best)
    if unlikely(load64(at) == load64(at - finder.second)):
        weigh(finder, i, finder.second, best)
    if recalls:
        distance = swap_recalled(finder, i)
        if unlikely(((at - distance)[0] == at[0]) & (distance > 0) & (
            finder.costs[at[0] >> finder.shift]
            + ((at - distance)[1] == at[1]) * finder.costs[at[1] >> finder.shift]
            > finder.recall + COST_SCALE * highest_bit(distance | 1)
        )):
            weigh(finder, i, distance, best)


cdef inline void remember(
    const CopyFinder* finder, uint32_t i, uint32_t span, bint recalls
) noexcept nogil:
    cdef const uint32_t* at = finder.values + i
    cdef uint64_t hash = hash_span(at, span)
    if finder.sparse & 1:
        swap_slot(finder.short_slots, finder.slot_shift, hash, i)
    if finder.sparse & 2:
        swap_slot(
            finder.long_slots, finder.slot_shift, longer_hash(hash, at, span), i
        )
    if recalls and finder.sparse & 4:
        swap_recalled(finder, i)


cdef inline Copy* parse(CopyFinder finder, uint32_t span, bint recalls, Copy* out) noexcept nogil:
    cdef Candidate best
    cdef uint32_t i = 1, end, lazy = 1, edge = 16, wait
    cdef int gain
    while i < finder.count:
        best.gain = 0
        probe(&finder, i, span, recalls, &best)
        i += 1
        if best.gain == 0:
            i += i - finder.taken >> 8
            continue
        wait = lazy
        while wait and i < best.copy.start + best.copy.length:
            gain = best.gain
            probe(&finder, i, span, recalls, &best)
            i += 1
            wait = lazy if best.gain > gain else wait - 1
        out[0], end = best.copy, best.copy.start + best.copy.length
        out += 1
        if best.copy.length > 1 and best.copy.distance != finder.last:
            finder.last, finder.second = best.copy.distance, finder.last
        while i < min(end, best.copy.start + edge):
            remember(&finder, i, span, recalls)
            i += 1
        if end > edge:
            i = max(i, end - edge)
        while i < end:
            remember(&finder, i, span, recalls)
            i += 1
        finder.taken = end
    return out


cdef int find_copies(
    Arena arena, const uint32_t* values, uint32_t count, CopySearch search, CopyList* found
) except -1 nogil:
    cdef uint32_t bits = min(max(bit_length(count), 8U), <uint32_t>18)
    found.copies = <Copy*>arena.take(count + 1, sizeof(Copy))
    cdef uint64_t top = arena.top
    cdef Copy* end = found.copies
    cdef CopyFinder finder
    if search.span:
        finder = CopyFinder(
            values, search.costs, count, search.shift,
            <uint32_t*>arena.zeros(1 << bits, sizeof(uint32_t)),
            <uint32_t*>arena.zeros(1 << bits, sizeof(uint32_t)), 32 + POSITION_BITS - bits,
            <uint32_t*>arena.zeros(1 << RECALL_BITS, sizeof(uint32_t)), 0, 1, 1,
            56, 64, 48, 7,
        )
        if search.span == 4:
            end = parse(finder, 4, search.recalls, end)
        else:
            end = parse(finder, search.span, search.recalls, end)
    end[0], found.count = Copy(count, 0, 0), end - found.copies
    arena.release(top)
    arena.shrink(found.copies, found.count + 1, sizeof(Copy))
    return 0
