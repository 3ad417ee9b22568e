"""Writes and reads a plan. What passes here cannot lead the model out of bounds."""

cimport cython
from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ...mixing.bit_coder cimport DECODING, BitCoder, fail, tick
from ...mixing.hashing cimport combine
from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from .counter_mixer cimport N_STAGES, RANK, CounterMixer, StageWeights, range_of
from .formats cimport (
    LEAST_EXPONENT,
    LISTED,
    LONGEST_PATTERN,
    MOST_DECIMALS,
    MOST_ULPS,
    N_KINDS,
    NEAR_DOUBLE,
    NOISE,
    SHORT_DOUBLE,
    WIDEST,
    Format,
    unit_of,
)
from .plan cimport (
    BY_BLOCK,
    FIRST_COLUMN,
    LONGEST_PERIOD,
    MOST_CONTEXTS,
    MOST_KEYS,
    MOST_SOURCES,
    MOST_TERMS,
    MOST_WINDOW_BITS,
    N_TURNS,
    NOTHING,
    ColumnPlan,
    Context,
    Plan,
    Pool,
    Recipe,
    Slot,
    Term,
    ValueRef,
    most_columns,
    most_words,
)
from .values cimport N_PAST_VALUES, N_VIEWS, bit_length, season_size
from .words cimport DEEP_SPELLING, FieldSpeller

cdef enum:
    COUNTED_BITS = 5  # of an entry, below its top one
    COUNTER_BITS = 14
    HINT_BITS = 12
    LEAST_TABLE_BITS = 8


cdef enum:  # the kinds of entry, each with its own counts
    SIZE
    KIND
    DECIMALS
    ADDED
    DROPPED
    EXPONENT
    ULPS
    WIDTH
    STEP
    OFFSET
    N_KEYS
    N_CONTEXTS
    N_TERMS
    AGE
    VIEW
    SCOPE
    WEIGHT_KIND
    BY_GUESS
    DEPTH
    IS_RELATIVE
    RECIPE
    POOL_AGE
    TURN
    ERROR_WIDTH
    INDEX_WIDTH
    PERIOD
    USUAL_FORM
    WORD_BITS
    WINDOW_BITS
    IS_PROSE
    COLUMN_AGE
    OTHER_COLUMN
    TRACK  # one for each place in a context or a term
    HINT = TRACK + MOST_SOURCES + 4  # one for each of the two hints
    N_ENTRY_KINDS = HINT + 2


