"""Writes a sequence, by dealing its literals and copies out to a list for each context."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from ...codecs.fastest.arena cimport SLACK
from ...codecs.fastest.bits cimport bit_length
from ...codecs.fastest.sequence cimport (
    AT_DISTANCE, AT_LAST_DISTANCE, AT_RANK, AT_SECOND_DISTANCE, MOST_CONTEXTS, MOST_ELEMENTS,
    N_COPY_TAGS, N_LENGTH_CLASSES, add_copy_bins, length_class,
)
from ...codecs.fastest.side cimport MOST_WIDTH, SIZE, Bin
from ...runtime.hints cimport prefetch
from .bins cimport Binning, code_of, fit_bins, quick_log2
from .contexts cimport ContextPlan, merge_contexts, plan_contexts
from .copies cimport COST_SCALE, Copy, CopySearch, find_copies
from .lists cimport queue_lists, write_alphabet

cdef enum:
    N_QUANTILES = 8
    IN_COPY = 255  # in place of the context of a step


cdef struct Steps:
    # A step is a literal or a copy.
    const uint32_t* codes
    uint32_t count
    CopyList copies
    Alphabet literals
    uint32_t* copy_codes
    uint8_t* copy_tags


cdef int count_uses(const Steps* steps, uint32_t* uses) noexcept nogil:
    """How often each bin comes last in a step."""
    cdef const uint32_t* codes = steps.codes
    cdef size_t i = 0
    cdef Copy copy
    for copy in steps.copies.copies[:steps.copies.count + 1]:
        for i in range(i, copy.start):
            uses[codes[i] >> MOST_WIDTH] += 1
        i = copy.start + copy.length
        if copy.length:
            uses[codes[i - 1] >> MOST_WIDTH] += 1
    return 0


cdef void count_steps(
    const Steps* steps, const Binning* lengths, uint32_t n_bins, uint8_t* contexts,
    uint32_t* histogram,
) noexcept nogil:
    """Choose each copy's tag, and count the symbols in each context."""
    cdef const uint32_t* codes = steps.codes
    cdef const Bin* bins = steps.literals.bins
    cdef size_t i = 0, context = 0, bin, number, tag, last = 1, second = 1
    cdef Copy copy
    cdef bint ranks = 1
    for number in range(steps.copies.count + 1):
        copy = steps.copies.copies[number]
        for i in range(i, copy.start):
            bin = codes[i] >> MOST_WIDTH
            histogram[context * n_bins + bin] += 1
            contexts[i], context = context, bins[bin].tag
        if copy.length == 0:
            return
        tag = AT_RANK if ranks and contexts[copy.start - copy.distance] == context else AT_DISTANCE
        tag = AT_SECOND_DISTANCE if copy.distance == second else tag
        tag = AT_LAST_DISTANCE if copy.distance == last else tag
        if copy.length > 1 and copy.distance != last:
            last, second = copy.distance, last
        bin = steps.literals.count + (tag - AT_DISTANCE) * lengths.alphabet.count
        steps.copy_tags[number] = tag
        steps.copy_codes[number] = code_of(lengths, copy.length - 1) + (bin << MOST_WIDTH)
        histogram[context * n_bins + (steps.copy_codes[number] >> MOST_WIDTH)] += 1
        contexts[copy.start] = context
        i = copy.start + copy.length
        context = bins[codes[i - 1] >> MOST_WIDTH].tag


cdef void deal_steps(const Steps* steps, uint32_t** cursors, uint32_t* places) noexcept nogil:
    """Put the codes in their lists, and the rank for the distance of each copy that takes one."""
    cdef const uint32_t* codes = steps.codes
    cdef const Bin* bins = steps.literals.bins
    cdef size_t i = 0, context = 0, number
    cdef uint32_t* cursor
    cdef Copy* copy
    for number in range(steps.copies.count + 1):
        copy = steps.copies.copies + number
        for i in range(i, copy.start):
            cursor = cursors[context]
            cursors[context], cursor[0], places[i] = cursor + 1, codes[i], <size_t>cursor
            prefetch(cursor + 32)
            context = bins[codes[i] >> MOST_WIDTH].tag
        if copy.length == 0:
            return
        cursor, i = cursors[context], copy.start
        cursors[context], places[i] = cursor + 1, <size_t>cursor
        cursor[0] = steps.copy_codes[number]
        if steps.copy_tags[number] == AT_RANK:
            copy.distance = (places[i] - places[i - copy.distance]) // sizeof(uint32_t)
        i += copy.length
        context = bins[codes[i - 1] >> MOST_WIDTH].tag


