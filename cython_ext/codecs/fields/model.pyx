"""Codes one value, by the first of these routes that has it:

1. a guess: the value that came last with one of the column's keys
2. its rank among the pool's recent values
3. its index among the pool's words
4. its form, and then a new word, or how far the number is from what was expected.

No later route spends a decision to tell the value from a guess that was wrong.
"""

cimport cython
from libc.stdint cimport UINT64_MAX, int64_t, uint32_t, uint64_t
from libc.string cimport memmove

from ...mixing.bit_coder cimport fail, tick
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport aligned_table, combine
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport to_bits
from .columns cimport (
    IS_NEW,
    IS_POSITIVE,
    IS_RECENT,
    IS_USUAL,
    IS_WORD,
    ColumnState,
    PoolState,
    bind_recipe,
    expected_amount,
    hash_of,
    index_of,
    rank_of,
)
from .counter_mixer cimport ERROR, INDEX, RANK, CounterMixer, IntRange, range_of, rule_out
from .formats cimport LISTED, NOISE, Format, amount_of, nearest_number
from .guesses cimport code_guesses, look_up, remember, set_contexts_after_guesses, value_in
from .plan cimport MOST_CONTEXTS, MOST_KEYS, Plan, PoolItem
from .values cimport (
    IDENTITY,
    N_AGES,
    N_SEASONAL,
    ROUTES,
    SEASON,
    SMOOTHED,
    WORD,
    PastValue,
    Season,
    Value,
    bit_length,
    magnitude_of,
    minus,
    next_past_value,
    note_error,
    note_expected,
    pass_season,
    push,
    same,
    season_size,
    seasonal_amount,
    smooth,
    view_word,
)
from .words cimport WordStore


cdef inline bint code_flag(ValueModel self, ColumnState* column, int flag, bint yes) noexcept nogil:
    return self.mixer.code_gated(column.flag_gates + flag, flag, yes)


cdef int code_number(
    ValueModel self, ColumnState* column, int64_t expected, Value* value
) except -1 nogil:
    """Other forms than the usual one may have finer or coarser steps."""
    cdef const Format* format = self.plan.format(value.form)
    cdef const Format* usual = self.plan.format(column.pool.plan.usual_form)
    cdef int width = column.plan.error_width
    if format != usual:
        expected = nearest_number(format, expected_amount(column))
    if column.recipe.is_relative:
        width += bit_length(magnitude_of(expected)) - 32
    else:
        width += <int>(to_bits(usual.unit) >> 52) - <int>(to_bits(format.unit) >> 52)
    cdef int64_t error = minus(value.number, expected)
    cdef bint negative = not code_flag(self, column, IS_POSITIVE, error >= 0)
    cdef IntRange allowed = range_of(negative, UINT64_MAX)
    cdef Value guess
    if format.kind == LISTED:
        allowed.last = expected if negative else format.n_listed - 1 - expected
    for guess in self.wrong[:self.n_wrong]:
        if guess.form == value.form and (minus(guess.number, expected) < 0) == negative:
            rule_out(&allowed, magnitude_of(minus(guess.number, expected)))
    cdef uint64_t distance = self.mixer.code_integer(
        ERROR, combine(<uint32_t>(to_bits(format.unit) >> 32), negative), magnitude_of(error),
        allowed, max(0, min(width, 64)), column.recipe.depth,
    )
    distance = -distance if negative else distance
    value.number = <int64_t>(<uint64_t>expected + distance)
    if format.kind == LISTED and <uint64_t>value.number >= format.n_listed:
        fail("a value is not in its list")
    note_error(column.track.ages + N_AGES, &column.mean_length, <int64_t>distance)
    return 0


cdef inline int code_recent(ValueModel self, ColumnState* column, Value* value) except -1 nogil:
    """Whether it is one of them."""
    cdef const PoolState* pool = column.pool
    cdef uint64_t rank = rank_of(pool, value[0])
    cdef IntRange allowed = range_of(0, pool.n_recent - 1)
    cdef Value guess
    for guess in self.wrong[:self.n_wrong]:
        rule_out(&allowed, rank_of(pool, guess))
    if allowed.n_wrong == pool.n_recent or not code_flag(
        self, column, IS_RECENT, rank < pool.n_recent
    ):
        return False
    rank = self.mixer.code_integer(RANK, RANK_SALT, rank, allowed, 1, 63)
    if rank >= pool.n_recent:
        fail("it has an unknown value")
    value[0] = pool.recent[rank]
    return True


