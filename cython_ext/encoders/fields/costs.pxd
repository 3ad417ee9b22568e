# Estimates what each row of a column costs before any key or context helps.

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memset

from ...codecs.fields.formats cimport nearest_number
from ...codecs.fields.values cimport (
    PastValue,
    Value,
    bit_length,
    magnitude_of,
    minus,
    note_error,
    note_expected,
)
from ...mixing.hashing cimport combine
from .points cimport FitPoints, add_up
from .regression cimport MOST_POINTS
from .sample cimport MOST_ROWS, SampleCell, TargetColumn
from .search cimport quick_log2

cdef enum:
    BUCKET_BITS = 1  # below the top one, that tell errors apart for the search
    N_BUCKETS = 130 << (BUCKET_BITS + 1)
    NEW_SYMBOL = 1


cdef inline int hidden_bits(int64_t error) noexcept nogil:
    return max(bit_length(magnitude_of(error)) - 1 - BUCKET_BITS, 0)


cdef inline int expected_length(
    TargetColumn target, const int64_t* errors, uint32_t row
) noexcept nogil:
    return bit_length(magnitude_of(minus(target.values[row].number, errors[row])))


cdef inline uint32_t bucket_of(
    TargetColumn target, const int64_t* errors, uint32_t row
) noexcept nogil:
    cdef int64_t error = errors[row]
    cdef int hidden = hidden_bits(error), size_class = hidden
    if target.recipe.is_relative:
        size_class += 64 - expected_length(target, errors, row)
    cdef uint32_t top_bits = <uint32_t>(magnitude_of(error) >> hidden)
    return ((size_class << BUCKET_BITS) + top_bits) * 2 + (error < 0)


cdef inline bint are_relative(TargetColumn target, const int64_t* errors) noexcept nogil:
    """Whether the expected number says more about an error's length than the last error does."""
    cdef int jumps = 0, relative_jumps = 0, length = 0, excess = 0, last_length, last_excess
    cdef uint32_t row
    for row in range(target.n_rows):
        if target.is_number(row) and errors[row]:
            last_length, length = length, bit_length(magnitude_of(errors[row]))
            last_excess, excess = excess, length - expected_length(target, errors, row)
            if last_length:
                jumps += abs(length - last_length)
                relative_jumps += abs(excess - last_excess)
    return target.recipe.n_terms > 0 and relative_jumps + target.n_rows // 16 < 0.85 * jumps


cdef inline int median_length(const uint32_t* lengths) noexcept nogil:
    """`lengths` counts each bit length from 0 to 64."""
    cdef uint32_t total = 0, passed = 0
    cdef int length
    for length in range(65):
        total += lengths[length]
    for length in range(65):
        passed += lengths[length]
        if 2 * passed >= total:
            break
    return length


cdef inline void find_errors(
    TargetColumn target, FitPoints* points, int64_t* errors
) noexcept nogil:
    cdef double[MOST_POINTS] sums
    cdef uint32_t mean_length = 0, row, i
    cdef int64_t expected
    cdef PastValue state
    cdef Value value
    memset(&state, 0, sizeof(state))
    for row in range(target.n_rows):
        if row % MOST_POINTS == 0:
            points.count, points.n_kept = min(target.n_rows - row, <uint32_t>MOST_POINTS), 0
            for i in range(points.count):
                points.rows[i], points.cells[i] = row + i, target.rows[row + i]
            add_up(target, points, target.recipe.terms, target.recipe.n_terms, sums)
        value, state.amount, errors[row] = target.values[row], target.states[row].amount, 0
        if target.is_number(row):
            expected = 0
            if target.recipe.n_terms:
                expected = nearest_number(
                    target.sheet.plan.format(value.form), sums[row % MOST_POINTS]
                )
            note_expected(&state, expected)
            errors[row] = minus(value.number, expected)
        target.states[row] = state
        if target.is_number(row):
            note_error(&state, &mean_length, errors[row])


cdef inline double price_buckets(TargetColumn target, const int64_t* errors) noexcept nogil:
    """Set the numbers' costs as if their errors' low bits were noise. Return the total."""
    cdef uint32_t[N_BUCKETS] counts
    cdef uint32_t row
    cdef double total = 0
    memset(counts, 0, sizeof(counts))
    for row in range(target.n_rows):
        if target.is_number(row):
            counts[bucket_of(target, errors, row)] += 1
    for row in range(target.n_rows):
        if target.is_number(row):
            target.symbols[row] = 2 + bucket_of(target, errors, row)
            target.costs[row] = hidden_bits(errors[row]) + quick_log2(
                <float>target.n_rows / counts[target.symbols[row] - 2]
            )
            total += target.costs[row]
    return total