cdef int write_sources(StaticWriter writer, const Steps* steps, uint8_t tag) except -1 nogil:
    """The distances or the ranks."""
    cdef uint32_t* values = <uint32_t*>writer.arena.take(steps.copies.count, sizeof(uint32_t))
    cdef uint8_t* lists = <uint8_t*>writer.arena.take(steps.copies.count, 1)
    cdef uint32_t* cursors[N_LENGTH_CLASSES]
    cdef uint32_t count = 0, i
    cdef Binning binning
    for i in range(steps.copies.count):
        values[count] = steps.copies.copies[i].distance - 1
        lists[count] = length_class(steps.copies.copies[i].length)
        count += steps.copy_tags[i] == tag
    fit_bins(writer.arena, values, count, 2, &binning)
    cdef uint32_t n_bins = binning.alphabet.count
    cdef uint32_t* histogram = <uint32_t*>writer.arena.zeros(
        N_LENGTH_CLASSES * n_bins, sizeof(uint32_t)
    )
    for i in range(count):
        values[i] = code_of(&binning, values[i])
        histogram[lists[i] * n_bins + (values[i] >> MOST_WIDTH)] += 1
    write_alphabet(writer, binning.alphabet)
    queue_lists(writer, binning.alphabet, histogram, N_LENGTH_CLASSES, cursors)
    for i in range(count):
        cursors[lists[i]][0] = values[i]
        cursors[lists[i]] += 1
    return 0


cdef int write_sequence(
    StaticWriter writer, const uint32_t* codes, uint32_t count, Alphabet literals, CopyList copies
) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef Steps steps = Steps(
        codes, count, copies, literals,
        <uint32_t*>writer.arena.take(copies.count, sizeof(uint32_t)),
        <uint8_t*>writer.arena.take(copies.count, 1),
    )
    cdef ContextPlan plan
    cdef uint32_t* uses = <uint32_t*>writer.arena.zeros(literals.count, sizeof(uint32_t))
    count_uses(&steps, uses)
    plan_contexts(writer.arena, literals, uses, &plan)

    cdef Binning lengths
    cdef uint32_t i
    for i in range(copies.count):
        steps.copy_codes[i] = copies.copies[i].length - 1
    fit_bins(writer.arena, steps.copy_codes, copies.count, 1 + plan.count // 4, &lengths)

    cdef uint32_t n_bins = literals.count + N_COPY_TAGS * lengths.alphabet.count
    cdef uint32_t* histogram = <uint32_t*>writer.arena.zeros(plan.count * n_bins, sizeof(uint32_t))
    cdef uint32_t* places = <uint32_t*>writer.arena.take(count, sizeof(uint32_t))
    count_steps(&steps, &lengths, n_bins, <uint8_t*>memset(places, IN_COPY, count), histogram)
    cdef uint32_t n_contexts = merge_contexts(writer.arena, literals, &histogram, n_bins, &plan)

    writer.side.code_number(SIZE, count, MOST_ELEMENTS)
    writer.side.spend(count + 256)
    writer.side.code_number(SIZE, n_contexts - 1, MOST_CONTEXTS - 1)
    write_alphabet(writer, literals)
    writer.side.code_tags(literals, n_contexts)
    write_alphabet(writer, lengths.alphabet)
    cdef Alphabet whole = Alphabet(<Bin*>writer.arena.take(n_bins, sizeof(Bin)), literals.count)
    memcpy(whole.bins, literals.bins, literals.count * sizeof(Bin))
    add_copy_bins(&whole, lengths.alphabet)
    cdef uint32_t* cursors[MOST_CONTEXTS]
    queue_lists(writer, whole, histogram, n_contexts, cursors)
    deal_steps(&steps, cursors, places)
    if copies.count:
        write_sources(writer, &steps, AT_DISTANCE)
        write_sources(writer, &steps, AT_RANK)
    return writer.arena.release(top)


cdef int write_numbers(
    StaticWriter writer, uint32_t* values, uint32_t count, uint32_t span, bint recalls
) except -1 nogil:
    cdef uint64_t top = writer.arena.top, before = 0
    cdef Binning binning
    cdef CopyList copies
    cdef uint32_t i
    fit_bins(writer.arena, values, count, 1 + bit_length(count >> 12), &binning)
    for i in range(count):
        values[i] = code_of(&binning, values[i])
    memset(values + count, 0, SLACK)
    cdef Bin* bins = binning.alphabet.bins
    cdef uint8_t* costs = <uint8_t*>writer.arena.take(binning.alphabet.count, 1)
    cdef double bits, share = 85 / 100.0
    for i in range(binning.alphabet.count):
        bits = quick_log2(count) - quick_log2(binning.counts[i]) + bins[i].width
        costs[i] = <int>min(COST_SCALE * share * bits + 1, 255)
        bins[i].tag = (before + binning.counts[i] // 2) * N_QUANTILES // count
        before += binning.counts[i]
    find_copies(writer.arena, values, count, CopySearch(costs, MOST_WIDTH, span, recalls), &copies)
    write_sequence(writer, values, count, binning.alphabet, copies)
    return writer.arena.release(top)
