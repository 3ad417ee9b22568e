"""Sorts words into classes that have like neighbours, by k-means on a sample of each word."""

from libc.math cimport sqrt
from libc.stdint cimport uint16_t, uint64_t
from libc.string cimport memset

from ...codecs.fastest.bits cimport select_below
from ...codecs.fastest.words cimport JOINS_LEFT
from .bins cimport quick_log2
from .copies cimport COPY_BIT, COST_SCALE, STEP_MASK
from .tokens cimport WordKey

cdef enum:
    MOST_CLUSTERED = 1 << 13
    LEAST_USES = 6        # of a word that is clustered
    MOST_SAMPLES = 32     # of one word
    BASE_STEPS = 1 << 15  # that samples are taken from, besides a third of all steps
    MOST_STEPS = 3 << 16
    STRETCH = 1 << 10     # of those steps in a row
    MOST_WEIGHT = 64
    MOST_COST = 127
    N_ROUNDS = 3
    N_LANDMARKS = 64      # the commonest words, which count as themselves among neighbours
    N_OTHERS = N_KINDS + 1
    CLASS_GROWTH = 20     # a class is added as the square root of the steps grows by this
    N_FEATURES = N_LANDMARKS + N_CLASSES + N_OTHERS
    N_QUADS = N_CLASSES // 4


cdef struct NeighbourPair:
    uint16_t left
    uint16_t right


cdef struct WordSample:
    NeighbourPair pairs[MOST_SAMPLES]  # the last is overwritten once the others are full


cdef struct Clustering:
    # Each array has the clustered words by rank, then the kinds of the others, and then copies.
    uint32_t n_clustered
    uint32_t n_classes
    WordSample* samples
    uint8_t* sizes
    uint8_t* classes
    uint8_t* features
    uint32_t counts[2 * N_FEATURES][N_CLASSES]
    uint64_t costs[2 * N_FEATURES][N_QUADS]  # four classes in each, added at once


cdef inline uint8_t kind_of(WordKey key) noexcept nogil:
    """Marks, numbers, names or other words."""
    cdef uint8_t first = key.low
    return (key.high >> 56 & JOINS_LEFT != 0) * (1 + (first > c"9") + (first > c"Z"))


cdef void gather_samples(
    const uint32_t* steps, size_t count, const uint16_t* ranks, Clustering* state
) noexcept nogil:
    cdef WordSample* samples = state.samples
    cdef uint8_t* sizes = state.sizes
    cdef size_t copy = state.n_clustered + N_KINDS, left = copy, rank = copy, last = copy
    cdef size_t right, right_last, size, i
    for i in range(count):
        right_last = ranks[steps[i] & STEP_MASK]
        right, size = select_below(steps[i], 1U << COPY_BIT, right_last, copy), sizes[rank]
        samples[rank].pairs[size] = NeighbourPair(left, right)
        sizes[rank] = size + (size < MOST_SAMPLES - 1)
        left, rank, last = last, right, right_last


