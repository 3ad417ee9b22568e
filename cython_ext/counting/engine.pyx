"""Predict and learn, one token after another.

The caller checks that every id is inside the alphabet.
"""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..runtime.int_map cimport IntMap
from ..runtime.journal cimport Journal
from .probabilities cimport back_off, backed_off, count_of, interpolated, probability
from .rule cimport CountRule
from .schemes cimport MAX_ORDER, Scheme
from .tables cimport ABSENT, ROOT, Table, TableEntry


@cython.final
cdef class Engine:
    def __init__(self, CountRule rule not None, Scheme scheme not None):
        self.tables, self.rule, self.scheme = rule.tables, rule, scheme
        self.tables.ensure(scheme.n_tables)

    @property
    def table(self):
        """The index of the longest context that applies now."""
        return self.scheme.path[self.scheme.length - 1]

    @property
    def size(self):
        """Roughly how many bytes a copy takes."""
        return self.tables.headers.size + self.tables.pool.size + self.scheme.children.slots.size

    def restart(self):
        """Begin a new text: keep the counts, and forget the history."""
        catch_up(self)  # or else it would matter whether anyone had asked for a prediction here
        self.scheme.restart()

    def mark(self):
        """Note every change from now on, so that `rewind` can take them all back."""
        catch_up(self)  # once, and not after each rewind
        cdef Journal journal = Journal()
        journal.save(None, &self.tokens, sizeof(self.tokens))
        journal.save_size(self.tables.headers)
        journal.save_size(self.tables.pool)
        self.rule.save(journal)
        self.scheme.save(journal)
        self.tables.journal = self.scheme.journal = journal

    def rewind(self):
        if self.tables.journal is not None:
            self.tables.journal.rewind()
        self.tables.journal = self.scheme.journal = None

    def score(self, const uint32_t[::1] ids not None, double[::1] out not None, bint frozen):
        """Write each token's probability, learning it afterwards unless `frozen`."""
        cdef TokenLookup lookup
        cdef Py_ssize_t i
        self.rule.enter()
        try:
            with nogil:
                for i in range(min(ids.shape[0], out.shape[0])):
                    self.prepare()
                    find(self, ids[i], &lookup)
                    out[i] = probability(self, &lookup)
                    if not frozen:
                        count_along_path(self, &lookup)
                    self.advance(&lookup)
        finally:
            self.rule.leave()

    def count(self, const uint32_t[::1] ids not None, const uint64_t[::1] repeats=None):
        """Learn without consulting the rule, which catches up when it is next needed.

        Not for chains. At order 0, each id may be counted a positive number of `repeats`.
        """
        cdef TokenLookup lookup
        cdef Py_ssize_t i
        cdef bint repeated = repeats is not None
        if repeated and repeats.shape[0] != ids.shape[0]:
            raise ValueError("each id needs one number of repeats")
        with nogil:
            for i in range(ids.shape[0]):
                find(self, ids[i], &lookup)
                count_in_first(self, &lookup, repeats[i] if repeated else 1)

    def count_noting(self, const uint32_t[::1] ids not None, dict before not None):
        """`count`, and note in `before` the packed profile that each table had when first met."""
        cdef IntMap met = IntMap()
        cdef TokenLookup lookup
        cdef Py_ssize_t i
        with nogil:
            for i in range(ids.shape[0]):
                if not met.get(self.scheme.path[0]):
                    met.add(self.scheme.path[0], True)
                    with gil:
                        if self.table not in before:
                            before[self.table] = self.tables.packed_profile(self.table)
                find(self, ids[i], &lookup)
                count_in_first(self, &lookup, 1)

    def look_up(self, const uint32_t[::1] ids not None, uint32_t[::1] tables not None,
                uint64_t[::1] counts not None):
        """Walk on without learning, and write each token's table and its count there."""
        cdef TokenLookup lookup
        cdef Py_ssize_t i
        with nogil:
            for i in range(min(ids.shape[0], tables.shape[0], counts.shape[0])):
                find(self, ids[i], &lookup)
                tables[i], counts[i] = self.scheme.path[0], count_of(self, &lookup, 0)
                self.advance(&lookup)

    def counts(self, const uint32_t[::1] ids not None, uint64_t[::1] out not None):
        """Write each id's count in the first table of the path."""
        cdef TokenLookup lookup
        cdef Py_ssize_t i
        for i in range(min(ids.shape[0], out.shape[0])):
            find(self, ids[i], &lookup)
            out[i] = count_of(self, &lookup, 0)

    def probabilities(self, const uint32_t[::1] ids not None, double[::1] out not None):
        """Write the probability that each id comes next."""
        cdef TokenLookup lookup
        cdef Py_ssize_t i
        cdef double[MAX_ORDER + 2] scales
        catch_up(self)
        if self.rule.excludes:
            back_off(self, 0, scales)
        for i in range(min(ids.shape[0], out.shape[0])):
            find(self, ids[i], &lookup)
            out[i] = (backed_off(self, &lookup, scales) if self.rule.excludes
                      else interpolated(self, &lookup))

    def probability(self, uint32_t token):
        cdef TokenLookup lookup
        catch_up(self)
        find(self, token, &lookup)
        return probability(self, &lookup)

    def draw(self, random):
        """The next id, drawn with `random()`, or None for one that the first table lacks.

        Not for a rule that excludes.
        """
        cdef Table* table
        cdef TableEntry* entries
        cdef double point
        cdef uint32_t place = 0, index
        cdef int k
        catch_up(self)
        for k in range(self.scheme.length - 1, -1, -1):
            point, index = random(), self.scheme.path[k]
            table = self.tables.get(index)
            point *= table.seen_mass + table.unseen_mass
            if table.tokens and point < table.seen_mass:
                entries = self.tables.entries(table)
                for place in range(table.distinct):
                    point -= self.rule.weight(table, entries[place].count)
                    if point < 0:
                        break
                if index != ROOT:
                    place = entries[place].symbol
                return self.tables.entries(self.tables.get(ROOT))[place].symbol
        return None

    def update(self, uint32_t token, bint scheduled):
        """Learn one token: as `score` does if `scheduled`, and else as `count` does."""
        cdef TokenLookup lookup
        find(self, token, &lookup)
        if scheduled:
            catch_up(self)
            self.learn(&lookup)
            self.advance(&lookup)
        else:
            count_in_first(self, &lookup, 1)

    cdef int learn(self, TokenLookup* lookup) except -1 nogil:
        if self.rule.observes_tokens:
            interpolated(self, lookup)
        return count_along_path(self, lookup)

    cdef int count_pending(self) except -1 nogil:
        cdef Table* table
        cdef int64_t number
        cdef int i
        for i in range(self.scheme.n_pending):
            table = self.tables.get(self.scheme.pending_tables[i])
            number = self.tables.find(self.tables.get(ROOT), self.scheme.pending_tokens[i])
            self.tables.add(table, self.tables.insert(table, number), 1)
        return 0