cdef inline double price_exactly(
    TargetColumn target, const int64_t* errors, uint32_t* counts
) noexcept nogil:
    """The total if whole errors are counted as they come. `counts` gets each one's so far."""
    cdef uint32_t n_distinct = 0, row
    cdef float odds
    cdef double total = 0
    for row in range(target.n_rows):
        counts[row] = (
            combine(<uint64_t>errors[row] >> 32, errors[row]) if target.is_number(row)
            else target.identities[row]
        )
    target.find_previous(counts, target.n_rows, counts)
    for row in range(target.n_rows):
        counts[row] = counts[counts[row] - 1] + 1 if counts[row] else 0
        if target.is_number(row):
            odds = 1ULL << min(<int>(target.costs[row] + 0.5), 62)
            total += quick_log2(
                (row + 2 * n_distinct + <float>1) / (counts[row] + (2 * n_distinct + 1) / odds)
            )
        n_distinct += counts[row] == 0
    return total


cdef inline double price_by_uses(TargetColumn target, bint for_numbers) noexcept nogil:
    """Set the costs of the words, or the numbers, by their uses in the pool. Return the total."""
    cdef uint32_t row
    cdef const SampleCell* cell
    cdef double total = 0
    for row in range(target.n_rows):
        if target.is_number(row) == for_numbers:
            cell = target.sample.cell(target.rows[row])
            target.symbols[row] = NEW_SYMBOL if cell.is_new else target.identities[row]
            target.costs[row] = quick_log2(<float>target.n_pool_cells / (
                target.n_items if cell.is_new
                else max(target.sheet.counts_of(cell.item).uses - <float>0.7, <float>0.3)
            ))
            total += target.costs[row]
    return total


cdef inline void assess_numbers(TargetColumn target, FitPoints* points) noexcept nogil:
    cdef int64_t[MOST_ROWS] errors
    cdef uint32_t[65] lengths
    cdef uint32_t n_items = target.n_items, row
    cdef int length
    cdef double by_uses = price_by_uses(target, True)
    find_errors(target, points, errors)
    target.recipe.is_relative = are_relative(target, errors)
    cdef double roughly = price_buckets(target, errors)
    cdef double exactly = price_exactly(target, errors, target.scratch)
    target.recipe.depth = target.search.depth + 3 * (40 * n_items < target.n_pool_cells)
    if exactly < roughly - 0.1 * target.n_rows:
        target.recipe.depth = 63
    # A sample shows too little of what many values take to learn.
    cdef double bias = target.search.plain_bias - 4.0 * n_items / target.n_pool_cells
    if (4 * n_items < target.n_pool_cells
            and by_uses < min(roughly, exactly) + bias * target.n_rows
            and magnitude_of(target.values[target.n_rows // 2].number) < 64ULL * n_items + 256):
        target.recipe.n_terms, target.recipe.depth, target.recipe.is_relative = 0, 63, False
        find_errors(target, points, errors)
        price_by_uses(target, True)
    elif target.recipe.depth == 63 and not target.recipe.is_relative:
        for row in range(target.n_rows):
            if target.is_number(row) and target.scratch[row] > 1:
                target.symbols[row] = combine(0, errors[row])
                target.costs[row] = quick_log2(<float>row / target.scratch[row])
    memset(lengths, 0, sizeof(lengths))
    for row in range(target.n_rows):
        length = bit_length(magnitude_of(errors[row]))
        if target.recipe.is_relative:
            length = max(0, min(length + 32 - expected_length(target, errors, row), 64))
        lengths[length] += target.is_number(row) and (
            errors[row] != 0 or not target.sheet.is_log
        )
    target.error_width = median_length(lengths)


cdef inline void assess(TargetColumn target, FitPoints* points) noexcept nogil:
    """Fill in the target's symbols, costs and states, and the widths and depth that suit them.
    It drops the recipe's terms if the numbers are cheaper without."""
    cdef uint32_t n_numbers = 0, row
    cdef uint32_t[65] lengths
    cdef const SampleCell* cell
    memset(lengths, 0, sizeof(lengths))
    for row in range(target.n_rows):
        cell = target.sample.cell(target.rows[row])
        if target.is_number(row):
            n_numbers += 1
        elif not cell.is_new:
            lengths[bit_length(target.sheet.contents.item(cell.item).index - 1)] += 1
    target.index_width = median_length(lengths)
    price_by_uses(target, False)
    if n_numbers:
        assess_numbers(target, points)