cdef inline int code_known(
    ValueModel self, ColumnState* column, const PoolItem* item, Value* value
) except -1 nogil:
    """Whether it is a word that the pool has."""
    cdef const PoolState* pool = column.pool
    cdef bint is_new = value.form != WORD or value.number < 0
    cdef IntRange allowed = range_of(0, pool.n_words - 1)
    cdef Value guess
    for guess in self.wrong[:self.n_wrong]:
        rule_out(&allowed, index_of(pool, guess))
    if allowed.n_wrong == pool.n_words or code_flag(self, column, IS_NEW, is_new):
        return False
    cdef uint64_t index = self.mixer.code_integer(
        INDEX, INDEX_SALT, item.index if item else 0, allowed, column.plan.index_width, 63
    )
    if index >= pool.n_words:
        fail("it has an unknown word")
    value[0] = Value(pool.words[index], WORD)
    return True


cdef int code_unguessed(
    ValueModel self, ColumnState* column, PoolItem* item, int64_t expected, Value* value
) except -1 nogil:
    """Return the route."""
    cdef PoolState* pool = column.pool
    cdef uint32_t usual = pool.plan.usual_form, n_formats = self.plan.n_formats
    if pool.n_recent and code_recent(self, column, value):
        return RECENT
    if pool.n_words and code_known(self, column, item, value):
        return KNOWN
    if code_flag(self, column, IS_USUAL, value.form == usual):
        value.form = usual
    elif usual != WORD and code_flag(self, column, IS_WORD, value.form == WORD):
        value.form = WORD
    else:
        tick(self.coder)
        value.form = (usual + self.mixer.code_integer(
            RANK, FORM_SALT, (value.form + n_formats - usual) % n_formats,
            range_of(1, n_formats - 1), 1, 63,
        )) % n_formats
        tick(self.coder)
    if value.form != WORD and self.plan.format(value.form).kind != NOISE:
        code_number(self, column, expected, value)
        return NUMBER
    if (pool.n_words + 1) >> pool.plan.word_bits:
        fail("a pool has more words than it declares")
    self.store.speller.value_before = self.columns.stream.ages[0].views[IDENTITY]
    value[0] = Value(self.store.code_word(column, value.form, item), WORD)
    if item:
        item.value, item.index = value[0], pool.n_words
    pool.words[pool.n_words] = value.number
    pool.n_words += 1
    return NEW_WORD


cdef inline void move_past(
    ValueModel self, ColumnState* column, Value value, int route
) noexcept nogil:
    cdef PoolState* pool = column.pool
    cdef uint32_t rank, i
    cdef PastValue past = next_past_value(
        column.track.ages, value, amount_of(self.plan.format(value.form), value.number),
        route == NEW_WORD,
    )
    if value.form == WORD and value.number < self.plan.words.size:
        view_word(&past, self.plan.words.spelling(value.number),
                  self.plan.words.size_of(value.number))
    if column.season.period:
        pass_season(&column.season, past.amount)
        for i in range(N_SEASONAL):
            column.track.ages[SEASON + i].amount = seasonal_amount(&column.season, i)
    column.track.ages[SMOOTHED].amount = smooth(column.track.ages[SMOOTHED].amount, past.amount)
    push(&column.track, &past)
    push(&pool.track, &past)
    push(&self.columns.stream, &past)
    column.routes = column.routes << 4 | route
    column.track.ages[N_AGES].views[ROUTES] = column.routes & 0xFF
    if pool.plan.window_bits:
        rank = rank_of(pool, value)
        memmove(pool.recent + 1, pool.recent, rank * sizeof(Value))
        pool.recent[0] = value
        pool.n_recent = min(max(pool.n_recent, rank + 1), (1U << pool.plan.window_bits) - 1)