cdef int catch_up(Engine self) except -1:
    self.rule.enter()
    try:
        self.prepare()
    finally:
        self.rule.leave()
    return 0


cdef inline void find(Engine self, uint32_t token, TokenLookup* lookup) noexcept nogil:
    self.locate(token, self.tables.find(self.tables.get(ROOT), token), lookup)


cdef inline int share_credit(Engine self, const TokenLookup* lookup) except -1 nogil:
    """Tell the rule what each longer context did for the token. Follows `interpolated`."""
    cdef double credit = 1 / lookup.probabilities[self.scheme.length - 1]
    cdef Table* table
    cdef int k
    for k in range(self.scheme.length - 1, 0, -1):
        table = self.tables.get(self.scheme.path[k])
        if table.tokens:
            credit /= table.seen_mass + table.unseen_mass
            self.rule.observe(
                table, count_of(self, lookup, k), credit, credit * lookup.probabilities[k - 1])
            credit *= table.unseen_mass
    return 0


cdef inline int count_in_root(Engine self, TokenLookup* lookup) except -1 nogil:
    """Number a new token. A root outside the path counts every token, for the scheme's use."""
    cdef Table* root = self.tables.get(ROOT)
    if lookup.number == ABSENT:
        if lookup.token >= self.tables.alphabet:  # the caller's check can be outrun by a thread
            raise ValueError("the ids changed while they were being read")
        lookup.number = self.tables.insert(root, lookup.token)
    if self.scheme.path[0] == ROOT:
        lookup.places[0] = lookup.number
    else:
        self.tables.add(root, lookup.number, 1)
    return 0


cdef inline int count_at(
    Engine self, Table* table, TokenLookup* lookup, int k, uint64_t count
) except -1 nogil:
    if lookup.places[k] == ABSENT:
        lookup.places[k] = self.tables.insert(table, lookup.number)
    if self.rule.excludes and self.scheme.chained:
        self.rule.note(table, lookup.number)
    self.tables.add(table, lookup.places[k], count)
    if self.rule.shares_statistics:
        self.rule.recount(k, count_of(self, lookup, k) - count, count_of(self, lookup, k))
    return 0


cdef inline int count_in_first(Engine self, TokenLookup* lookup, uint64_t count) except -1 nogil:
    """Count in the first table of the path alone, and leave the rule to catch up."""
    count_in_root(self, lookup)
    cdef Table* table = self.tables.get(self.scheme.path[0])
    count_at(self, table, lookup, 0, count)
    table.stale_at = 0
    self.tokens += count
    return self.advance(lookup)


cdef inline int count_along_path(Engine self, TokenLookup* lookup) except -1 nogil:
    """Count from the longest context down to the first that had already seen the token, or all."""
    cdef Table* table
    cdef uint64_t count
    cdef int k
    if self.rule.observes_tokens:
        share_credit(self, lookup)
    count_in_root(self, lookup)
    self.tokens += 1
    if self.rule.shares_statistics:
        for k in range(self.scheme.n_deferred):
            self.rule.recount(self.scheme.length + k, 0, 1)
    for k in range(self.scheme.length - 1, -1, -1):
        table = self.tables.get(self.scheme.path[k])
        count_at(self, table, lookup, k, 1)
        count = self.tables.entries(table)[lookup.places[k]].count
        lookup.first_changed = k
        if table.tokens > 1:
            self.rule.step(table, count)
        if count > 1 and not self.rule.counts_all:
            break
    return 0
