"""The schedule and the snapshots of refreshed rules, and rules written in Python."""

cimport cython
from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap
from ..runtime.journal cimport Journal
from .profiles cimport CountClass, CountProfile, knot_below, knot_count, share_above
from .rule cimport CountRule, expire_after
from .tables cimport Table, Tables

cdef enum:
    HEADER = 6          # doubles before a snapshot's weights
    SHARED_TOKENS = 40  # profiles up to this size recur often enough to share their weights
    PYTHON_KNOT_BITS = 7


cdef class RefreshedRule(CountRule):
    def __init__(self, Tables tables, int knot_bits, int refresh_shift):
        CountRule.__init__(self, tables)
        self.knot_bits, self.refresh_shift = knot_bits, refresh_shift
        self.snapshots, self.by_profile = Buffer(), IntMap()
        self.snapshots.reset(HEADER + 1, sizeof(double))  # for tables not yet refreshed

    cdef double weight(self, const Table* table, uint64_t count) noexcept nogil:
        return interpolate(self.snapshot(table), count, self.knot_bits)

    cdef int refresh(self, Table* table) except -1 nogil:
        cdef CountProfile profile
        self.tables.profile(table, &profile)
        cdef uint64_t key = profile_key(&profile, table.order, self.generation)
        cdef uint32_t shared = self.by_profile.get(key) if key else 0
        if shared:
            table.weights = shared
        else:
            take_snapshot(self, table, &profile, key)
        cdef const Snapshot* snapshot = self.snapshot(table)
        cdef size_t i
        table.seen_mass = 0
        for i in range(profile.n_classes):
            table.seen_mass += profile.classes[i].size * interpolate(
                snapshot, profile.classes[i].count, self.knot_bits)
        table.unseen_mass = profile.unseen * snapshot.weights[0]
        expire_after(table, self.refresh_shift)
        return 0

    cdef void step(self, Table* table, uint64_t count) noexcept nogil:
        cdef const Snapshot* snapshot = self.snapshot(table)
        cdef double before = table.seen_mass
        cdef uint64_t fewer
        table.seen_mass += interpolate(snapshot, count, self.knot_bits)
        if count > 1:
            table.seen_mass -= interpolate(snapshot, count - 1, self.knot_bits)
        else:
            table.unseen_mass = max(
                table.unseen_mass + snapshot.escape_step,
                self.tables.unseen(table) * snapshot.weights[0] / 2,
            ) if self.tables.unseen(table) else 0
            # A new symbol ages the weights by its share of the seen or the unseen symbols.
            fewer = min(<uint64_t>table.distinct, self.tables.alphabet - table.distinct + 1)
            table.stale_at -= min(table.tokens // fewer - 1, table.stale_at)
        # Refresh at once past the last knot, or if the sum has lost its digits.
        if count >= snapshot.max_count or table.seen_mass < before / 2:
            table.stale_at = 0

    cdef int save(self, Journal journal) except -1:
        journal.save_size(self.snapshots)
        return journal.save(None, &self.generation, sizeof(self.generation))

    cdef int end_generation(self) except -1 nogil:
        self.generation += 1
        return self.by_profile.clear() if self.tables.journal is None else 0

    cdef int weigh_knots(
        self, const CountProfile* profile, int order, Snapshot* snapshot, size_t n_knots
    ) except -1 nogil:
        raise NotImplementedError


cdef inline double interpolate(const Snapshot* snapshot, uint64_t count, int bits) noexcept nogil:
    cdef const double* weights = &snapshot.weights[0]
    if count >> bits <= 1:
        return weights[count]
    weights += knot_below(count, bits)
    cdef double above = share_above(count, bits)
    return weights[0] + above * (weights[1] - weights[0]) if above else weights[0]


cdef uint64_t profile_key(
    const CountProfile* profile, uint8_t order, uint8_t generation
) noexcept nogil:
    """A small profile in unary, a 0 for each rise in count and a 1 for each symbol; else 0."""
    if profile.tokens > SHARED_TOKENS:
        return 0
    cdef uint64_t key = 1, count = 0
    cdef size_t i
    for i in range(profile.n_classes):
        key <<= profile.classes[i].count - count
        key = (key + 1 << <int>profile.classes[i].size) - 1
        count = profile.classes[i].count
    return (key << 8 | order) << 8 | generation


cdef int take_snapshot(
    RefreshedRule self, Table* table, const CountProfile* profile, uint64_t key
) except -1 nogil:
    cdef uint64_t largest = profile.classes[profile.n_classes - 1].count
    cdef size_t n_knots = knot_below(largest + (largest >> 2) + 1, self.knot_bits) + 2
    cdef size_t room = n_knots if key else n_knots + n_knots // 2
    if key or self.snapshot(table).room < n_knots:
        if self.snapshots.size // sizeof(double) > UINT32_MAX // 2:
            raise MemoryError("the model has outgrown its tables")
        self.snapshots.extend(HEADER + room, sizeof(double))
        table.weights = self.snapshots.size // sizeof(double) - (HEADER + room)
        self.snapshot(table).room = 0 if key else room
    elif self.tables.journal is not None:
        self.tables.journal.save(
            self.snapshots, self.snapshot(table), (HEADER + n_knots) * sizeof(double))
    self.snapshot(table).max_count = knot_count(n_knots - 1, self.knot_bits)
    self.weigh_knots(profile, table.order, self.snapshot(table), n_knots)
    if key:
        if self.tables.journal is not None:
            self.tables.journal.save_key(self.by_profile, key)
        self.by_profile.add(key, table.weights)
    return 0


@cython.final
cdef class PythonRule(RefreshedRule):
    """Asks `weigh(counts, packed_profile, alphabet)` for an array of checked float64 weights."""
    cdef object weigh

    def __init__(self, Tables tables, int refresh_shift, weigh):
        RefreshedRule.__init__(self, tables, PYTHON_KNOT_BITS, refresh_shift)
        self.weigh = weigh

    cdef int weigh_knots(
        self, const CountProfile* profile, int order, Snapshot* snapshot, size_t n_knots
    ) except -1 nogil:
        with gil:
            self.ask(profile, snapshot.weights, n_knots)
        snapshot.escape_step = -snapshot.weights[0]
        return 0

    cdef int ask(self, const CountProfile* profile, double* weights, size_t n_knots) except -1:
        cdef size_t knot
        cdef const double[::1] given = self.weigh(
            [knot_count(knot, self.knot_bits) for knot in range(n_knots)],
            (<char*>profile.classes)[:profile.n_classes * sizeof(CountClass)],
            self.tables.alphabet)
        if <size_t>given.shape[0] != n_knots:
            raise ValueError("a rule must give one weight for each count")
        for knot in range(n_knots):
            weights[knot] = given[knot]
        return 0
