"""Chooses a recipe for each column, and completes the plan with them.

Besides what the searches find, a column gets stock keys and contexts. Logs rely on those, since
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
    Column,
    Context,
    Plan,
    Recipe,
    Source,
)
from ...codecs.fields.values cimport (
    EXPECTED,
    IDENTITY,
    LAST_ERROR,
    N_AGES,
    ROUTES,
    SEASON,
    STEP,
    TRAIL,
    TYPICAL_ERROR,
    WORD,
)
from ...mixing.hashing cimport table_bits
from ...runtime.string_table cimport StringTable
from .choices cimport Choice, add_context, bits_of, change, pack, unpack
from .contexts cimport ContextSearch
from .costs cimport assess
from .sample cimport Sample, Subject
from .search cimport Search
from .sheet cimport Sheet
from .terms cimport TermSearch

cdef Source NONE = Source(NOTHING, 0, 0)
cdef Source TEMPLATE = Source(FIRST_COLUMN + TEMPLATES, 0, IDENTITY)
cdef Source LAST_TEMPLATE = Source(FIRST_COLUMN + TEMPLATES, 1, IDENTITY)
cdef Source TEMPLATE_TRAIL = Source(FIRST_COLUMN + TEMPLATES, 0, TRAIL)
cdef Source ABOVE = Source(OWN, 0, IDENTITY)
cdef Source TWO_ABOVE = Source(OWN, 1, IDENTITY)
cdef Source OWN_TRAIL = Source(OWN, 0, TRAIL)
cdef Source BEFORE = Source(STREAM, 0, IDENTITY)


cdef struct Shelf:
    Context* contexts
    uint32_t* count
    uint32_t most


cdef void offer(Shelf shelf, uint32_t scope, Source first, Source second) noexcept nogil:
    cdef Context context
    context.sources[0], context.sources[1], context.sources[2] = first, second, NONE
    context.scope = scope
    add_context(shelf.contexts, shelf.count, shelf.most, &context)


cdef void stock_templates(Shelf keys, Shelf contexts) noexcept nogil:
    offer(keys, BY_COLUMN, OWN_TRAIL, NONE)
    offer(keys, BY_COLUMN, ABOVE, TWO_ABOVE)
    offer(keys, BY_COLUMN, ABOVE, NONE)
    offer(contexts, BY_COLUMN, ABOVE, NONE)
    offer(contexts, BY_COLUMN, ABOVE, TWO_ABOVE)
    offer(contexts, BY_COLUMN, OWN_TRAIL, NONE)
    offer(contexts, BY_COLUMN, TWO_ABOVE, NONE)


cdef void stock_variables(Shelf keys, Shelf contexts) noexcept nogil:
    offer(keys, BY_POOL, BEFORE, NONE)
    offer(keys, BY_COLUMN, TEMPLATE, NONE)
    offer(keys, BY_POOL, NONE, NONE)
    offer(contexts, BY_COLUMN, TEMPLATE, LAST_TEMPLATE)
    offer(contexts, BY_COLUMN, TEMPLATE, NONE)
    offer(contexts, BY_POOL, NONE, NONE)
    offer(contexts, BY_COLUMN, Source(OWN, 0, STEP), Source(OWN, N_AGES, ROUTES))
    offer(contexts, BY_COLUMN, TEMPLATE_TRAIL, NONE)


cdef void stock_fields(Subject subject, Shelf keys, Shelf contexts) noexcept nogil:
    if not subject.is_searched and 3 * subject.n_repeats > subject.n_rows and keys.count[0] == 0:
        offer(keys, BY_COLUMN, NONE, NONE)
    if subject.recipe.n_terms:
        offer(contexts, BY_COLUMN, Source(OWN, N_AGES, TYPICAL_ERROR), NONE)
        offer(contexts, BY_COLUMN, Source(OWN, N_AGES, EXPECTED), NONE)
        offer(contexts, BY_COLUMN, Source(OWN, N_AGES, LAST_ERROR), NONE)
        offer(contexts, BY_COLUMN, Source(OWN, 0, STEP), NONE)
    offer(contexts, BY_COLUMN, ABOVE, NONE)
    offer(contexts, BY_COLUMN, BEFORE, NONE)
    offer(contexts, BY_COLUMN, ABOVE, TWO_ABOVE)


cdef void add_stock(Subject subject, const Search* search) noexcept nogil:
    cdef Recipe* recipe = &subject.recipe
    cdef Shelf keys = Shelf(&recipe.keys[0], &recipe.n_keys, MOST_KEYS)
    cdef Shelf contexts = Shelf(&recipe.contexts[0], &recipe.n_contexts, search.n_contexts)
    if not subject.sheet.is_log:
        # Contexts are mixed in pairs, so at the least effort only an odd one out gets a partner.
        contexts.most = min(contexts.most, recipe.n_contexts + recipe.n_contexts % 2 + (
            search.n_contexts - min(search.n_contexts, 4U)
        ))
        stock_fields(subject, keys, contexts)
    elif subject.column == TEMPLATES:
        stock_templates(keys, contexts)
    else:
        stock_variables(keys, contexts)


@cython.final
cdef class Planner:
    cdef Search search
    cdef Subject subject
    cdef TermSearch terms
    cdef ContextSearch contexts

    def __cinit__(self, Sheet sheet, Search search):
        budget = min(
            search.least_cells + sheet.plan.size // search.bytes_per_cell, search.most_cells
        )
        self.search, self.subject = search, Subject(Sample(sheet, budget), search)
        self.terms, self.contexts = TermSearch(self.subject), ContextSearch(self.subject)

    cdef int choose(self, uint32_t column, Choice* choice) except -1 nogil:
        cdef Recipe* recipe = &self.subject.recipe
        cdef bint is_log = self.subject.sheet.is_log
        self.subject.turn_to(column)
        if self.subject.sheet.is_numeric(column):
            self.terms.find_terms()
        assess(self.subject, &self.terms.points)
        recipe.n_contexts = 1  # which has no sources
        recipe.by_guess = recipe.n_terms == 0 and (
            self.search.few_values * self.subject.n_items < self.subject.n_pool_cells
        )
        if self.subject.is_searched:
            self.contexts.start()
            self.contexts.find_keys(min(self.search.n_keys, 2U) if is_log else self.search.n_keys)
            self.contexts.find_contexts(1 + self.search.n_sought)
        add_stock(self.subject, &self.search)
        recipe.by_guess *= (1 << recipe.n_contexts) - 1
        choice[0] = Choice(recipe[0], self.subject.error_width, self.subject.index_width,
                           self.subject.sample.by_column[column].season.period)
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
            n_uses += sheet.tally(item).uses
        if 2 < sheet.n_items(pool) < 0.9 * n_uses:
            sheet.plan.pool(pool).window_bits = (
                bits if sheet.plan.pool(pool).usual_form == WORD else (bits + 1) // 2
            )


cdef int drop_idle_periods(Plan plan) except -1:
    cdef const Recipe* recipe
    cdef const Source* source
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


def follow_choices(Sheet sheet not None, list choices not None, Search search):
    cdef Plan plan = sheet.plan
    cdef StringTable recipes = StringTable()
    cdef Choice choice
    cdef Column* column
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
    plan.recall_bits = table_bits(min(search.n_keys * plan.n_values // 2, plan.size // 2), 8, 18)
