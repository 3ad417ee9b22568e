"""Sorts words into classes that have like neighbours, by k-means on a sample of each word."""

from libc.math cimport sqrt
from libc.stdint cimport int16_t, uint16_t, uint64_t
from libc.string cimport memset

from ...codecs.fastest.words cimport JOINS_LEFT
from .bins cimport quick_log2
from .copies cimport COST_SCALE, Copy
from .tokens cimport WordKey

cdef enum:
    MOST_COMMON = 1 << 14
    MOST_SAMPLES = 120  # of one word, so that its costs add up in 16 bits
    MOST_COST = 127
    N_LANDMARKS = 92    # the commonest words, which count as themselves among neighbours
    N_FEATURES = N_LANDMARKS + N_CLASSES + N_RARE_CLASSES


cdef struct NeighbourPair:
    uint16_t left
    uint16_t right


cdef struct Clustering:
    # A word goes by its rank if it is common, and otherwise by n_common + its class.
    uint32_t n_common
    uint32_t n_classes
    uint32_t* starts  # of the samples of each word, and of one more
    NeighbourPair* samples
    uint8_t* classes
    uint8_t* features
    uint32_t counts[2 * N_FEATURES][N_CLASSES]
    int16_t costs[2 * N_FEATURES][N_CLASSES]


cdef inline uint8_t rare_class(WordKey key) noexcept nogil:
    cdef uint8_t first = key.low
    if not key.high >> 56 & JOINS_LEFT:
        return 0
    return 1 if first <= c"9" else 2 if first <= c"Z" else 3


cdef int gather_samples(
    Arena arena, const WordList* words, CopyList copies, const uint16_t* ranks, Clustering* state
) except -1 nogil:
    """Take each common word's first uses as a literal."""
    cdef uint32_t n_ranks = state.n_common + N_RARE_CLASSES, rank, place
    cdef uint32_t* cursors = <uint32_t*>arena.take(n_ranks, sizeof(uint32_t))
    cdef const uint32_t* ids = words.ids
    cdef const uint32_t* ends = state.starts + 1
    cdef NeighbourPair* samples = state.samples
    cdef size_t i = 0
    cdef uint16_t left = 0, right
    cdef Copy copy
    for rank in range(n_ranks):
        cursors[rank] = state.starts[rank]
    for copy in copies.copies[:copies.count + 1]:
        rank = ranks[ids[i]]
        left = ranks[ids[i - (i > 0)]]
        for i in range(i, copy.start):
            right, place = ranks[ids[i + 1]], cursors[rank]
            samples[place] = NeighbourPair(left, right)
            cursors[rank] = place + (place + 1 < ends[rank])  # the last place is for the surplus
            left, rank = rank, right
        i = copy.start + copy.length
    return 0


cdef void fit_costs(
    Clustering* state, const WordList* words, const uint32_t* ranking
) noexcept nogil:
    """What each neighbour costs beside a word of each class."""
    cdef uint32_t totals[N_CLASSES]
    cdef uint32_t rank, weight, own, feature, count
    cdef NeighbourPair pair
    for rank in range(state.n_common + N_RARE_CLASSES):
        state.features[rank] = N_LANDMARKS + state.classes[rank]
    for rank in range(min(state.n_common, <uint32_t>N_LANDMARKS)):
        state.features[rank] = rank
    memset(state.counts, 0, sizeof(state.counts))
    memset(totals, 0, sizeof(totals))
    for rank in range(min(state.n_common // 8, <uint32_t>32), state.n_common):
        count, own = state.starts[rank + 1] - 1 - state.starts[rank], state.classes[rank]
        weight = min(4 * words.uses[ranking[rank]] // count, 64U)
        totals[own] += weight * count
        for pair in state.samples[state.starts[rank]:state.starts[rank + 1] - 1]:
            state.counts[state.features[pair.left]][own] += weight
            state.counts[N_FEATURES + state.features[pair.right]][own] += weight
    cdef double total
    for own in range(N_CLASSES):
        total = quick_log2(totals[own] + N_FEATURES)
        for feature in range(2 * N_FEATURES):
            state.costs[feature][own] = MOST_COST if own >= state.n_classes else <int>min(
                COST_SCALE * (total - quick_log2(state.counts[feature][own] + 1)), MOST_COST
            )


cdef void reassign(Clustering* state) noexcept nogil:
    cdef int16_t sums[N_CLASSES]
    cdef const int16_t* left
    cdef const int16_t* right
    cdef int rank, own, best
    cdef NeighbourPair pair
    for rank in range(state.n_common):
        memset(sums, 0, sizeof(sums))
        for pair in state.samples[state.starts[rank]:state.starts[rank + 1] - 1]:
            left = state.costs[state.features[pair.left]]
            right = state.costs[N_FEATURES + state.features[pair.right]]
            for own in range(N_CLASSES):
                sums[own] += left[own] + right[own]
        best = 1 << 30
        for own in range(N_CLASSES):
            best = min(best, sums[own] * N_CLASSES + own)
        state.classes[rank] = best % N_CLASSES


cdef int classify_words(
    Arena arena, const WordList* words, CopyList copies, const uint32_t* ranking, uint8_t* classes
) except -1 nogil:
    cdef uint64_t top = arena.top
    cdef Clustering* state = <Clustering*>arena.take(1, sizeof(Clustering))
    cdef uint32_t n_common = 0, n_literals = 0, most = min(words.n_types, <uint32_t>MOST_COMMON), i
    cdef uint32_t least = 6, cap = MOST_SAMPLES
    while n_common < most and words.uses[ranking[n_common]] >= least:
        n_literals += words.uses[ranking[n_common]]
        n_common += 1
    state.n_common = n_common
    state.n_classes = min(1 + <uint32_t>sqrt(n_literals) // 24, <uint32_t>N_CLASSES)
    state.starts = <uint32_t*>arena.take(n_common + N_RARE_CLASSES + 1, sizeof(uint32_t))
    state.classes = <uint8_t*>arena.take(n_common + N_RARE_CLASSES, 1)
    state.features = <uint8_t*>arena.take(n_common + N_RARE_CLASSES, 1)
    cdef uint16_t* ranks = <uint16_t*>arena.take(words.n_types, sizeof(uint16_t))
    for i in range(words.n_types):
        ranks[i] = n_common + rare_class(words.keys[i])
    state.starts[0] = 0
    for i in range(n_common + N_RARE_CLASSES):
        state.starts[i + 1] = state.starts[i] + 1
        state.classes[i] = N_CLASSES + i - n_common
        if i < n_common:
            state.starts[i + 1] += min(words.uses[ranking[i]], cap)
            state.classes[i], ranks[ranking[i]] = i % state.n_classes, i
    state.samples = <NeighbourPair*>arena.take(
        state.starts[n_common + N_RARE_CLASSES], sizeof(NeighbourPair)
    )
    gather_samples(arena, words, copies, ranks, state)
    for _ in range(4 if state.n_classes > 1 else 0):
        fit_costs(state, words, ranking)
        reassign(state)
    for i in range(words.n_types):
        classes[i] = state.classes[ranks[i]]
    return arena.release(top)
