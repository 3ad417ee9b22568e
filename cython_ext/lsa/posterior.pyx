"""The mixture over depths: choose which to integrate, and weigh them."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport uint64_t

from ..counting.profiles cimport CountClass, CountProfile, knot_below, knot_count, share_above
from ..runtime.buffer cimport Buffer
from ..runtime.portable_math cimport exp, log
from .depth_integral cimport EXACT, PEAK, ROUGH, DepthIntegral, Quadrature, QuadratureNode
from .kernel cimport MAX_DEPTH

cdef double ABSENT = -1e300
cdef double EXACT_DROP = 50  # nats behind the best depth at which an exact fit drops one
cdef double QUICK_DROP = 4
cdef double ROUGH_DISTINCT = 3  # with more symbols than this, Psi is close to a parabola
cdef list idle_posteriors = []


@cython.final
cdef class Posterior:
    def __init__(self):
        self.integral, self.coarse_classes = DepthIntegral(), Buffer()

    cdef int fit_exactly(
        self, const CountProfile* profile, int shallowest, int deepest
    ) except -1 nogil:
        cdef double least = ABSENT, moved
        cdef int depth
        start(self, shallowest, deepest)
        if shallowest < deepest:
            # A cheap look at every depth, since one that fell behind can return.
            moved = coarsen(self, profile)
            self.integral.start(&self.coarse)
            for depth in range(deepest, shallowest - 1, -1):
                least = max(least, try_depth(self, depth, PEAK))
            least -= EXACT_DROP + 0.01 * moved
        self.integral.start(profile)
        for depth in range(deepest, shallowest - 1, -1):
            if self.log_values[depth] >= least:
                try_depth(self, depth, EXACT)
            else:
                self.log_values[depth] = ABSENT
        weigh_depths(self, False)
        weigh_nodes(self, 1e-25)
        return 0

    cdef int fit_quickly(
        self, const CountProfile* profile, int shallowest, int deepest
    ) except -1 nogil:
        cdef Quadrature quadrature = ROUGH if profile.distinct <= ROUGH_DISTINCT else PEAK
        cdef double best = ABSENT, value
        cdef int depth = deepest
        start(self, shallowest, deepest)
        coarsen(self, profile)
        self.integral.start(&self.coarse)
        while True:
            value = try_depth(self, depth, quadrature)
            best = max(best, value)
            # A small profile has one peak over depth; a large one may have a second.
            if depth == shallowest or (value < best - QUICK_DROP and profile.distinct < 256):
                break
            depth = max(depth // 2, shallowest)
        refine_depths(self, best, min(0.5, 2 / sqrt(profile.distinct)), quadrature)
        weigh_depths(self, True)
        weigh_nodes(self, 1e-3)
        return 0

    cdef double weight(self, uint64_t count) except -1 nogil:
        cdef const CountProfile* profile = self.integral.profile
        cdef double uniform = self.shares[0] if self.shallowest == 0 else 0
        return (self.integral.mean_ratio(count)
                + uniform * profile.tokens / (profile.distinct + profile.unseen))


cdef void start(Posterior self, int shallowest, int deepest) noexcept nogil:
    cdef int depth
    self.shallowest, self.deepest = shallowest, deepest
    for depth in range(shallowest, deepest + 1):
        self.log_values[depth], self.shares[depth] = ABSENT, 0


cdef double coarsen(Posterior self, const CountProfile* profile) except -1 nogil:
    """Split each count between the knots around it, which keeps n and s.

    Returns the number of symbols that this moved.
    """
    cdef CountClass* classes = <CountClass*>self.coarse_classes.reset(
        2 * min(profile.n_classes, <size_t>256), sizeof(CountClass))
    cdef size_t used = 0, knot, i
    cdef double above, moved = 0
    cdef uint64_t lower
    for i in range(profile.n_classes):
        knot = knot_below(profile.classes[i].count, KNOT_BITS)
        lower = knot_count(knot, KNOT_BITS)
        above = profile.classes[i].size * share_above(profile.classes[i].count, KNOT_BITS)
        if used and classes[used - 1].count >= lower:
            used -= 1 if classes[used - 1].count == lower else 2
        classes[used].count = lower
        classes[used].size += profile.classes[i].size - above
        used += 1
        if above:
            classes[used].count = knot_count(knot + 1, KNOT_BITS)
            classes[used].size += above
            used += 1
            moved += profile.classes[i].size
    self.coarse = CountProfile(classes, used, profile.tokens, profile.distinct, profile.unseen)
    return moved


cdef double shared_factor(const CountProfile* profile) noexcept nogil:
    """ln q_L less the log integral: the sum of r ln r - r over symbols, less ln Gamma(n)."""
    cdef double n = profile.tokens, total = 0, count, z = n, z2
    cdef size_t i
    for i in range(profile.n_classes):
        count = profile.classes[i].count
        total += profile.classes[i].size * count * log(count / n)
    if n < 32:
        # Stirling's series needs a larger argument.
        total += n * (log(n) - 1)
        while z < 32:
            total += log(z)
            z += 1
        total -= z * (log(z) - 1)
    z2 = z * z
    return total + log(z / 6.283185307179586) / 2 - (
        1 / 12.0 - (1 / 360.0 - (1 / 1260.0 - 1 / (1680 * z2)) / z2) / z2) / z


cdef double try_depth(Posterior self, int depth, Quadrature quadrature) except? -1 nogil:
    cdef const CountProfile* profile = self.integral.profile
    cdef double value = 0
    if depth:
        self.integral.integrate(depth, quadrature, &value)
    else:
        value = -profile.tokens * log(profile.distinct + profile.unseen) - shared_factor(profile)
    self.log_values[depth] = value
    return value


cdef int refine_depths(
    Posterior self, double best, double spacing, Quadrature quadrature
) except -1 nogil:
    """Halve each gap between tried depths near the best, down to a relative `spacing`."""
    cdef bint refined = True
    cdef int upper, lower
    while refined:
        refined, upper = False, self.deepest
        for lower in range(self.deepest - 1, self.shallowest - 1, -1):
            if self.log_values[lower] == ABSENT:
                continue
            if (upper - lower > max(1.0, spacing * lower)
                    and max(self.log_values[lower], self.log_values[upper]) > best - QUICK_DROP):
                best = max(best, try_depth(self, <int>(sqrt(lower * upper) + 0.5), quadrature))
                refined = True
            upper = lower
    return 0


cdef void weigh_depths(Posterior self, bint fill_gaps) noexcept nogil:
    """With `fill_gaps`, a tried depth also stands for the skipped ones nearest to it."""
    cdef double best = ABSENT, total = 0
    cdef int depth, previous = -1
    for depth in range(self.shallowest, self.deepest + 1):
        if self.log_values[depth] != ABSENT:
            best = max(best, self.log_values[depth])
            self.shares[depth] = 1
            if fill_gaps and previous >= 0:
                self.shares[previous] += (depth - previous - 1) / 2.0
                self.shares[depth] += (depth - previous - 1) / 2.0
            previous = depth
    for depth in range(self.shallowest, self.deepest + 1):
        if self.shares[depth]:
            self.shares[depth] *= exp(self.log_values[depth] - best)
            total += self.shares[depth]
    self.log_total = best + log(total)
    total = 1 / total
    for depth in range(self.shallowest, self.deepest + 1):
        self.shares[depth] *= total


cdef void weigh_nodes(Posterior self, double least) noexcept nogil:
    cdef QuadratureNode* nodes = <QuadratureNode*>self.integral.nodes.data
    cdef size_t kept = 0, i
    for i in range(self.integral.nodes.size // sizeof(QuadratureNode)):
        if self.shares[nodes[i].depth] > least:
            nodes[kept] = nodes[i]
            nodes[kept].share *= self.shares[nodes[i].depth]
            kept += 1
    self.integral.nodes.size = kept * sizeof(QuadratureNode)


cdef Posterior borrow_posterior():
    try:
        return idle_posteriors.pop()
    except IndexError:
        return Posterior()


cdef int return_posterior(Posterior posterior) except -1:
    idle_posteriors.append(posterior)
    return 0


def evaluate(bytes classes not None, double alphabet, int shallowest, int deepest, counts=()):
    """The exact equal mixture of a range of depths, on a profile packed as CountClass.

    Returns ln q, the depth posterior, and the probability of one symbol with each of `counts`.
    """
    cdef CountProfile profile = CountProfile(
        <CountClass*><char*>classes, len(classes) // sizeof(CountClass), 0, 0, 0)
    cdef size_t i
    for i in range(profile.n_classes):
        profile.tokens += profile.classes[i].size * profile.classes[i].count
        profile.distinct += profile.classes[i].size
    profile.unseen = alphabet - profile.distinct
    if not (0 <= shallowest <= deepest <= MAX_DEPTH and profile.unseen >= 0):
        raise ValueError("the depths or the alphabet are out of range")
    cdef int n_depths = deepest - shallowest + 1
    if profile.tokens <= 1 and not counts or profile.tokens == 0 or alphabet == 1:
        return (-profile.tokens * log(alphabet), [1.0 / n_depths] * n_depths,
                [1 / alphabet] * len(counts))
    cdef Posterior posterior = borrow_posterior()
    try:
        with nogil:
            posterior.fit_exactly(&profile, shallowest, deepest)
        return (posterior.log_total + shared_factor(&profile) - log(n_depths),
                [posterior.shares[depth] for depth in range(shallowest, deepest + 1)],
                [posterior.weight(count) / profile.tokens for count in counts])
    finally:
        return_posterior(posterior)
