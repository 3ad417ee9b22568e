"""Writes a text as a sorted vocabulary and a sequence of words.

Rare words of one class and of like frequency form a group, which is one bin of the sequence.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from ...codecs.fastest.arena cimport Arena
from ...codecs.fastest.bits cimport highest_bit
from ...codecs.fastest.sequence cimport N_RECENT
from ...codecs.fastest.side cimport MOST_BINS, MOST_WIDTH, Alphabet, Bin
from ...codecs.fastest.words cimport vocabulary_work
from .bins cimport quick_log2
from .classes cimport N_ALL_CLASSES, classify_words
from .copies cimport (
    COPY_BIT, COST_SCALE, LONG_SEQUENCE, NO_COPIES, RECENT_BIT, STEP_MASK, CopyCosts, Parse,
    find_copies,
)
from .sequence cimport write_numbers, write_sequence
from .vocabulary cimport sort_by_spelling, sort_by_uses, write_spellings

cdef enum:
    MOST_COMMON = 2048  # words, which are groups by themselves. All others are rare
    GROUP_SPREAD = 5    # the most that the first word of a group outnumbers the last
    BATCH = 1 << 10
    CAUTION = 4
    LONG_CAUTION = 8    # in a long text, contexts predict short phrases as well as copies do

cdef double CONTEXT_DISCOUNT = 0.85  # the share of a word's cost that is left, given its context


cdef int parse_words(Arena arena, WordList* words, int caution, Parse* parse) except -1 nogil:
    """Find copies, and leave in `uses` only the uses as a literal."""
    cdef uint8_t* costs = <uint8_t*>arena.take(words.n_types, 1)
    cdef double total = quick_log2(words.count), scale = CONTEXT_DISCOUNT * COST_SCALE
    cdef uint32_t* uses = words.uses
    cdef uint32_t step, i
    for i in range(words.n_types):
        costs[i] = <int>(scale * (total - quick_log2(uses[i]))) + 1
    find_copies(
        arena, words.ids, words.count, CopyCosts(costs, STEP_MASK, words.n_types, caution), parse
    )
    memset(uses, 0, words.n_types * sizeof(uint32_t))
    for step in parse.steps[:parse.n_steps]:
        uses[step & STEP_MASK] += 1 - (step >> COPY_BIT)
    return 0


cdef inline uint32_t least_common_uses(uint32_t n_steps) noexcept nogil:
    """A common word must repay a place in each table, and longer texts have more tables."""
    return max(8 + <uint32_t>(0.3 * sqrt(n_steps)), n_steps // MOST_COMMON + 1)


cdef int find_recent(
    Arena arena, WordList* words, uint32_t least_common, Parse* parse
) except -1 nogil:
    """Mark the rare words that come back soon, and take those out of `uses`."""
    # How many rare literals there were up to each word's last use, plus N_RECENT. 0 is long ago.
    cdef uint32_t* times = <uint32_t*>arena.zeros(words.n_types, sizeof(uint32_t))
    cdef uint32_t* ages = <uint32_t*>arena.take(parse.n_steps, sizeof(uint32_t))
    cdef uint32_t* steps = parse.steps
    cdef uint32_t* uses = words.uses
    cdef uint32_t places[BATCH]  # of the rare literals
    cdef size_t now = N_RECENT, n_recent = 0, first = 0, n_rare, step, age, is_recent, i
    while first < parse.n_steps:
        n_rare = 0
        for i in range(first, min(first + BATCH, parse.n_steps)):
            step = steps[i]
            places[n_rare] = i
            n_rare += (step <= STEP_MASK) & (uses[step & STEP_MASK] < least_common)
        for i in places[:n_rare]:
            step = steps[i]
            age, times[step] = now - times[step], now + 1
            is_recent = age < N_RECENT
            steps[i] = step | is_recent << RECENT_BIT
            uses[step] -= is_recent
            ages[n_recent] = age
            now, n_recent = now + 1, n_recent + is_recent
        first += BATCH
    parse.ages, parse.n_recent = ages, n_recent
    arena.shrink(ages, n_recent, sizeof(uint32_t))
    return 0


cdef void group_class(
    const uint32_t* members, uint32_t count, const uint32_t* uses, uint8_t tag, Alphabet* groups,
    uint32_t* group_of,
) noexcept nogil:
    """Cut the members of a class, the commonest first, into groups of a power of two."""
    cdef uint32_t first = 0, last = 0, width, size, i
    while first < count:
        last = max(last, first + 1)
        while last < count and GROUP_SPREAD * uses[members[last]] >= uses[members[first]]:
            last += 1
        size = min(last - first, 1U << MOST_WIDTH)
        width = highest_bit(size)
        if first + size == count and 4 * size >= 7U << width:  # the last may be a little short
            width += 1
        for i in range(first, min(first + (1U << width), count)):
            group_of[members[i]] = groups.count
        groups.bins[groups.count] = Bin(0, width, tag)
        groups.count += 1
        first += 1U << width


cdef int group_words(
    Arena arena, const WordList* words, uint32_t least_common, const uint32_t* ranking,
    const uint8_t* classes, Alphabet* groups, uint32_t* group_of,
) except -1 nogil:
    """Each common word is a group by itself, and these come first. Return their number.

    Each other group takes half or more of the words of like frequency in its class. So there are
    under 2,048 of those too, and the number of a group never reaches a step's RECENT_BIT.
    """
    cdef uint32_t ends[N_ALL_CLASSES + 1]
    cdef uint32_t* members = <uint32_t*>arena.take(words.n_types, sizeof(uint32_t))
    cdef uint32_t n_common = 0, first = 0, id, i
    memset(ends, 0, sizeof(ends))
    for i in range(words.n_types):
        ends[classes[i] + 1] += 1
    for i in range(N_ALL_CLASSES):
        ends[i + 1] += ends[i]
    for id in ranking[:words.n_types]:
        members[ends[classes[id]]] = id
        ends[classes[id]] += 1
    groups[0] = Alphabet(<Bin*>arena.take(MOST_BINS, sizeof(Bin)), 0)
    for id in members[:words.n_types]:
        if words.uses[id] >= least_common:
            groups.bins[n_common], group_of[id] = Bin(0, 0, classes[id]), n_common
            n_common += 1
    groups.count = n_common
    for i in range(N_ALL_CLASSES):
        while first < ends[i] and words.uses[members[first]] >= least_common:
            first += 1
        group_class(members + first, ends[i] - first, words.uses, i, groups, group_of)
        first = ends[i]
    return n_common


cdef int write_words(StaticWriter writer, WordList words, bint is_language) except -1 nogil:
    cdef uint32_t n_types = words.n_types, n_places = 0, id, group, i
    cdef uint32_t* order = <uint32_t*>writer.arena.take(n_types, sizeof(uint32_t))
    cdef uint32_t* ranking = <uint32_t*>writer.arena.take(n_types, sizeof(uint32_t))
    cdef uint32_t* codes = <uint32_t*>writer.arena.take(n_types, sizeof(uint32_t))
    cdef uint8_t* classes = <uint8_t*>writer.arena.take(n_types, 1)
    cdef Parse parse
    cdef Alphabet groups
    cdef bint is_long = is_language and words.count >= LONG_SEQUENCE
    parse_words(writer.arena, &words, LONG_CAUTION if is_long else CAUTION, &parse)
    cdef uint32_t least_common = least_common_uses(parse.n_steps)
    find_recent(writer.arena, &words, least_common, &parse)
    sort_by_spelling(writer.arena, &words, order)
    sort_by_uses(writer.arena, &words, order, ranking)
    classify_words(writer.arena, &words, parse, ranking, classes)
    parse.first_rare = group_words(
        writer.arena, &words, least_common, ranking, classes, &groups, codes
    )

    cdef uint32_t* sizes = <uint32_t*>writer.arena.zeros(groups.count, sizeof(uint32_t))
    cdef uint32_t* uses = <uint32_t*>writer.arena.zeros(groups.count, sizeof(uint32_t))
    cdef uint32_t* listed = ranking  # each word's group, in the order of the vocabulary
    for i in range(n_types):
        id = order[i]
        listed[i] = group = codes[id]
        codes[id] = group << MOST_WIDTH | sizes[group]
        sizes[group] += 1
        uses[group] += words.uses[id]
    for i in range(groups.count):
        n_places += 1U << groups.bins[i].width
    write_numbers(writer, listed, n_types, NO_COPIES)
    writer.side.spend(vocabulary_work(n_places))
    write_spellings(writer, &words, order)
    for i in range(parse.n_steps):
        parse.steps[i] = codes[parse.steps[i] & STEP_MASK] | parse.steps[i] & ~STEP_MASK
    return write_sequence(writer, parse, groups, uses)
