"""Clusters symbols by their neighbours, with the exchange algorithm of class-based language models.

The classes are roughly parts of speech. The top of the code tree chooses the class, so what a
context learns from one noun carries over to the others. Each round moves every symbol to the class
that best predicts the classes of its neighbours.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from ..mixing.bit_coder cimport BitCoder, tick
from ..mixing.code_plan cimport N_CLASSES
from ..runtime.buffer cimport Buffer
from ..runtime.portable_math cimport log

cdef enum:
    MOST_MEMBERS = 1 << 17  # later symbols share the escape's class, which bounds the memory
    ESCAPE_MEMBER = 0       # also stands for every symbol that occurs once

cdef double AFTER_WEIGHT = 0.5  # what follows a symbol matters less than what predicts it
cdef double SIZE_WEIGHT = 1.25  # a large class is cheaper to name


cdef struct Neighbours:
    uint32_t before[N_CLASSES]
    uint32_t after[N_CLASSES]


cdef struct ClassScores:
    # Log-probabilities, as [the neighbour's class][the symbol's class].
    float before[N_CLASSES][N_CLASSES]
    float after[N_CLASSES][N_CLASSES]
    float size[N_CLASSES]


cdef struct Members:
    uint32_t* by_symbol
    uint8_t* classes
    Neighbours* neighbours
    size_t size


cdef void seed_classes(Members* members, const uint32_t* uses, uint32_t escape) noexcept nogil:
    """The commonest symbols get a class each, and the rest share class 0."""
    cdef uint32_t group, symbol, best, most
    for group in range(1, N_CLASSES):
        best = most = 0
        for symbol in range(escape):
            if uses[symbol] > most and members.classes[members.by_symbol[symbol]] == 0:
                best, most = members.by_symbol[symbol], uses[symbol]
        if most:
            members.classes[best] = group


cdef int count_neighbours(
    Members* members, const uint32_t* symbols, size_t count, BitCoder coder
) except -1 nogil:
    cdef uint32_t previous = ESCAPE_MEMBER, member
    cdef size_t i
    memset(members.neighbours, 0, members.size * sizeof(Neighbours))
    for i in range(count):
        if i % 16 == 0:
            tick(coder)
        member = members.by_symbol[symbols[i]]
        members.neighbours[member].before[members.classes[previous]] += 1
        members.neighbours[previous].after[members.classes[member]] += 1
        previous = member
    return 0


cdef void score_classes(const Members* members, ClassScores* scores) noexcept nogil:
    cdef uint32_t[N_CLASSES][N_CLASSES] pairs  # [class][the class before it]
    cdef uint32_t[N_CLASSES] sizes
    cdef size_t member, group, other
    cdef double total
    memset(pairs, 0, sizeof(pairs))
    memset(sizes, 0, sizeof(sizes))
    for member in range(members.size):
        group = members.classes[member]
        sizes[group] += 1
        for other in range(N_CLASSES):
            pairs[group][other] += members.neighbours[member].before[other]
    for group in range(N_CLASSES):
        total = 0
        for other in range(N_CLASSES):
            total += pairs[group][other] + 0.5
        for other in range(N_CLASSES):
            scores.before[other][group] = <float>log((pairs[group][other] + 0.5) / total)
            scores.after[other][group] = <float>(
                AFTER_WEIGHT * log((pairs[other][group] + 0.5) / total)
            )
        scores.size[group] = <float>(SIZE_WEIGHT * log(sizes[group] + 1.0))


cdef uint8_t best_class(const Neighbours* neighbours, const ClassScores* scores) noexcept nogil:
    cdef float[N_CLASSES] totals
    cdef float before, after
    cdef int best = 0, group, other
    for group in range(N_CLASSES):
        totals[group] = scores.size[group]
    for other in range(N_CLASSES):
        before, after = <float>neighbours.before[other], <float>neighbours.after[other]
        for group in range(N_CLASSES):
            totals[group] += (before * scores.before[other][group]
                              + after * scores.after[other][group])
    for group in range(N_CLASSES):
        best = group if totals[group] > totals[best] else best
    return best


cdef int assign_classes(
    const uint32_t* symbols, size_t count, const uint32_t* uses, uint32_t escape, int rounds,
    uint8_t* classes, BitCoder coder,
) except -1 nogil:
    cdef Members members
    cdef ClassScores scores
    cdef size_t i
    with gil:
        by_symbol, member_classes, neighbours = Buffer(), Buffer(), Buffer()
        with nogil:
            members.by_symbol = <uint32_t*>by_symbol.reset(escape + 1, sizeof(uint32_t))
            members.size = 1
            for i in range(escape):
                if uses[i] and members.size < MOST_MEMBERS:
                    members.by_symbol[i] = <uint32_t>members.size
                    members.size += 1
            members.classes = <uint8_t*>member_classes.reset(members.size, sizeof(uint8_t))
            members.neighbours = <Neighbours*>neighbours.reset(members.size, sizeof(Neighbours))
            seed_classes(&members, uses, escape)
            for _ in range(rounds):
                count_neighbours(&members, symbols, count, coder)
                score_classes(&members, &scores)
                for i in range(members.size):
                    tick(coder)
                    members.classes[i] = best_class(members.neighbours + i, &scores)
            for i in range(escape + 1):
                classes[i] = members.classes[members.by_symbol[i]]
    return 0
