"""Seeks what a number can be expected to be: another value, a weighted sum, or a product."""

cimport cython
from libc.math cimport fabs, frexp, ldexp, rint
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ...codecs.fields.formats cimport LISTED, Format
from ...codecs.fields.plan cimport (
    FIRST_COLUMN,
    MOST_TERMS,
    NOTHING,
    OWN,
    POOL,
    TEMPLATES,
    Source,
    Term,
)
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
from .choices cimport TERM_BITS
from .regression cimport MOST_POINTS, MOST_REGRESSORS, fit_few
from .sample cimport MOST_NEIGHBOURS, Progress, Subject
from .search cimport quick_log2

cdef enum:
    LEAST_FOR_SEARCH = 30  # points
    N_PROBES = 5           # points on which a product is tried
    N_MIDDLE = 31          # points from which a median is taken

cdef int[3] WEIGHT_BITS = [3, 9, 24]  # short weights are cheap, and often the exact ones

cdef Source NONE = Source(NOTHING, 0, 0)
cdef Source ABOVE = Source(OWN, 0, 0)
cdef Source RECALLED = Source(OWN, N_AGES, 0)


cdef inline Term difference(Source plus, Source minus) noexcept nogil:
    return Term(plus, minus, NONE, NONE, 1)


cdef inline Source own(uint32_t age) noexcept nogil:
    return Source(OWN, age, 0)


cdef inline Source past(uint32_t column, uint32_t age) noexcept nogil:
    return Source(FIRST_COLUMN + column, age, 0)


cdef void read_amounts(
    Subject subject, Source source, const uint32_t* rows, const uint32_t* cells, uint32_t count,
    double otherwise, double* amounts,
) noexcept nogil:
    cdef uint32_t[MOST_POINTS] found
    cdef uint32_t i
    if source.track == NOTHING or source.age == N_AGES:
        for i in range(count):
            amounts[i] = otherwise if source.track == NOTHING else subject.states[rows[i]].amount
    elif source.age >= SEASON:
        subject.sample.locate(Source(source.track, 0, 0), cells, count, found)
        for i in range(count):
            amounts[i] = subject.sample.cell(found[i]).seasonal[source.age - SEASON]
    elif source.age == SMOOTHED:
        subject.sample.locate(Source(source.track, 0, 0), cells, count, found)
        for i in range(count):
            amounts[i] = subject.sample.cell(found[i]).average
    else:
        subject.sample.locate(source, cells, count, found)
        for i in range(count):
            amounts[i] = subject.sample.cell(found[i]).moment.amount


cdef void add_up(
    Subject subject, const Term* terms, uint32_t n_terms, const uint32_t* rows,
    const uint32_t* cells, uint32_t count, double* sums,
) noexcept nogil:
    cdef double[MOST_POINTS] plus, minus, times, over
    cdef uint32_t i
    cdef Term term
    for i in range(count):
        sums[i] = 0
    for term in terms[:n_terms]:
        read_amounts(subject, term.plus, rows, cells, count, 1, plus)
        read_amounts(subject, term.minus, rows, cells, count, 0, minus)
        if term.times.track == term.over.track == NOTHING:
            for i in range(count):
                sums[i] += term.weight * (plus[i] - minus[i])
            continue
        read_amounts(subject, term.times, rows, cells, count, 1, times)
        read_amounts(subject, term.over, rows, cells, count, 1, over)
        for i in range(count):
            if over[i] != 0:
                sums[i] += term.weight * (plus[i] - minus[i]) * times[i] / over[i]


