"""Chooses a recipe for each column, and completes the plan with them.

Besides what the searches find, a column gets default keys and contexts. Logs rely on those, since
most of their columns have too few rows to search, and a shared recipe takes no room in the plan.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ...codecs.fields.plan cimport (
    BY_COLUMN,
    BY_POOL,
    FIRST_COLUMN,
    MOST_KEYS,
    NOTHING,
    OWN,
    STREAM,
    TEMPLATES,
    ColumnPlan,
    Context,
    Plan,
    Recipe,
    ValueRef,
)
from ...codecs.fields.values cimport (
    EXPECTED,
    IDENTITY,
    LAST_ERROR,
    N_AGES,
    RECENT_HASH,
    ROUTES,
    SEASON,
    STEP,
    TYPICAL_ERROR,
    WORD,
)
from ...mixing.hashing cimport table_bits
from ...runtime.string_table cimport StringTable
from .choices cimport Choice, add_context, bits_of, change, pack, unpack
from .contexts cimport ContextSearch
from .costs cimport assess
from .sample cimport BlockSample, TargetColumn
from .search cimport PlannerSettings
from .sheet cimport Sheet
from .terms cimport TermSearch

cdef ValueRef NONE = ValueRef(NOTHING, 0, 0)
cdef ValueRef TEMPLATE = ValueRef(FIRST_COLUMN + TEMPLATES, 0, IDENTITY)
cdef ValueRef LAST_TEMPLATE = ValueRef(FIRST_COLUMN + TEMPLATES, 1, IDENTITY)
cdef ValueRef RECENT_TEMPLATES = ValueRef(FIRST_COLUMN + TEMPLATES, 0, RECENT_HASH)
cdef ValueRef ABOVE = ValueRef(OWN, 0, IDENTITY)
cdef ValueRef TWO_ABOVE = ValueRef(OWN, 1, IDENTITY)
cdef ValueRef OWN_RECENT = ValueRef(OWN, 0, RECENT_HASH)
cdef ValueRef BEFORE = ValueRef(STREAM, 0, IDENTITY)


cdef struct ContextList:
    Context* contexts
    uint32_t* count
    uint32_t most


cdef void offer(ContextList chosen, uint32_t scope, ValueRef first, ValueRef second) noexcept nogil:
    cdef Context context
    context.sources[0], context.sources[1], context.sources[2] = first, second, NONE
    context.scope = scope
    add_context(chosen.contexts, chosen.count, chosen.most, &context)


cdef void template_defaults(ContextList keys, ContextList contexts) noexcept nogil:
    offer(keys, BY_COLUMN, OWN_RECENT, NONE)
    offer(keys, BY_COLUMN, ABOVE, TWO_ABOVE)
    offer(keys, BY_COLUMN, ABOVE, NONE)
    offer(contexts, BY_COLUMN, ABOVE, NONE)
    offer(contexts, BY_COLUMN, ABOVE, TWO_ABOVE)
    offer(contexts, BY_COLUMN, OWN_RECENT, NONE)
    offer(contexts, BY_COLUMN, TWO_ABOVE, NONE)


cdef void variable_defaults(ContextList keys, ContextList contexts) noexcept nogil:
    offer(keys, BY_POOL, BEFORE, NONE)
    offer(keys, BY_COLUMN, TEMPLATE, NONE)
    offer(keys, BY_POOL, NONE, NONE)
    offer(contexts, BY_COLUMN, TEMPLATE, LAST_TEMPLATE)
    offer(contexts, BY_COLUMN, TEMPLATE, NONE)
    offer(contexts, BY_POOL, NONE, NONE)
    offer(contexts, BY_COLUMN, ValueRef(OWN, 0, STEP), ValueRef(OWN, N_AGES, ROUTES))
    offer(contexts, BY_COLUMN, RECENT_TEMPLATES, NONE)


cdef void field_defaults(
    TargetColumn target, ContextList keys, ContextList contexts
) noexcept nogil:
    if not target.is_searched and 3 * target.n_repeats > target.n_rows and keys.count[0] == 0:
        offer(keys, BY_COLUMN, NONE, NONE)
    if target.recipe.n_terms:
        offer(contexts, BY_COLUMN, ValueRef(OWN, N_AGES, TYPICAL_ERROR), NONE)
        offer(contexts, BY_COLUMN, ValueRef(OWN, N_AGES, EXPECTED), NONE)
        offer(contexts, BY_COLUMN, ValueRef(OWN, N_AGES, LAST_ERROR), NONE)
        offer(contexts, BY_COLUMN, ValueRef(OWN, 0, STEP), NONE)
    offer(contexts, BY_COLUMN, ABOVE, NONE)
    offer(contexts, BY_COLUMN, BEFORE, NONE)
    offer(contexts, BY_COLUMN, ABOVE, TWO_ABOVE)


cdef void add_defaults(TargetColumn target, const PlannerSettings* search) noexcept nogil:
    cdef Recipe* recipe = &target.recipe
    cdef ContextList keys = ContextList(&recipe.keys[0], &recipe.n_keys, MOST_KEYS)
    cdef ContextList contexts = ContextList(
        &recipe.contexts[0], &recipe.n_contexts, search.n_contexts
    )
    if not target.sheet.is_log:
        # Contexts are mixed in pairs, so at the least effort only an odd one out gets a partner.
        contexts.most = min(contexts.most, recipe.n_contexts + recipe.n_contexts % 2 + (
            search.n_contexts - min(search.n_contexts, 4U)
        ))
        field_defaults(target, keys, contexts)
    elif target.column == TEMPLATES:
        template_defaults(keys, contexts)
    else:
        variable_defaults(keys, contexts)


@cython.final
cdef class Planner:
    cdef PlannerSettings search
    cdef TargetColumn target
    cdef TermSearch terms
    cdef ContextSearch contexts

    def __cinit__(self, Sheet sheet, PlannerSettings search):
        budget = min(
            search.least_cells + sheet.plan.size // search.bytes_per_cell, search.most_cells
        )
        self.search, self.target = search, TargetColumn(BlockSample(sheet, budget), search)
        self.terms, self.contexts = TermSearch(self.target), ContextSearch(self.target)

    cdef int choose(self, uint32_t column, Choice* choice) except -1 nogil:
        cdef Recipe* recipe = &self.target.recipe
        cdef bint is_log = self.target.sheet.is_log
        self.target.turn_to(column)
        if self.target.sheet.is_numeric(column):
            self.terms.find_terms()
        assess(self.target, &self.terms.points)
        recipe.n_contexts = 1  # which has no sources
        recipe.by_guess = recipe.n_terms == 0 and (
            self.search.few_values * self.target.n_items < self.target.n_pool_cells
        )
        if self.target.is_searched:
            self.contexts.start()
            self.contexts.find_keys(min(self.search.n_keys, 2U) if is_log else self.search.n_keys)
            self.contexts.find_contexts(1 + self.search.n_sought)
        add_defaults(self.target, &self.search)
        recipe.by_guess *= (1 << recipe.n_contexts) - 1
        choice[0] = Choice(recipe[0], self.target.error_width, self.target.index_width,
                           self.target.sample.by_column[column].season.period)
        return 0


def choose_recipes(Sheet sheet not None, dict search not None):
    """A choice for each column, as bytes. Each holds whatever the other columns choose."""
    cdef Planner planner = Planner(sheet, search)
    cdef Choice choice
    cdef uint32_t column
    choices = []
    for column in range(sheet.plan.n_columns):
        sheet.coder.checkpoint()
        with nogil:
            planner.choose(column, &choice)
        choices.append(pack(&choice))
    return choices


def change_choice(bytes packed not None, bytes other not None, str how, uint32_t which):
    cdef Choice choice = unpack(packed), lender = unpack(other)
    change(&choice, &lender.recipe, how, which)
    return pack(&choice)


def recipe_of(bytes packed not None):
    """What tells the choice's recipe from others, and about the bits that it takes in the plan."""
    cdef Choice choice = unpack(packed)
    return packed[:sizeof(Recipe)], bits_of(&choice.recipe)


