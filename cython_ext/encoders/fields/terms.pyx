"""Seeks what a number can be expected to be: another value, a weighted sum, or a product."""

cimport cython
from libc.math cimport fabs
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ...codecs.fields.formats cimport LISTED, Format
from ...codecs.fields.plan cimport FIRST_COLUMN, NOTHING, OWN, POOL, TEMPLATES, Term, ValueRef
from ...codecs.fields.values cimport (
    AFTER_SEASON,
    BEFORE_OLD_SEASON,
    BEFORE_SEASON,
    IDENTITY,
    N_AGES,
    OLD_SEASON,
    SEASON,
    SMOOTHED,
)
from ...mixing.hashing cimport combine
from ...runtime.buffer cimport Buffer
from .formulas cimport (
    LEAST_FOR_SEARCH,
    add_term,
    difference,
    median,
    offer,
    offer_term,
    shorten,
    sum_at_points,
)
from .points cimport MOST_KEPT
from .regression cimport MOST_POINTS, MOST_REGRESSORS, fit_few
from .sample cimport MOST_NEIGHBOURS, SampleCounts, TargetColumn

cdef enum:
    LEAST_POINTS = 256  # of a column that has so many rows
    N_PROBES = 5        # points on which a product is tried

cdef int[3] WEIGHT_BITS = [3, 9, 24]  # short weights are cheap, and often the exact ones

cdef ValueRef NONE = ValueRef(NOTHING, 0, 0)
cdef ValueRef ABOVE = ValueRef(OWN, 0, 0)
cdef ValueRef KEYED = ValueRef(OWN, N_AGES, 0)


cdef inline ValueRef own(uint32_t age) noexcept nogil:
    return ValueRef(OWN, age, 0)


cdef inline ValueRef past(uint32_t column, uint32_t age) noexcept nogil:
    return ValueRef(FIRST_COLUMN + column, age, 0)


cdef void set_keyed_amounts(TargetColumn target, ValueRef key) noexcept nogil:
    cdef uint32_t row, cell
    target.gather(key, target.scratch)
    target.find_previous(target.scratch, target.n_rows, target.scratch)
    for row in range(target.n_rows):
        cell = target.sample.cell(target.rows[row]).before
        if target.scratch[row]:
            cell = target.rows[target.scratch[row] - 1]
        target.states[row].amount = target.sample.cell(cell).past.amount


cdef void try_keys(TermSearch self, TargetColumn target, Formula* best) noexcept nogil:
    """Where several series take turns, the last value of the same one is the nearest."""
    cdef ValueRef key, chosen = NONE
    cdef uint32_t column, i
    for i in range(target.n_near + 1):
        column = target.neighbours[i - 1] if i else <uint32_t>TEMPLATES
        if 8 * target.sheet.n_items(target.sheet.plan.column(column).pool) > target.n_pool_cells:
            continue
        key = ValueRef(FIRST_COLUMN + column, 0, IDENTITY)
        set_keyed_amounts(target, key)
        if offer_term(self, difference(KEYED, NONE), best, 0.25 * (chosen.track == NOTHING)):
            chosen = key
    if chosen.track != NOTHING:
        set_keyed_amounts(target, chosen)
        target.recipe.keys[0].sources[0], target.recipe.n_keys = chosen, 1