cdef double median(const double* values, uint32_t count, bint of_sizes) noexcept nogil:
    """Of a few of the values, or of their magnitudes."""
    cdef double[N_MIDDLE] ordered
    cdef uint32_t n = min(count, <uint32_t>N_MIDDLE), i, place
    cdef double value
    for i in range(n):
        value, place = values[i * count // n], i
        value = fabs(value) if of_sizes else value
        while place and ordered[place - 1] > value:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = value
    return ordered[n // 2]


cdef float shorten(double weight, int n_bits) noexcept nogil:
    cdef int exponent = 0
    weight = frexp(weight, &exponent)
    return ldexp(rint(ldexp(weight, n_bits)), exponent - n_bits) if fabs(exponent) < 99 else 0


cdef inline void add_term(Formula* formula, Term term, float weight) noexcept nogil:
    formula.terms[formula.n_terms] = term
    formula.terms[formula.n_terms].weight = weight
    formula.n_terms += 1


cdef inline void sum_at_points(
    TermSearch self, const Term* terms, uint32_t n_terms, double* sums
) noexcept nogil:
    add_up(self.subject, terms, n_terms, self.points, self.cells, self.n_points, sums)


cdef double mean_bits(TermSearch self, double shift) noexcept nogil:
    cdef float total = 0
    cdef uint32_t i
    for i in range(self.n_points):
        total += quick_log2(1 + <float>min(fabs(self.errors[i] - shift) * self.per_step, 1e30))
    return total / self.n_points


cdef bint offer(TermSearch self, Formula formula, Formula* best, double margin) noexcept nogil:
    """Take the formula as the best if it is, by `margin` bits. It may gain a constant."""
    cdef double price = TERM_BITS / (self.subject.worth * self.subject.n_rows) + 0.02
    cdef double shift, cost
    cdef uint32_t i
    sum_at_points(self, formula.terms, formula.n_terms, self.errors)
    for i in range(self.n_points):
        self.errors[i] = self.amounts[i] - self.errors[i]
    formula.cost = mean_bits(self, 0) + price * formula.n_terms
    shift = 0
    if self.n_points >= LEAST_FOR_SEARCH and (formula.n_terms != 1 or formula.cost < best.cost + 1):
        shift = shorten(median(self.errors, self.n_points, False), 24)
    if shift != 0 and formula.n_terms < MOST_TERMS:
        cost = mean_bits(self, shift) + price * (formula.n_terms + 1) + 0.2
        if cost < formula.cost:
            formula.cost = cost
            add_term(&formula, difference(NONE, NONE), shift)
    if not formula.cost + margin < best.cost:
        return False
    best[0] = formula
    return True


cdef bint offer_term(TermSearch self, Term term, Formula* best, double margin) noexcept nogil:
    cdef Formula formula
    formula.terms[0], formula.n_terms = term, 1
    return offer(self, formula, best, margin)


cdef void recall_amounts(Subject subject, Source key) noexcept nogil:
    cdef uint32_t row, cell
    subject.gather(key, subject.scratch)
    subject.recall(subject.scratch, subject.n_rows, subject.scratch)
    for row in range(subject.n_rows):
        cell = subject.sample.cell(subject.rows[row]).before
        if subject.scratch[row]:
            cell = subject.rows[subject.scratch[row] - 1]
        subject.states[row].amount = subject.sample.cell(cell).moment.amount


cdef void try_keys(TermSearch self, Subject subject, Formula* best) noexcept nogil:
    """Where several series take turns, the last value of the same one is the nearest."""
    cdef Source key, chosen = NONE
    cdef uint32_t column, i
    for i in range(subject.n_neighbours + 1):
        column = subject.neighbours[i - 1] if i else <uint32_t>TEMPLATES
        if 8 * subject.sheet.n_items(subject.sheet.plan.column(column).pool) > subject.n_pool_cells:
            continue
        key = Source(FIRST_COLUMN + column, 0, IDENTITY)
        recall_amounts(subject, key)
        if offer_term(self, difference(RECALLED, NONE), best, 0.25 * (chosen.track == NOTHING)):
            chosen = key
    if chosen.track != NOTHING:
        recall_amounts(subject, chosen)
        subject.recipe.keys[0].sources[0], subject.recipe.n_keys = chosen, 1


cdef void add_regressor(TermSearch self, Source plus, Source minus) noexcept nogil:
    if self.n_regressors < min(<uint32_t>MOST_REGRESSORS, self.n_points // 4):
        self.regressors[self.n_regressors] = difference(plus, minus)
        self.n_regressors += 1


cdef void list_regressors(TermSearch self, const uint32_t* others, uint32_t count) noexcept nogil:
    cdef const Progress* by_column = self.subject.sample.by_column
    cdef uint32_t period = by_column[self.subject.column].season.period, column
    self.n_regressors = 0
    add_regressor(self, ABOVE, NONE)
    add_regressor(self, ABOVE, own(1))
    add_regressor(self, own(1), own(2))
    add_regressor(self, own(SMOOTHED), ABOVE)
    if self.subject.recipe.n_keys:
        add_regressor(self, RECALLED, ABOVE)
    if period:
        add_regressor(self, own(SEASON), ABOVE)
        add_regressor(self, own(SEASON), own(BEFORE_SEASON))
        add_regressor(self, own(AFTER_SEASON), own(SEASON))
        add_regressor(self, own(OLD_SEASON), own(SEASON))
        add_regressor(self, own(OLD_SEASON), own(BEFORE_OLD_SEASON))
    for column in others[:count]:
        add_regressor(self, past(column, 0), NONE)
        add_regressor(self, past(column, 0), past(column, 1))
        if self.subject.search.n_fits > 1:
            add_regressor(self, past(column, 0), past(column, SMOOTHED))
        if period and by_column[column].season.period == period:
            add_regressor(self, past(column, 0), past(column, BEFORE_SEASON))


cdef void regress(TermSearch self, const Formula* base, Formula* best) noexcept nogil:
    """Add a few regressors to `base`, trusting the points that `errors` says are ordinary.
    Only those regressors stay on the list."""
    cdef double* x = <double*>self.memory.data
    cdef double[MOST_POINTS] y, trust
    cdef double[MOST_REGRESSORS] weights
    cdef double spread = 3 * median(self.errors, self.n_points, True) + 1 / self.per_step
    cdef uint32_t n_kept = 0, i
    cdef int n_bits
    cdef Formula formula
    sum_at_points(self, base.terms, base.n_terms, y)
    for i in range(self.n_points):
        y[i], trust[i] = self.amounts[i] - y[i], spread / (spread + fabs(self.errors[i]))
    for i in range(self.n_regressors):
        sum_at_points(self, self.regressors + i, 1, x + i * MOST_POINTS)
    fit_few(x, self.n_regressors, y, trust, self.n_points,
            self.subject.search.n_terms - base.n_terms - 1, 10, weights)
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
    TermSearch self, Source first, Source second, const double* a, const double* b, Formula* best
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
            point = (2 * probe + 1) * self.n_points // (2 * N_PROBES)
            n_alike += fabs(a[point] + sign * b[point] - self.amounts[point]) * self.per_step < 2
        if n_alike >= N_PROBES - 1:
            sum.n_terms = 0
            add_term(&sum, difference(first, NONE), 1)
            add_term(&sum, difference(second, NONE), sign)
            offer(self, sum, best, 0)
    for divides in range(a > b, 1 + (a != b)):
        n_alike = 0
        for probe in range(N_PROBES):
            point = (2 * probe + 1) * self.n_points // (2 * N_PROBES)
            ratios[probe] = self.amounts[point] / a[point] * (b[point] if divides else 1 / b[point])
            n_alike += probe > 0 and fabs(ratios[probe] / ratios[probe - 1] - 1) < 0.002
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
    for a in range(count):
        offer_term(self, Term(ABOVE, NONE, past(others[a], 0), past(others[a], 1), 1), best, 0.1)
        term = difference(past(others[a], 0), NONE)
        sum_at_points(self, &term, 1, x + a * MOST_POINTS)
    for a in range(count):
        for b in range(count):
            try_pair(self, past(others[a], 0), past(others[b], 0), x + a * MOST_POINTS,
                     x + b * MOST_POINTS, best)


cdef void try_seasons(TermSearch self, Formula* best) noexcept nogil:
    cdef Formula formula
    offer_term(self, difference(own(SEASON), NONE), best, 0.05)
    offer_term(self, Term(ABOVE, NONE, own(SEASON), own(BEFORE_SEASON), 1), best, 0.05)
    formula.n_terms = 0
    add_term(&formula, difference(ABOVE, NONE), 1)
    add_term(&formula, difference(own(SEASON), own(BEFORE_SEASON)), 1)
    offer(self, formula, best, 0.05)


cdef void try_trend(TermSearch self, Source last, Source before, Formula* best) noexcept nogil:
    cdef Formula formula
    formula.n_terms = 0
    add_term(&formula, difference(last, NONE), 1)
    add_term(&formula, difference(last, before), 1)
    offer(self, formula, best, 0.05)


cdef void search_widely(TermSearch self, Formula* best) noexcept nogil:
    cdef uint32_t[MOST_NEIGHBOURS] others
    cdef uint32_t n_others = 0, column
    cdef Formula base
    base.n_terms = 0
    offer(self, base, best, 0)
    offer_term(self, difference(own(SMOOTHED), NONE), best, 0)
    for column in self.subject.neighbours[:self.subject.n_neighbours]:
        if self.subject.sheet.is_numeric(column):
            offer_term(self, difference(past(column, 0), NONE), best, 0)
            others[n_others] = column
            n_others += 1
    try_trend(self, ABOVE, own(1), best)
    column = self.subject.column
    if n_others > 1 and column > 2:  # years or hours may run along a row, and shift with each
        try_trend(self, past(column - 1, 0), past(column - 2, 0), best)
        offer_term(self, difference(past(column - 1, 1), NONE), best, 0.05)
    if n_others > 1 and column + 1 < self.subject.sheet.plan.n_columns:
        offer_term(self, difference(past(column + 1, 0), NONE), best, 0.05)
    if self.subject.sample.by_column[self.subject.column].season.period:
        try_seasons(self, best)
    if best.cost > 0.5:
        try_keys(self, self.subject, best)
    if best.cost > 1:
        try_pairs(self, others, n_others, best)
    if best.cost > 0.3:
        base = best[0]
        offer(self, base, best, 0.01)  # for its errors
        # Each fit finds its own constant.
        base.n_terms -= base.n_terms > 0 and base.terms[base.n_terms - 1].plus.track == NOTHING
        for _ in range(self.subject.search.n_fits):
            list_regressors(self, others, n_others)
            regress(self, &base, best)


cdef void pick_points(TermSearch self, Subject subject) noexcept nogil:
    cdef uint32_t n_rows = subject.n_rows, row, i
    cdef uint32_t wanted = min(n_rows, max(128U, n_rows * subject.search.n_fits // 8))
    wanted, self.n_points = min(wanted, <uint32_t>MOST_POINTS), 0
    for i in range(wanted):
        # Even steps could fall in with a period of the data.
        row = (i * n_rows + combine(0, i) % (n_rows // wanted) * wanted) // wanted
        self.points[self.n_points], self.cells[self.n_points] = row, subject.rows[row]
        self.amounts[self.n_points] = subject.sample.cell(subject.rows[row]).moment.amount
        self.n_points += subject.is_number(row)


@cython.final
cdef class TermSearch:
    def __cinit__(self, Subject subject):
        self.subject, self.memory = subject, Buffer()
        self.memory.reserve(MOST_REGRESSORS * MOST_POINTS, sizeof(double))

    cdef int find_terms(self) except -1 nogil:
        cdef uint32_t pool = self.subject.sheet.plan.column(self.subject.column).pool
        cdef const Format* usual = self.subject.sheet.plan.format(
            self.subject.sheet.plan.pool(pool).usual_form
        )
        cdef uint32_t quarter = usual.n_listed // 4
        cdef Formula best
        pick_points(self, self.subject)
        if self.n_points == 0:
            return 0
        self.per_step = 1 / usual.unit
        if usual.kind == LISTED:
            self.per_step = (usual.n_listed - 1 - 2 * quarter) / max(
                usual.amounts[usual.n_listed - 1 - quarter] - usual.amounts[quarter], 1e-18
            )
        best.cost, best.n_terms = 1e9, 0
        offer_term(self, difference(ABOVE, NONE), &best, 0)
        offer_term(self, difference(Source(POOL, 0, 0), NONE), &best, 0)
        if self.n_points >= LEAST_FOR_SEARCH and best.cost > 0.1:
            search_widely(self, &best)
        self.subject.recipe.n_terms = best.n_terms
        memcpy(self.subject.recipe.terms, best.terms, best.n_terms * sizeof(Term))
        return 0