@cython.final
cdef class PlanCoder:
    cdef BitCoder coder
    cdef Plan plan
    cdef FieldSpeller speller
    cdef CounterMixer mixer
    cdef StageWeights by_stage[N_STAGES]
    cdef uint32_t latest[N_ENTRY_KINDS]
    cdef uint64_t recent                     # a byte of each entry, newest in the low bits
    cdef uint32_t hints[2][1 << HINT_BITS]  # the column that last came after some text
    cdef uint32_t n_placed                  # the highest column in a template so far

    def __cinit__(self, BitCoder coder, Plan plan):
        self.coder, self.plan, self.mixer = coder, plan, CounterMixer(coder, COUNTER_BITS, 0)
        self.mixer.by_stage, self.mixer.n_contexts = self.by_stage, 4

    cdef uint64_t entry(self, int kind, uint64_t value, uint64_t most) except? 0 nogil:
        """Recipes and columns are much alike, so the entries before one say much about it."""
        cdef uint32_t* contexts = self.mixer.contexts
        tick(self.coder)
        if value > most and self.coder.direction != DECODING:
            fail("its plan passes a limit")
        contexts[1] = combine(1, self.latest[kind])
        contexts[2] = combine(2, self.recent & 0xFFFFFF)
        contexts[3] = combine(self.recent >> 32 & 0xFFFFFF | 3 << 24, <uint32_t>self.recent)
        cdef uint64_t coded = self.mixer.code_integer(
            RANK, kind << 8, value, range_of(0, most), 0, COUNTED_BITS
        )
        self.latest[kind], self.recent = coded, self.recent << 8 | coded & 0xFF
        if coded > most:
            fail("its plan is impossible")
        return coded

    cdef int code(self, int kind, uint32_t* value, uint32_t most) except -1 nogil:
        value[0] = self.entry(kind, value[0], most)
        return 0

    cdef int code_within(self, uint32_t* value, uint32_t least, uint32_t most) except -1 nogil:
        value[0] = least + self.entry(SIZE, value[0] - least, most - least)
        return 0

    cdef int code_sizes(self) except -1 nogil:
        """Time and memory follow from these, so each is held to the size of the block."""
        cdef uint32_t size = self.plan.size, most = most_columns(size)
        cdef uint32_t size_bits = max(bit_length(size), <int>LEAST_TABLE_BITS)
        self.code_within(&self.plan.n_values, 1, size)
        self.code_within(&self.plan.n_spelled, 1, size + 1024)
        self.code_within(&self.plan.counter_bits, LEAST_TABLE_BITS, min(size_bits + 3, 22U))
        self.code_within(&self.plan.key_bits, LEAST_TABLE_BITS, min(size_bits, 18U))
        self.code_within(&self.plan.gate_odds, 2, 1 << 16)
        self.code_within(&self.plan.spelling_effort, 0, DEEP_SPELLING - (not self.plan.is_deep))
        self.code_within(&self.plan.prose_end, 0, 255)
        self.code_within(&self.plan.n_formats, 1, most)
        self.code_within(&self.plan.n_recipes, 1, most)
        self.code_within(&self.plan.n_columns, 1, most)
        self.code_within(&self.plan.n_templates, 1, size // 16 + 1)
        self.plan.formats.hold(self.plan.n_formats, sizeof(Format))
        self.plan.recipes.hold(self.plan.n_recipes, sizeof(Recipe))
        self.plan.columns.hold(self.plan.n_columns, sizeof(ColumnPlan))
        return self.plan.pools.hold(self.plan.n_columns, sizeof(Pool))

    cdef int code_string(self, StringTable table, uint32_t number, bint is_pattern) except -1 nogil:
        """A decoder's table gains the string."""
        if self.coder.direction == DECODING:
            self.speller.code(NULL, 0, is_pattern)
            return table.append(self.speller.word(), self.speller.word_size())
        return self.speller.code(table.spelling(number), table.size_of(number), is_pattern)

    cdef int code_format(self, Format* format, uint32_t* n_patterns) except -1 nogil:
        self.code(KIND, &format.kind, N_KINDS - 1)
        format.unit = 1
        if format.kind == LISTED:
            self.code_within(&format.n_listed, 1, self.plan.n_values)
            return self.code(OTHER_COLUMN, &format.list_column, self.plan.n_columns - 1)
        format.pattern = n_patterns[0]
        n_patterns[0] += 1
        self.code_string(self.plan.words, format.pattern, True)
        if self.plan.words.size_of(format.pattern) > LONGEST_PATTERN:
            fail("a pattern is too long")
        return 0 if format.kind == NOISE else self.code_numeral(format)

    cdef int code_numeral(self, Format* format) except -1 nogil:
        self.code(DECIMALS, &format.decimals, MOST_DECIMALS)
        cdef uint32_t most = format.decimals
        if format.kind >= SHORT_DOUBLE:
            most += self.entry(ADDED, format.most_decimals - most, MOST_DECIMALS - most)
            format.most_decimals = most
        format.least_decimals = most - self.entry(DROPPED, most - format.least_decimals, most)
        format.exponent = MOST_DECIMALS - <int>self.entry(
            EXPONENT, MOST_DECIMALS - format.exponent, MOST_DECIMALS - LEAST_EXPONENT
        )
        if format.kind == NEAR_DOUBLE:
            format.ulps = <int>self.entry(ULPS, format.ulps + MOST_ULPS, 2 * MOST_ULPS) - MOST_ULPS
        self.code(WIDTH, &format.width, WIDEST)
        format.step = 1 + self.entry(STEP, format.step - 1, UINT64_MAX - 1)
        format.offset = unfold(self.entry(OFFSET, fold(format.offset), UINT64_MAX))
        format.unit = unit_of(format)
        return 0

    cdef int code_source(self, ValueRef* source, int place) except -1 nogil:
        cdef uint32_t track = self.entry(
            TRACK + place, min(source.track, <uint32_t>FIRST_COLUMN), FIRST_COLUMN
        )
        if track == FIRST_COLUMN:
            track += self.entry(OTHER_COLUMN, source.track - track, self.plan.n_columns - 1)
        source.track = track
        return self.code(AGE, &source.age, N_PAST_VALUES - 1) if track != NOTHING else 0

    cdef int code_context(self, Context* context) except -1 nogil:
        cdef int i
        for i in range(MOST_SOURCES):
            self.code_source(context.sources + i, i)
            if context.sources[i].track == NOTHING:
                break
            self.code(VIEW, &context.sources[i].view, N_VIEWS - 1)
        return self.code(SCOPE, &context.scope, BY_BLOCK)

    cdef int code_term(self, Term* term) except -1 nogil:
        cdef uint32_t bits = 0
        self.code_source(&term.plus, MOST_SOURCES)
        self.code_source(&term.minus, MOST_SOURCES + 1)
        self.code_source(&term.times, MOST_SOURCES + 2)
        self.code_source(&term.over, MOST_SOURCES + 3)
        memcpy(&bits, &term.weight, sizeof(float))
        # The sign and exponent, then the rest with its bits reversed, so that round ones are short.
        bits = (self.entry(WEIGHT_KIND, bits >> 23 ^ 127, 511) ^ 127) << 23 | bits & 0x7FFFFF
        bits = bits & ~0x7FFFFF | reverse(self.entry(SIZE, reverse(bits), 0x7FFFFF))
        memcpy(&term.weight, &bits, sizeof(float))
        return 0

    cdef int code_recipe(self, Recipe* recipe) except -1 nogil:
        cdef uint32_t i
        self.code(N_KEYS, &recipe.n_keys, MOST_KEYS)
        for i in range(recipe.n_keys):
            self.code_context(recipe.keys + i)
        self.code(N_CONTEXTS, &recipe.n_contexts, MOST_CONTEXTS)
        for i in range(recipe.n_contexts):
            self.code_context(recipe.contexts + i)
        self.code(N_TERMS, &recipe.n_terms, MOST_TERMS)
        for i in range(recipe.n_terms):
            self.code_term(recipe.terms + i)
        self.code(IS_RELATIVE, &recipe.is_relative, recipe.n_terms > 0)
        self.code(BY_GUESS, &recipe.by_guess, (1 << recipe.n_contexts) - 1)
        return self.code(DEPTH, &recipe.depth, 63)

    cdef int code_columns(self) except -1 nogil:
        """Pools are numbered by their first columns, and come with them."""
        cdef uint32_t n_pools = 0, number
        cdef uint64_t room_for_words = 0, n_seasonal = 0
        cdef ColumnPlan* column
        cdef Pool* pool
        for number in range(self.plan.n_columns):
            column = self.plan.column(number)
            column.pool = n_pools - self.entry(POOL_AGE, n_pools - column.pool, n_pools)
            pool = self.plan.pool(column.pool)
            if column.pool == n_pools:
                n_pools += 1
                self.code(USUAL_FORM, &pool.usual_form, self.plan.n_formats - 1)
                self.code(WORD_BITS, &pool.word_bits, 24)
                self.code(WINDOW_BITS, &pool.window_bits, MOST_WINDOW_BITS)
                if pool.word_bits:
                    self.code(IS_PROSE, &pool.is_prose, 1)
                room_for_words += (1 << pool.word_bits) - 1
            self.code(RECIPE, &column.recipe, self.plan.n_recipes - 1)
            self.code(TURN, &column.turn, N_TURNS - 1)
            if pool.usual_form:
                self.code(ERROR_WIDTH, &column.error_width, 64)
                self.code(PERIOD, &column.period, LONGEST_PERIOD)
                n_seasonal += season_size(column.period)
            if pool.word_bits:
                self.code(INDEX_WIDTH, &column.index_width, pool.word_bits)
        self.plan.n_pools = n_pools
        if max(room_for_words // 2, n_seasonal) > most_words(self.plan.size):
            fail("its columns are too large")
        return 0

    cdef int code_column_of(self, Slot* slot, uint32_t near, uint32_t far) except -1 nogil:
        """The text before a hole usually tells which column fills it."""
        cdef uint32_t* hints[2]
        cdef int i
        hints[0] = &self.hints[0][far >> (32 - HINT_BITS)]
        hints[1] = &self.hints[1][near >> (32 - HINT_BITS)]
        for i in range(2):
            if hints[i][0] and not (i and hints[0][0] == hints[1][0]):
                if self.entry(HINT + i, slot.column == hints[i][0], 1):
                    slot.column = hints[i][0]
                    break
        else:
            slot.column = self.n_placed + 1 - self.entry(
                COLUMN_AGE, self.n_placed + 1 - slot.column, self.n_placed
            )
        self.n_placed = max(self.n_placed, slot.column)
        if slot.column >= self.plan.n_columns:
            fail("a template has an unknown column")
        hints[0][0] = hints[1][0] = slot.column
        return 0

    cdef int code_template(self, uint32_t number) except -1 nogil:
        self.code_string(self.plan.templates, number, False)
        cdef const uint8_t* text = self.plan.templates.spelling(number)
        cdef uint32_t near = 0, far = 0, at = 0
        cdef bint in_word = False
        if self.coder.direction == DECODING:
            self.plan.add_slots(text, self.plan.templates.size_of(number))
        cdef Slot* slot = self.plan.slots_of(number)
        while slot < self.plan.slots_of(number + 1):
            while at < slot.end:  # near: from the last word on; far: from the last column on
                if c"a" <= text[at] | 0x20 <= c"z" and not in_word:
                    near = 0
                in_word = c"a" <= text[at] | 0x20 <= c"z"
                near, far = combine(near, text[at]), combine(far, text[at])
                at += 1
            self.code_column_of(slot, near, far)
            far = slot.column
            slot += 1
        return 0

    cdef int code_tables(self) except -1 nogil:
        cdef uint32_t n_patterns = 0, i
        for i in range(1, self.plan.n_formats):
            self.code_format(self.plan.format(i), &n_patterns)
        for i in range(self.plan.n_recipes):
            self.code_recipe(self.plan.recipe(i))
        self.code_columns()
        for i in range(self.plan.n_templates):
            self.code_template(i)
        self.plan.order_slots()
        return 0


cdef inline uint64_t fold(uint64_t number) noexcept nogil:
    """0, -1, 1, -2 and so on become 0, 1, 2, 3."""
    return number << 1 ^ -(number >> 63)


cdef inline uint64_t unfold(uint64_t folded) noexcept nogil:
    return folded >> 1 ^ -(folded & 1)


cdef uint32_t reverse(uint32_t mantissa) noexcept nogil:
    cdef uint32_t reversed_bits = 0, i
    for i in range(23):
        reversed_bits = reversed_bits << 1 | mantissa >> i & 1
    return reversed_bits


cdef FieldSpeller code_plan(BitCoder coder, Plan plan, Buffer spelled):
    cdef PlanCoder header = PlanCoder(coder, plan)
    header.code_sizes()
    header.speller = FieldSpeller(coder, plan.n_spelled, plan.spelling_effort, spelled)
    with nogil:
        header.code_tables()
    return header.speller
