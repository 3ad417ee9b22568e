"""Writes a sequence, by dealing its literals and copies out to a list for each context."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from ...codecs.fastest.bits cimport bit_length, select_below
from ...codecs.fastest.sequence cimport (
    MOST_CONTEXTS, MOST_ELEMENTS, N_COPY_TAGS, N_LENGTH_CLASSES, SEQUENCE_WORK, join_alphabets,
    length_class,
)
from ...codecs.fastest.side cimport MOST_WIDTH, SIZE, reject
from ...runtime.hints cimport prefetch
from .bins cimport Binning, code_values, fit_bins, quick_log2
from .contexts cimport ContextPlan, merge_contexts, plan_contexts
from .copies cimport (
    COPY_BIT, COST_SCALE, RECENT_BIT, STEP_MASK, Copy, CopyCosts, cost_index, find_copies,
)
from .lists cimport queue_lists, write_alphabet

cdef enum:
    N_QUANTILES = 8     # of a sequence of numbers, which serve as the classes of its bins
    N_COSTS = 1 << 10
    N_SAMPLES = 1 << 10
    MOST_HUGE_STEPS = 7 << 20  # each takes five bytes besides its value
    COPY_STEPS = 5             # that take as much memory as a copy


cdef uint32_t* code_lengths(
    StaticWriter writer, Parse parse, uint32_t n_before, uint32_t n_tables, Binning* lengths
) except NULL nogil:
    """The codes of the copies' steps, whose bins come after `n_before` others."""
    cdef uint32_t* codes = <uint32_t*>writer.arena.take(parse.n_copies, sizeof(uint32_t))
    cdef uint32_t last = 1, first_bin, i
    for i in range(parse.n_copies):
        codes[i] = parse.copies[i].length - 1
    fit_bins(writer.arena, codes, parse.n_copies, n_tables, lengths)
    code_values(lengths, codes, parse.n_copies)
    for i in range(parse.n_copies):
        first_bin = n_before + (parse.copies[i].distance == last) * lengths.alphabet.count
        codes[i] += first_bin << MOST_WIDTH
        last = parse.copies[i].distance
    return codes


cdef void count_steps(
    Parse parse, Alphabet literals, const uint32_t* copy_code, uint8_t* contexts,
    uint32_t* histogram, size_t n_bins,
) noexcept nogil:
    """Give each step its context and its final code, and count the bins in each context."""
    cdef const uint32_t* age = parse.ages
    cdef size_t first_age = literals.count << MOST_WIDTH, context = 0, step, code, i
    for i in range(parse.n_steps):
        step = parse.steps[i]
        code = select_below(STEP_MASK, step, first_age + age[0], step)
        parse.steps[i] = code = select_below(step, 1U << COPY_BIT, code, copy_code[0])
        age, copy_code = age + (step >> RECENT_BIT & 1), copy_code + (step >> COPY_BIT)
        histogram[context * n_bins + (code >> MOST_WIDTH)] += 1
        contexts[i], context = context, literals.bins[(step & STEP_MASK) >> MOST_WIDTH].tag


cdef void deal_codes(
    const uint32_t* codes, size_t count, const uint8_t* contexts, const uint8_t* numbers,
    uint32_t** cursors,
) noexcept nogil:
    cdef uint32_t* cursor
    cdef size_t number, i
    for i in range(count):
        number = numbers[contexts[i]]
        cursor = cursors[number]
        cursor[0], cursors[number] = codes[i], cursor + 1
        prefetch(cursor + 32)


cdef int write_distances(StaticWriter writer, Parse parse) except -1 nogil:
    cdef uint32_t* codes = <uint32_t*>writer.arena.take(parse.n_copies, sizeof(uint32_t))
    cdef uint8_t* classes = <uint8_t*>writer.arena.take(parse.n_copies, 1)
    cdef uint8_t numbers[N_LENGTH_CLASSES]
    cdef uint32_t* cursors[N_LENGTH_CLASSES]
    cdef uint32_t count = 0, last = 1, i
    cdef Binning binning
    cdef Copy copy
    for copy in parse.copies[:parse.n_copies]:
        codes[count], classes[count] = copy.distance - 1, length_class(copy.length)
        count, last = count + (copy.distance != last), copy.distance
    fit_bins(writer.arena, codes, count, N_LENGTH_CLASSES, &binning)
    code_values(&binning, codes, count)
    cdef uint32_t n_bins = binning.alphabet.count
    cdef uint32_t* histogram = <uint32_t*>writer.arena.zeros(
        N_LENGTH_CLASSES * n_bins, sizeof(uint32_t)
    )
    for i in range(count):
        histogram[classes[i] * n_bins + (codes[i] >> MOST_WIDTH)] += 1
    for i in range(N_LENGTH_CLASSES):
        numbers[i] = i
    write_alphabet(writer, binning.alphabet)
    queue_lists(writer, binning.alphabet, histogram, N_LENGTH_CLASSES, cursors)
    deal_codes(codes, count, classes, numbers, cursors)
    return 0