cdef void fit_costs(
    Clustering* state, const uint32_t* uses, const uint32_t* ranking
) noexcept nogil:
    """What each neighbour costs beside a word of each class."""
    cdef uint32_t totals[N_CLASSES]
    cdef uint32_t rank, weight, own, feature, size
    cdef NeighbourPair pair
    for rank in range(state.n_clustered + N_OTHERS):
        state.features[rank] = N_LANDMARKS + state.classes[rank]
    for rank in range(min(state.n_clustered, <uint32_t>N_LANDMARKS)):
        state.features[rank] = rank
    memset(state.counts, 0, sizeof(state.counts))
    memset(state.costs, 0, sizeof(state.costs))
    memset(totals, 0, sizeof(totals))
    # The very commonest words are left out, since each would pull a whole class towards itself.
    for rank in range(min(state.n_clustered // 8, <uint32_t>N_CLASSES), state.n_clustered):
        size, own = state.sizes[rank], state.classes[rank]
        weight = min(4 * uses[ranking[rank]] // max(size, 1U), <uint32_t>MOST_WEIGHT)
        totals[own] += weight * size
        for pair in state.samples[rank].pairs[:size]:
            state.counts[state.features[pair.left]][own] += weight
            state.counts[N_FEATURES + state.features[pair.right]][own] += weight
    cdef double total, bits
    for own in range(state.n_classes):
        total = quick_log2(totals[own] + N_FEATURES)
        for feature in range(2 * N_FEATURES):
            bits = total - quick_log2(state.counts[feature][own] + 1)
            state.costs[feature][own // 4] |= (
                <uint64_t><int>min(COST_SCALE * bits, MOST_COST) << 16 * (own % 4)
            )


cdef void reassign(Clustering* state) noexcept nogil:
    cdef uint64_t sums[N_QUADS]
    cdef const uint64_t* left
    cdef const uint64_t* right
    cdef uint32_t rank, own, cost, best, quad
    cdef NeighbourPair pair
    for rank in range(state.n_clustered):
        for quad in range(N_QUADS):
            sums[quad] = 0
        for pair in state.samples[rank].pairs[:state.sizes[rank]]:
            left = state.costs[state.features[pair.left]]
            right = state.costs[N_FEATURES + state.features[pair.right]]
            for quad in range(N_QUADS):
                sums[quad] += left[quad] + right[quad]
        best = STEP_MASK
        for own in range(state.n_classes):
            cost = <uint16_t>(sums[own // 4] >> 16 * (own % 4))
            best = min(best, cost * N_CLASSES + own)
        state.classes[rank] = best % N_CLASSES


cdef int classify_words(
    Arena arena, const WordList* words, Parse parse, const uint32_t* ranking, uint8_t* classes
) except -1 nogil:
    cdef uint64_t top = arena.top
    cdef Clustering* state = <Clustering*>arena.take(1, sizeof(Clustering))
    cdef uint32_t most = min(words.n_types, <uint32_t>MOST_CLUSTERED), n_clustered = 0, kind, i
    cdef uint32_t n_sampled = min(BASE_STEPS + parse.n_steps // 3, <uint32_t>MOST_STEPS)
    cdef uint32_t stride = max(parse.n_steps // (n_sampled // STRETCH), <uint32_t>STRETCH)
    cdef uint32_t least = LEAST_USES * stride // STRETCH
    while n_clustered < most and words.uses[ranking[n_clustered]] >= least:
        n_clustered += 1
    state.n_clustered = n_clustered
    state.n_classes = min(1 + <uint32_t>sqrt(parse.n_steps) // CLASS_GROWTH, <uint32_t>N_CLASSES)
    if n_clustered > 2 and 2 * words.uses[ranking[n_clustered - 1]] > words.uses[ranking[2]]:
        state.n_classes = 1  # words that are all as common are random, as in base64
    state.samples = <WordSample*>arena.take(n_clustered + N_OTHERS, sizeof(WordSample))
    state.sizes = <uint8_t*>arena.zeros(n_clustered + N_OTHERS, 1)
    state.classes = <uint8_t*>arena.take(n_clustered + N_OTHERS, 1)
    state.features = <uint8_t*>arena.take(n_clustered + N_OTHERS, 1)
    cdef uint16_t* ranks = <uint16_t*>arena.take(words.n_types, sizeof(uint16_t))
    for i in range(words.n_types):
        ranks[i] = n_clustered + kind_of(words.keys[i])
    for i in range(n_clustered):  # at first, no class mixes marks, numbers, names and other words
        kind = kind_of(words.keys[ranking[i]])
        state.classes[i] = (kind * state.n_classes + i % state.n_classes) // N_KINDS
        ranks[ranking[i]] = i
    for i in range(N_OTHERS):
        state.classes[n_clustered + i] = N_CLASSES + i
    for i in range((parse.n_steps + stride - 1) // stride):
        gather_samples(
            parse.steps + i * stride, min(parse.n_steps - i * stride, <uint32_t>STRETCH), ranks,
            state,
        )
    for _ in range(N_ROUNDS if state.n_classes > 1 else 0):
        fit_costs(state, words.uses, ranking)
        reassign(state)
    for i in range(words.n_types):
        classes[i] = state.classes[ranks[i]]
    return arena.release(top)
