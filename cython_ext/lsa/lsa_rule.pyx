"""The LSA as a refreshed rule."""

cimport cython

from .kernel cimport MAX_DEPTH
from .posterior cimport KNOT_BITS, Posterior, borrow_posterior, return_posterior
from .profiles cimport Profile, knot_count
from .refreshed_rule cimport RefreshedRule, Snapshot
from .tables cimport Tables


@cython.final
cdef class LsaRule(RefreshedRule):
    cdef int shallowest, deepest
    cdef Posterior posterior  # borrowed between `enter` and `leave`

    def __init__(self, Tables tables, int refresh_shift, int shallowest, int deepest):
        if not 0 <= shallowest <= deepest <= MAX_DEPTH:
            raise ValueError("the depths are out of range")
        RefreshedRule.__init__(self, tables, KNOT_BITS, refresh_shift)
        self.shallowest, self.deepest = shallowest, deepest

    cdef int enter(self) except -1:
        self.posterior = borrow_posterior()
        return 0

    cdef int leave(self) except -1:
        return_posterior(self.posterior)
        self.posterior = None
        return 0

    cdef int weigh_knots(
        self, const Profile* profile, int order, Snapshot* snapshot, size_t n_knots
    ) except -1 nogil:
        cdef double* weights = snapshot.weights
        cdef size_t knot
        self.posterior.fit_quickly(profile, self.shallowest, self.deepest, NULL)
        for knot in range(n_knots):
            weights[knot] = self.posterior.weight(knot_count(knot, KNOT_BITS))
        # A token adds about weights[2] - weights[1] to the total. A new symbol keeps weights[1]
        # of that, and the unseen get the rest: exact at depth 1, and for a fixed discount.
        snapshot.escape_step = weights[2] - 2 * weights[1]
        return 0