cdef int start_pools(ValueModel self) except -1:
    cdef Plan plan = self.plan
    cdef size_t n_words = 0, n_recent = 0
    cdef uint32_t i
    for i in range(plan.n_pools):
        n_words += (1 << plan.pool(i).word_bits) - 1
        n_recent += 1 << plan.pool(i).window_bits
    self.pool_memory, self.word_memory, self.recent_memory = Buffer(), Buffer(), Buffer()
    cdef uint32_t* words = <uint32_t*>self.word_memory.reset(n_words, sizeof(uint32_t))
    cdef Value* recent = <Value*>self.recent_memory.reset(n_recent, sizeof(Value))
    cdef PoolState* pools = <PoolState*>self.pool_memory.reset(plan.n_pools, sizeof(PoolState))
    for i in range(plan.n_pools):
        pools[i].plan, pools[i].words, pools[i].recent = plan.pool(i), words, recent
        words += (1 << plan.pool(i).word_bits) - 1
        recent += 1 << plan.pool(i).window_bits
    return 0


cdef int start_columns(ValueModel self) except -1:
    cdef Plan plan = self.plan
    cdef ColumnState* column
    cdef size_t n_amounts = 0
    cdef uint32_t i
    for i in range(plan.n_columns):
        n_amounts += season_size(plan.column(i).period)
    self.column_memory, self.season_memory, self.columns.one = Buffer(), Buffer(), 1
    cdef double* amounts = <double*>self.season_memory.reset(n_amounts, sizeof(double))
    self.columns.states = <ColumnState*>self.column_memory.reset(
        plan.n_columns, sizeof(ColumnState)
    )
    for i in range(plan.n_columns):
        column = self.columns.states + i
        column.number, column.plan = i, plan.column(i)
        column.recipe = plan.recipe(column.plan.recipe)
        column.pool = <PoolState*>self.pool_memory.data + column.plan.pool
        column.season = Season(amounts, column.plan.period, 0, 0)
        amounts += season_size(column.plan.period)
        bind_recipe(&self.columns, column)
    return 0


@cython.final
cdef class ValueModel:
    def __cinit__(self, WordStore store):
        self.store, self.coder, self.plan = store, store.coder, store.plan
        start_pools(self)
        start_columns(self)
        self.mixer = CounterMixer(self.coder, self.plan.counter_bits, self.plan.gate_odds)
        self.entry_memory = Buffer()
        self.entries = <KeyEntry*>aligned_table(
            self.entry_memory, sizeof(KeyEntry) << self.plan.key_bits
        )

    cdef int code(self, uint32_t column_number, PoolItem* item, Value* value) except -1 nogil:
        cdef ColumnState* column = self.columns.states + column_number
        cdef PastValue* state = column.track.ages + N_AGES
        cdef KeyEntry* entries[MOST_KEYS]
        cdef uint32_t[MOST_CONTEXTS] contexts
        cdef uint32_t n_keys = column.recipe.n_keys, ruled_out = 0, i
        cdef Gate* gate = NULL
        cdef int64_t expected = 0
        cdef int route
        tick(self.coder)
        value[0] = item.value if item else Value(0, WORD)
        state.amount = column.track.ages[0].amount
        if n_keys:
            entries[0] = look_up(self, column, 0)
            if entries[0].streak:
                if entries[0].form != WORD:
                    state.amount = amount_of(self.plan.format(entries[0].form), entries[0].number)
                gate = column.gates + entries[0].streak
                ruled_out = is_open(gate, self.plan.gate_odds)
                if ruled_out and code_hit(self.coder, gate, same(value[0], value_in(entries[0]))):
                    value[0] = value_in(entries[0])
                    update_gate(gate, True)
                    remember(entries[0], value[0])
                    move_past(self, column, value[0], 0)
                    return 0

        for i in range(1, n_keys):
            entries[i] = look_up(self, column, i)
        if column.recipe.n_terms:
            expected = nearest_number(
                self.plan.format(column.pool.plan.usual_form), expected_amount(column)
            )
            note_expected(state, expected)
        for i in range(column.recipe.n_contexts):
            contexts[i] = hash_of(column.contexts + i)
        self.mixer.by_stage = column.by_stage
        route = code_guesses(self, column, entries, contexts, ruled_out, value)
        if route == NO_ROUTE:
            set_contexts_after_guesses(self, column, contexts)
            route = code_unguessed(self, column, item, expected, value)
        if gate:
            update_gate(gate, route == 0)
        for i in range(n_keys):
            remember(entries[i], value[0])
        move_past(self, column, value[0], route)
        return 0