cdef int write_sequence(
    StaticWriter writer, Parse parse, Alphabet literals, const uint32_t* uses
) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef ContextPlan plan
    cdef Binning ages, lengths
    cdef Alphabet whole
    plan_contexts(writer.arena, literals, uses, &plan)
    cdef uint32_t n_tables = 1 + plan.count // 8
    fit_bins(writer.arena, parse.ages, parse.n_recent, n_tables, &ages)
    code_values(&ages, parse.ages, parse.n_recent)
    cdef uint32_t n_bins = literals.count + ages.alphabet.count
    cdef uint32_t* copy_codes = code_lengths(writer, parse, n_bins, n_tables, &lengths)
    n_bins += N_COPY_TAGS * lengths.alphabet.count
    cdef uint32_t* histogram = <uint32_t*>writer.arena.zeros(plan.count * n_bins, sizeof(uint32_t))
    cdef uint8_t* contexts = <uint8_t*>writer.arena.take(parse.n_steps, 1)
    count_steps(parse, literals, copy_codes, contexts, histogram, n_bins)
    cdef uint32_t n_contexts = merge_contexts(writer.arena, literals, &histogram, n_bins, &plan)

    writer.side.code_number(SIZE, parse.n_elements, MOST_ELEMENTS)
    writer.side.spend(parse.n_elements + SEQUENCE_WORK)
    writer.side.code_number(SIZE, n_contexts - 1, MOST_CONTEXTS - 1)
    write_alphabet(writer, literals)
    writer.side.code_tags(literals, n_contexts)
    write_alphabet(writer, ages.alphabet)
    if parse.n_recent:
        writer.side.code_number(SIZE, parse.first_rare, MOST_ELEMENTS)
    write_alphabet(writer, lengths.alphabet)
    join_alphabets(writer.arena, literals, ages.alphabet, lengths.alphabet, &whole)
    cdef uint32_t* cursors[MOST_CONTEXTS]
    queue_lists(writer, whole, histogram, n_contexts, cursors)
    if n_contexts == 1:
        memcpy(cursors[0], parse.steps, parse.n_steps * sizeof(uint32_t))
    else:
        deal_codes(parse.steps, parse.n_steps, contexts, plan.numbers, cursors)
    if parse.n_copies:
        write_distances(writer, parse)
    return writer.arena.release(top)


cdef void estimate_costs(const uint32_t* values, uint32_t count, uint8_t* costs) noexcept nogil:
    """Contexts make literals somewhat cheaper than their counts say."""
    cdef uint32_t counts[N_COSTS]
    cdef uint32_t n_samples = min(count, <uint32_t>N_SAMPLES), i
    cdef uint64_t stride = (<uint64_t>count << 16) // max(n_samples, 1U)
    cdef double total = quick_log2(n_samples + 1), scale = 0.8 * COST_SCALE
    memset(counts, 0, sizeof(counts))
    for i in range(n_samples):
        counts[cost_index(values[i * stride >> 16], N_COSTS - 1)] += 1
    memset(costs, <int>(scale * total) + 1, N_COSTS)
    for i in range(N_COSTS):
        if counts[i] > 1:
            costs[i] = <int>(scale * (total - quick_log2(counts[i]))) + 1


cdef int write_numbers(
    StaticWriter writer, uint32_t* values, uint32_t count, int caution
) except -1 nogil:
    cdef uint64_t top = writer.arena.top, before = 0
    cdef uint8_t costs[N_COSTS]
    cdef Binning binning
    cdef Parse parse
    cdef uint32_t i
    estimate_costs(values, count, costs)
    find_copies(
        writer.arena, values, count, CopyCosts(&costs[0], N_COSTS - 1, N_COSTS, caution), &parse
    )
    if count > HUGE_SEQUENCE and parse.n_steps + COPY_STEPS * parse.n_copies > MOST_HUGE_STEPS:
        reject(b"its numbers take too much memory")
    fit_bins(
        writer.arena, parse.steps, parse.n_steps, 1 + bit_length(parse.n_steps >> 12), &binning
    )
    code_values(&binning, parse.steps, parse.n_steps)
    for i in range(binning.alphabet.count):
        binning.alphabet.bins[i].tag = (
            (before + binning.counts[i] // 2) * N_QUANTILES // (parse.n_steps + 1)
        )
        before += binning.counts[i]
    write_sequence(writer, parse, binning.alphabet, binning.counts)
    return writer.arena.release(top)
