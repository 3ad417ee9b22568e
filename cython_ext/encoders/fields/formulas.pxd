# Prices sums of terms by their errors at the points, and keeps the cheapest.

from libc.math cimport INFINITY, fabs, frexp, ldexp, rint
from libc.stdint cimport uint32_t

from ...codecs.fields.plan cimport MOST_TERMS, NOTHING, Term, ValueRef
from .choices cimport TERM_BITS
from .points cimport add_up
from .search cimport quick_log2
from .terms cimport Formula, TermSearch

cdef enum:
    LEAST_FOR_SEARCH = 30  # points
    N_MIDDLE = 31          # points from which a median is taken


cdef inline Term difference(ValueRef plus, ValueRef minus) noexcept nogil:
    return Term(plus, minus, ValueRef(NOTHING, 0, 0), ValueRef(NOTHING, 0, 0), 1)


cdef inline uint32_t count_below(const double* values, size_t count, double limit) noexcept nogil:
    cdef uint32_t n_below = 0
    cdef size_t i
    for i in range(count):
        n_below += values[i] < limit
    return n_below


cdef inline double median(const double* values, uint32_t count, bint of_sizes) noexcept nogil:
    """Of a few of the values, or of their magnitudes."""
    cdef double[N_MIDDLE] few
    cdef uint32_t n = min(count, <uint32_t>N_MIDDLE), stride = (count << 16) // n, i
    cdef double middle = -INFINITY
    for i in range(n):
        few[i] = fabs(values[i * stride >> 16]) if of_sizes else values[i * stride >> 16]
    for i in range(n):
        if few[i] > middle and count_below(few, n, few[i]) <= n // 2:
            middle = few[i]
    return middle


cdef inline float shorten(double weight, int n_bits) noexcept nogil:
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
    add_up(self.target, &self.points, terms, n_terms, sums)


cdef inline double mean_bits(TermSearch self, double shift) noexcept nogil:
    cdef double per_step = self.per_step
    cdef int total = 0  # a sum of integers can be vectorised
    cdef size_t i
    for i in range(self.points.count):
        total += <int>(1024 * quick_log2(1 + <float>(fabs(self.errors[i] - shift) * per_step)))
    return total / (1024.0 * self.points.count)


cdef inline bint offer(
    TermSearch self, Formula formula, Formula* best, double margin
) noexcept nogil:
    """Take the formula as the best if it is, by `margin` bits. It may gain a constant."""
    cdef double price = TERM_BITS / (self.target.cells_per_row * self.target.n_rows) + 0.02
    cdef double shift, cost
    cdef uint32_t i
    sum_at_points(self, formula.terms, formula.n_terms, self.errors)
    for i in range(self.points.count):
        self.errors[i] = self.amounts[i] - self.errors[i]
    formula.cost = mean_bits(self, 0) + price * formula.n_terms
    shift = 0
    if self.points.count >= LEAST_FOR_SEARCH and (
        formula.n_terms != 1 or formula.cost < best.cost + 1
    ):
        shift = shorten(median(self.errors, self.points.count, False), 24)
    if shift != 0 and formula.n_terms < MOST_TERMS:
        cost = mean_bits(self, shift) + price * (formula.n_terms + 1) + 0.2
        if cost < formula.cost:
            formula.cost = cost
            add_term(&formula, difference(ValueRef(NOTHING, 0, 0), ValueRef(NOTHING, 0, 0)), shift)
    if not formula.cost + margin < best.cost:
        return False
    best[0] = formula
    return True


cdef inline bint offer_term(
    TermSearch self, Term term, Formula* best, double margin
) noexcept nogil:
    cdef Formula formula
    formula.terms[0], formula.n_terms = term, 1
    return offer(self, formula, best, margin)