cdef void add_regressor(TermSearch self, ValueRef plus, ValueRef minus) noexcept nogil:
    if self.n_regressors < min(<uint32_t>MOST_REGRESSORS, self.points.count // 4):
        self.regressors[self.n_regressors] = difference(plus, minus)
        self.n_regressors += 1


cdef void list_regressors(TermSearch self, const uint32_t* others, uint32_t count) noexcept nogil:
    cdef const SampleCounts* by_column = self.target.sample.by_column
    cdef uint32_t period = by_column[self.target.column].season.period, column
    self.n_regressors = 0
    add_regressor(self, ABOVE, NONE)
    add_regressor(self, ABOVE, own(1))
    add_regressor(self, own(1), own(2))
    add_regressor(self, own(SMOOTHED), ABOVE)
    if self.target.recipe.n_keys:
        add_regressor(self, KEYED, ABOVE)
    if period:
        add_regressor(self, own(SEASON), ABOVE)
        add_regressor(self, own(SEASON), own(BEFORE_SEASON))
        add_regressor(self, own(AFTER_SEASON), own(SEASON))
        add_regressor(self, own(OLD_SEASON), own(SEASON))
        add_regressor(self, own(OLD_SEASON), own(BEFORE_OLD_SEASON))
    for column in others[:count]:
        add_regressor(self, past(column, 0), NONE)
        add_regressor(self, past(column, 0), past(column, 1))
        if self.target.search.n_fits > 1:
            add_regressor(self, past(column, 0), past(column, SMOOTHED))
        if period and by_column[column].season.period == period:
            add_regressor(self, past(column, 0), past(column, BEFORE_SEASON))


cdef void regress(TermSearch self, const Formula* base, Formula* best) noexcept nogil:
    """Add a few regressors to `base`, giving less weight to the points with large `errors`.
    Only those regressors stay on the list."""
    cdef double* x = <double*>self.memory.data
    cdef double[MOST_POINTS] y, point_weights
    cdef double[MOST_REGRESSORS] weights
    cdef double spread = 3 * median(self.errors, self.points.count, True) + 1 / self.per_step
    cdef uint32_t n_kept = 0, i
    cdef int n_bits
    cdef Formula formula
    sum_at_points(self, base.terms, base.n_terms, y)
    for i in range(self.points.count):
        y[i], point_weights[i] = self.amounts[i] - y[i], spread / (spread + fabs(self.errors[i]))
    for i in range(self.n_regressors):
        sum_at_points(self, self.regressors + i, 1, x + i * MOST_POINTS)
    fit_few(x, self.n_regressors, y, point_weights, self.points.count,
            self.target.search.n_terms - base.n_terms - 1, 10, weights)
    for i in range(self.n_regressors):
        self.regressors[n_kept], weights[n_kept] = self.regressors[i], weights[i]
        n_kept += weights[i] != 0
    self.n_regressors = n_kept
    for n_bits in WEIGHT_BITS[:3]:
        formula = base[0]
        for i in range(n_kept):
            add_term(&formula, self.regressors[i], shorten(weights[i], n_bits))
        offer(self, formula, best, 0.01)


cdef void try_pair(
    TermSearch self, ValueRef first, ValueRef second, const double* a, const double* b,
    double slack, Formula* best,
) noexcept nogil:
    """Their sum, difference, product and ratio, if a few points fit. `a` and `b` are amounts."""
    cdef double[N_PROBES] ratios
    cdef uint32_t probe, point, n_alike
    cdef int divides, sign
    cdef Term term
    cdef Formula sum
    for sign in range(-1, 2 * (a < b), 2):
        n_alike = 0
        for probe in range(N_PROBES):
            point = (2 * probe + 1) * self.points.count // (2 * N_PROBES)
            n_alike += fabs(a[point] + sign * b[point] - self.amounts[point]) * self.per_step < 2
        if n_alike >= N_PROBES - 1:
            sum.n_terms = 0
            add_term(&sum, difference(first, NONE), 1)
            add_term(&sum, difference(second, NONE), sign)
            offer(self, sum, best, 0)
    for divides in range(a > b, 1 + (a != b)):
        n_alike = 0
        for probe in range(N_PROBES):
            point = (2 * probe + 1) * self.points.count // (2 * N_PROBES)
            ratios[probe] = self.amounts[point] / a[point] * (b[point] if divides else 1 / b[point])
            n_alike += probe > 0 and fabs(ratios[probe] / ratios[probe - 1] - 1) < slack
        if n_alike >= N_PROBES - 2:
            term = Term(first, NONE, NONE, NONE, median(ratios, N_PROBES, False))
            (&term.over if divides else &term.times)[0] = second
            offer_term(self, term, best, 0)
            term.weight = shorten(term.weight, 7)
            offer_term(self, term, best, 0)


cdef void try_pairs(
    TermSearch self, const uint32_t* others, uint32_t count, Formula* best
) noexcept nogil:
    """A total is a price times a quantity, and a converted price keeps its last rate."""
    cdef double* x = <double*>self.memory.data
    cdef uint32_t a, b
    cdef Term term
    cdef double n_steps = median(self.amounts, self.points.count, True) * self.per_step
    cdef double slack = 0.002 + min(1 / (n_steps + 1), 0.03)  # rounding alone moves a ratio so far
    for a in range(count):
        offer_term(self, Term(ABOVE, NONE, past(others[a], 0), past(others[a], 1), 1), best, 0.1)
        term = difference(past(others[a], 0), NONE)
        sum_at_points(self, &term, 1, x + a * MOST_POINTS)
    for a in range(count):
        for b in range(count):
            try_pair(self, past(others[a], 0), past(others[b], 0), x + a * MOST_POINTS,
                     x + b * MOST_POINTS, slack, best)


cdef void try_seasons(TermSearch self, Formula* best) noexcept nogil:
    cdef Formula formula
    offer_term(self, difference(own(SEASON), NONE), best, 0.05)
    offer_term(self, Term(ABOVE, NONE, own(SEASON), own(BEFORE_SEASON), 1), best, 0.05)
    formula.n_terms = 0
    add_term(&formula, difference(ABOVE, NONE), 1)
    add_term(&formula, difference(own(SEASON), own(BEFORE_SEASON)), 1)
    offer(self, formula, best, 0.05)


cdef void try_trend(TermSearch self, ValueRef last, ValueRef before, Formula* best) noexcept nogil:
    cdef Formula formula
    formula.n_terms = 0
    add_term(&formula, difference(last, NONE), 1)
    add_term(&formula, difference(last, before), 1)
    offer(self, formula, best, 0.05)


cdef void search_widely(TermSearch self, Formula* best) noexcept nogil:
    cdef uint32_t[MOST_NEIGHBOURS] others
    cdef uint32_t n_others = 0, n_near = 0, column, i
    cdef Formula base
    base.n_terms = 0
    offer(self, base, best, 0)
    offer_term(self, difference(own(SMOOTHED), NONE), best, 0)
    for i in range(self.target.n_neighbours):
        column = self.target.neighbours[i]
        if self.target.sheet.is_numeric(column):
            offer_term(self, difference(past(column, 0), NONE), best, 0)
            others[n_others] = column
            n_others, n_near = n_others + 1, n_near + (i < self.target.n_near)
    try_trend(self, ABOVE, own(1), best)
    column = self.target.column
    if n_others > 1 and column > 2:  # years or hours may run along a row, and shift with each
        try_trend(self, past(column - 1, 0), past(column - 2, 0), best)
        offer_term(self, difference(past(column - 1, 1), NONE), best, 0.05)
    if n_others > 1 and column + 1 < self.target.sheet.plan.n_columns:
        offer_term(self, difference(past(column + 1, 0), NONE), best, 0.05)
    if self.target.sample.by_column[self.target.column].season.period:
        try_seasons(self, best)
    if best.cost > 0.5:
        try_keys(self, self.target, best)
    if best.cost > 1:
        try_pairs(self, others, n_others, best)
    if best.cost > 0.3:
        base = best[0]
        offer(self, base, best, 0.01)  # for its errors
        # Each fit finds its own constant.
        base.n_terms -= base.n_terms > 0 and base.terms[base.n_terms - 1].plus.track == NOTHING
        for _ in range(self.target.search.n_fits):
            list_regressors(self, others, n_near)
            regress(self, &base, best)


cdef void pick_points(TermSearch self, TargetColumn target) noexcept nogil:
    cdef uint32_t n_rows = target.n_rows, row, i
    cdef uint32_t wanted = max(<uint32_t>LEAST_POINTS, n_rows * target.search.n_fits // 8)
    wanted = min(wanted, n_rows, <uint32_t>MOST_POINTS)
    self.points.count = self.points.n_kept = 0
    for i in range(wanted):
        # Even steps could fall in with a period of the data.
        row = (i * n_rows + combine(0, i) % (n_rows // wanted) * wanted) // wanted
        self.points.rows[self.points.count] = row
        self.points.cells[self.points.count] = target.rows[row]
        self.amounts[self.points.count] = target.sample.cell(target.rows[row]).past.amount
        self.points.count += target.is_number(row)


@cython.final
cdef class TermSearch:
    def __cinit__(self, TargetColumn target):
        self.target, self.memory, self.point_memory = target, Buffer(), Buffer()
        self.point_memory.reserve(MOST_KEPT * MOST_POINTS, sizeof(double))
        self.points.amounts = <double*>self.point_memory.data
        self.memory.reserve(MOST_REGRESSORS * MOST_POINTS, sizeof(double))

    cdef int find_terms(self) except -1 nogil:
        cdef uint32_t pool = self.target.sheet.plan.column(self.target.column).pool
        cdef const Format* usual = self.target.sheet.plan.format(
            self.target.sheet.plan.pool(pool).usual_form
        )
        cdef uint32_t quarter = usual.n_listed // 4
        cdef Formula best
        pick_points(self, self.target)
        if self.points.count == 0:
            return 0
        self.per_step = 1 / usual.unit
        if usual.kind == LISTED:
            self.per_step = (usual.n_listed - 1 - 2 * quarter) / max(
                usual.amounts[usual.n_listed - 1 - quarter] - usual.amounts[quarter], 1e-18
            )
        best.cost, best.n_terms = 1e9, 0
        offer_term(self, difference(ABOVE, NONE), &best, 0)
        offer_term(self, difference(ValueRef(POOL, 0, 0), NONE), &best, 0)
        if self.points.count >= LEAST_FOR_SEARCH and best.cost > 0.1:
            search_widely(self, &best)
        self.target.recipe.n_terms = best.n_terms
        memcpy(self.target.recipe.terms, best.terms, best.n_terms * sizeof(Term))
        return 0