cdef void open_windows(Sheet sheet, uint32_t bits) noexcept nogil:
    """In a log, ids come back while their tasks last. Numbers have steps to go by as well."""
    cdef uint32_t pool, n_uses, item
    for pool in range(TEMPLATES + 1, sheet.plan.n_pools):
        n_uses = 0
        for item in range(sheet.first_item(pool), sheet.first_item(pool + 1)):
            n_uses += sheet.counts_of(item).uses
        if 2 < sheet.n_items(pool) < 0.9 * n_uses:
            sheet.plan.pool(pool).window_bits = (
                bits if sheet.plan.pool(pool).usual_form == WORD else (bits + 1) // 2
            )


cdef int drop_idle_periods(Plan plan) except -1:
    cdef const Recipe* recipe
    cdef const ValueRef* source
    cdef uint32_t column, i
    used = set()
    for column in range(plan.n_columns):
        recipe = plan.recipe(plan.column(column).recipe)
        for i in range(4 * recipe.n_terms):
            source = &recipe.terms[i // 4].plus + i % 4
            if source.age >= SEASON:
                used.add(column if source.track == OWN else source.track - FIRST_COLUMN)
    for column in range(plan.n_columns):
        plan.column(column).period *= column in used
    return 0


def follow_choices(Sheet sheet not None, list choices not None, PlannerSettings search):
    cdef Plan plan = sheet.plan
    cdef StringTable recipes = StringTable()
    cdef Choice choice
    cdef ColumnPlan* column
    if len(choices) != plan.n_columns:
        raise ValueError("the choices were made for other columns")
    for number, packed in enumerate(choices):
        choice = unpack(packed)
        column = plan.column(number)
        column.error_width, column.index_width = choice.error_width, choice.index_width
        column.period = choice.period
        column.recipe = recipes.intern(<uint8_t*>&choice.recipe, sizeof(Recipe))
        if column.recipe == plan.n_recipes:
            (<Recipe*>plan.recipes.extend(1, sizeof(Recipe)))[0] = choice.recipe
            plan.n_recipes += 1
    drop_idle_periods(plan)
    if sheet.is_log:
        open_windows(sheet, search.window_bits)
    plan.n_values, plan.gate_odds = sheet.n_cells(), search.gate_odds
    plan.spelling_effort = search.spelling_effort
    plan.counter_bits = table_bits(min(2 * search.n_contexts * plan.n_values, 4 * plan.size), 8, 22)
    plan.key_bits = table_bits(min(search.n_keys * plan.n_values // 2, plan.size // 2), 8, 18)
