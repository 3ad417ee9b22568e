"""Chooses the source and the base of each column, by trying its neighbours on a sample."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint16_t, uint32_t
from libc.string cimport memset

from ...codecs.fastest.bits cimport bit_length, golden_hash, highest_bit
from .bases cimport borrow
from .bins cimport quick_log2
from .columns cimport SplitColumn, TextSpan
from .numerals cimport is_digit

cdef enum:
    MOST_ROWS = 2000   # with a power of two, the sources' rows would collide in the cache
    LEAST_ROWS = 48
    SAMPLE_SHARE = 24
    MOST_SOURCES = 14  # with the column itself and the pieces
    KEY_BITS = 12
    GLANCE_ROWS = 64   # on which a guess must do well before it is tried on all
    LEAST_RECALLED = 16
    MEMORY_BITS = 16
    N_BUCKETS = 2 * 4 * 64

    LEAST_BORROWERS = 8
    MOST_BORROWERS = 128
    LOAN_SHARE = 12     # a base must save one byte in so many, and one in each string
    LONGEST_KEY = 10    # bytes on average. Longer strings are taken to be made of words
    RECORD_NUMBERS = 8  # in a string that is a record itself
    NUMBER_SPACING = 8  # the most bytes that such a string has for each number

cdef double HANDICAP = 1.05  # of the many guesses, one of which may win on a sample by chance
cdef double FEW_BITS = 0.03  # for a cell, which are not worth a search


cdef struct RowGuesses:
    uint32_t count
    const uint32_t* rows  # of the sample, or NULL for all
    const uint64_t* guesses


cdef struct GuessSample:
    uint32_t n_rows
    uint32_t n_sources
    uint32_t sources[MOST_SOURCES]
    uint64_t values[MOST_ROWS]
    bint is_new[MOST_ROWS]
    uint64_t latest[MOST_SOURCES][MOST_ROWS]  # of each source, before each value
    uint64_t residuals[MOST_ROWS]
    uint32_t n_recalled
    uint32_t recalled[MOST_ROWS]  # rows
    uint64_t guesses[MOST_ROWS]   # for those
    uint16_t memory[1 << KEY_BITS]  # the latest row with each hash of a key
    uint16_t counts[N_BUCKETS]


cdef double mean_bits(GuessSample* sample, uint32_t count) noexcept nogil:
    """What the residuals would cost, in bins of a quarter of an octave."""
    cdef uint16_t used[N_BUCKETS]
    cdef uint32_t n_used = 0, plain = 0, shift, bucket, i
    cdef uint64_t residual, magnitude
    for i in range(count):
        residual = sample.residuals[i]
        magnitude = -residual if <int64_t>residual < 0 else residual
        shift = highest_bit(magnitude | 4) - 2
        bucket = used[n_used] = 2 * (4 * shift + (magnitude >> shift)) + (residual >> 63)
        n_used += sample.counts[bucket] == 0
        sample.counts[bucket] += 1
        plain += shift
    cdef double bits = plain + count * quick_log2(count) + n_used
    for bucket in used[:n_used]:
        bits -= sample.counts[bucket] * quick_log2(sample.counts[bucket])
        sample.counts[bucket] = 0
    return bits / max(count, 1U)


cdef double strided_bits(
    GuessSample* sample, const ColumnFormat* format, const RowGuesses* guessed, uint32_t stride
) noexcept nogil:
    cdef uint32_t count = guessed.count // stride, row, i
    for i in range(count):
        row = guessed.rows[i * stride] if guessed.rows else i * stride
        sample.residuals[i] = residual_of(
            format, sample.values[row], guessed.guesses[i * stride], sample.is_new[row]
        )
    return mean_bits(sample, count)


cdef double guessed_bits(
    GuessSample* sample, const ColumnFormat* format, RowGuesses guessed, double to_beat
) noexcept nogil:
    """What a residual costs. If a glance shows that it is `to_beat` or more, that must do."""
    cdef uint32_t stride = guessed.count // GLANCE_ROWS | 1
    cdef double bits = strided_bits(sample, format, &guessed, stride)
    return strided_bits(sample, format, &guessed, 1) if stride > 1 and bits < to_beat else bits


cdef double recall_rows(GuessSample* sample, const uint64_t* keys, bint are_strings) noexcept nogil:
    """List the rows for which a memory has a guess. Return their share late in the sample."""
    cdef int bits = bit_length(sample.n_rows) + 1
    cdef uint32_t n_found = 0, n_early = 0, earlier, i
    cdef uint64_t newest = keys[0]
    cdef uint16_t* slot
    memset(sample.memory, 0, sizeof(uint16_t) << bits)
    for i in range(1, sample.n_rows):
        slot = sample.memory + (golden_hash(keys[i]) >> 64 - bits)
        earlier, slot[0] = slot[0], i
        sample.recalled[n_found], sample.guesses[n_found] = i, sample.values[earlier]
        n_found += keys[earlier] == keys[i]
        if are_strings and keys[i] == newest + 1:  # for a new key, the guess is a new string
            sample.guesses[n_found] = sample.values[i] + 1 - sample.is_new[i]
            n_found += 1
        newest = max(newest, keys[i])
        if i == sample.n_rows // 2:
            n_early = n_found
    sample.n_recalled = n_found
    return 2.0 * (n_found - n_early) / sample.n_rows


cdef inline uint32_t memory_bits_for(
    const SplitColumn* column, const SplitColumn* source
) noexcept nogil:
    cdef uint64_t n_keys = source.n_strings + 2 * source.all_bits + 1
    return min(bit_length(min(n_keys, column.count)), <uint32_t>MEMORY_BITS)


cdef void choose_guess(GuessSample* sample, SplitColumn* columns, uint32_t number) noexcept nogil:
    cdef SplitColumn* column = columns + number
    cdef const SplitColumn* source
    cdef ColumnFormat format = column.format
    cdef bint has_strings = format.type == STRING_CELL, is_relative
    cdef RowGuesses direct = RowGuesses(sample.n_rows, NULL, &sample.values[0]), recalled
    cdef double plain = strided_bits(sample, &format, &direct, 1), bits, unknown, missed
    cdef double best = 0.95 * plain  # contexts and copies gain more without a guess
    cdef double[2] unrecalled = [plain, plain]  # bits where a memory is empty, by `is_relative`
    cdef uint32_t place
    for place in range(sample.n_sources):
        if best < FEW_BITS:
            return
        format.source = sample.sources[place]
        source, direct.guesses = columns + format.source, &sample.latest[place][0]
        unknown = 1 - recall_rows(
            sample, direct.guesses, has_strings and source.n_strings and place > 1
        )
        recalled = RowGuesses(sample.n_recalled, &sample.recalled[0], &sample.guesses[0])
        if column.count > 4 * sample.n_rows:
            unknown *= unknown * unknown
        for is_relative in range(1 + (not has_strings or source == column)):
            format.is_relative, format.memory_bits, bits = is_relative, 0, INFINITY
            if source == column:
                bits = strided_bits(sample, &format, &direct, 1)
                unrecalled[is_relative] = plain if has_strings else bits
            elif is_relative and format.type == source.format.type:
                bits = HANDICAP * guessed_bits(sample, &format, direct, best)
            if bits < best:
                best, column.format = bits, format
            format.memory_bits = memory_bits_for(column, source)
            missed = unknown * (unrecalled[is_relative] + 1)
            if recalled.count >= LEAST_RECALLED and missed < best and unknown < 1:
                bits = guessed_bits(sample, &format, recalled, (best - missed) / (1 - unknown))
                bits = HANDICAP * ((1 - unknown) * bits + missed)
                if bits < best:
                    best, column.format = bits, format


cdef bint are_records(const uint8_t* text, const TextSpan* strings, uint32_t count) noexcept nogil:
    """Whether they hold so many numbers that they are better left whole, and split again."""
    cdef uint32_t size = 0, n_numbers = 0, at, i
    for i in range(0, count, 4):
        size += strings[i].size
        for at in range(strings[i].start, strings[i].start + min(strings[i].size, 256U)):
            n_numbers += is_digit(text[at]) & (not is_digit(text[at + 1]))
    return n_numbers > RECORD_NUMBERS * count // 4 and NUMBER_SPACING * n_numbers > size


cdef void choose_base(
    const uint8_t* text, const GuessSample* sample, SplitColumn* columns, uint32_t number
) noexcept nogil:
    """A base must lend much more than just any string of the column, which copies could use too."""
    cdef SplitColumn* column = columns + number
    cdef const SplitColumn* source
    cdef TextSpan strings[MOST_BORROWERS]
    cdef uint32_t rows[MOST_BORROWERS]
    cdef uint32_t count = 0, n_new = 0, n_all = 0, least = 0, size, row, place, i
    for row in range(1, sample.n_rows):
        n_all += sample.is_new[row]
    column.has_words = column.text_size > LONGEST_KEY * column.n_strings
    for row in range(1, sample.n_rows):
        n_new += sample.is_new[row]
        if sample.is_new[row] and n_new * MOST_BORROWERS > count * n_all:
            rows[count], strings[count] = row, column.strings[sample.values[row]]
            least += borrow(
                text, strings[count], column.strings[sample.values[row] * 7 // 16], column.has_words
            ).rest.size
            count += 1
    if count < LEAST_BORROWERS or are_records(text, strings, count):
        return
    least -= min(least, max(least // LOAN_SHARE, count))
    for place in range(sample.n_sources):
        source, size = columns + sample.sources[place], 0
        if source == columns or source.n_strings == 0:
            continue
        for i in range(count):
            size += borrow(
                text, strings[i], source.strings[sample.latest[place][rows[i]]], column.has_words
            ).rest.size
        if size < least:
            least, column.format.base = size, sample.sources[place]


cdef void take_sample(
    const RecordTable* table, uint32_t number, const uint32_t* steps, uint8_t* places,
    GuessSample* sample,
) noexcept nogil:
    """The sources are the column itself, the pieces, and the columns of the cells just before."""
    cdef uint64_t latest[MOST_SOURCES]
    cdef uint32_t row, step, place, hole
    sample.n_sources, sample.sources[0], sample.sources[1] = 2, number, 0
    step = steps[sample.n_rows // 2]
    for step in reversed(range(step - min(step, <uint32_t>MOST_SOURCES - 2), step)):
        hole = table.holes[step]
        if hole != number and places[hole] == 0:
            places[hole], sample.sources[sample.n_sources] = sample.n_sources, hole
            sample.n_sources += 1
    memset(latest, 0, sizeof(latest))
    for row in range(sample.n_rows):
        for step in range(steps[row] - min(steps[row], <uint32_t>MOST_SOURCES - 2), steps[row]):
            latest[places[table.holes[step]]] = table.values[step]
        sample.values[row] = table.values[steps[row]]
        latest[0], latest[1] = sample.values[row - (row > 0)], table.pieces[steps[row]]
        for place in range(sample.n_sources):
            sample.latest[place][row] = latest[place]
    cdef bint has_strings = table.columns[number].format.type == STRING_CELL
    cdef uint64_t newest = sample.values[0]
    for row in range(sample.n_rows):
        sample.is_new[row] = has_strings and sample.values[row] > newest
        newest = max(newest, sample.values[row])
    for place in range(sample.n_sources):
        places[sample.sources[place]] = 0


cdef int choose_guesses(Arena arena, const uint8_t* text, RecordTable* table) except -1 nogil:
    cdef uint64_t top = arena.top
    cdef uint32_t n_columns = table.n_columns, n_left = 0, number, count, step
    cdef GuessSample* sample = <GuessSample*>arena.take(1, sizeof(GuessSample))
    cdef uint8_t* places = <uint8_t*>arena.zeros(n_columns, 1)
    cdef uint32_t** steps = <uint32_t**>arena.take(n_columns, sizeof(uint32_t*))
    cdef uint32_t* n_rows = <uint32_t*>arena.take(n_columns, sizeof(uint32_t))
    cdef uint32_t* rows = <uint32_t*>arena.take(n_columns, sizeof(uint32_t))
    memset(sample.counts, 0, sizeof(sample.counts))
    for number in range(n_columns):
        count = table.columns[number].count
        n_rows[number] = min(LEAST_ROWS + count // SAMPLE_SHARE, count, <uint32_t>MOST_ROWS)
        steps[number] = <uint32_t*>arena.take(n_rows[number], sizeof(uint32_t))
        rows[number] = -((count - n_rows[number]) // 2)  # from the middle
        n_left += n_rows[number]
    for step in range(table.count):
        number = table.holes[step]
        if rows[number] < n_rows[number]:
            steps[number][rows[number]] = step
            n_left -= 1
            if n_left == 0:
                break
        rows[number] += 1
    for number in range(1, n_columns):
        if n_rows[number]:
            sample.n_rows = n_rows[number]
            take_sample(table, number, steps[number], places, sample)
            choose_guess(sample, table.columns, number)
            if table.columns[number].n_strings:
                choose_base(text, sample, table.columns, number)
    return arena.release(top)
