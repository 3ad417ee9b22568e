"""Turn an engine's predictions into choices. One routine both encodes and decodes.

A token is first said to be in the path's first table or not. If it is, its number is chosen
by the whole sum of the path's weights. If not, it is chosen evenly among the rest: the numbered
tokens that this table lacks, or the ids never seen. Under a rule that excludes, the tables are
tried one after another.
"""

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from ..counting.engine cimport Engine, TokenLookup
from ..counting.schemes cimport MAX_ORDER
from ..counting.tables cimport ABSENT, ROOT, SCANNED, Table, TableEntry, Tables
from ..runtime.range_coder cimport Decoder, Encoder
from .choices cimport Choices, begin_step, choose_bit, end_last_step
from .count_order cimport CountOrder, Ranking
from .descent cimport Descent, LooseEntry, TreeCursor, choose_absent, choose_member
from .exclusion cimport choose_excluding
from .forest cimport Forest, digits
from .sum_trees cimport SumTree, SumTrees

from lsazip.errors import DamagedError

cdef enum:
    MAX_STEPS_PER_TOKEN = 1 << 14  # the worst is four steps for every 15 volatile counts


@cython.final
cdef class TokenCoder:
    """With `numbered`, ids follow first appearance, so a new one costs only its escape."""
    cdef Encoder encoder
    cdef Decoder decoder
    cdef Choices choices
    cdef Engine engine
    cdef Tables tables
    cdef Forest forest
    cdef SumTrees weights
    cdef CountOrder order
    cdef bint numbered

    def __init__(self, stream, bint numbered=False):
        if isinstance(stream, Encoder):
            self.encoder = stream
            self.choices.encoder = &self.encoder.state
        else:
            self.decoder = <Decoder?>stream
            self.choices.decoder = &self.decoder.state
        self.numbered = numbered
        begin_step(&self.choices)

    def code_bit(self, double p_one, bint bit):
        """For a model's header."""
        if self.encoder is not None:
            self.encoder.make_room(MAX_STEPS_PER_TOKEN)
        else:
            self.decoder.check()
        return choose_bit(&self.choices, p_one, bit)

    def attach(self, Engine engine not None, Forest kept=None):
        """Take over the engine, which nothing else may change from now on.

        A marked engine may come with a forest that is `kept` from stream to stream.
        """
        self.engine, self.tables = engine, engine.tables
        if kept is None or kept.tokens != engine.tokens:
            self.forest = Forest(engine)
        else:
            self.forest = kept
            kept.follow_journal()
        self.weights, self.order = self.forest.weights, self.forest.order

    def code(self, uint32_t[::1] ids not None):
        """Encode the ids, which must be inside the alphabet, or decode into them."""
        cdef Py_ssize_t i
        cdef int64_t token = 0
        self.engine.rule.enter()
        try:
            with nogil:
                for i in range(ids.shape[0]):
                    if self.choices.encoder:
                        self.encoder.make_room(MAX_STEPS_PER_TOKEN)
                    token = code_token(self, ids[i])
                    if token == ABSENT:
                        break
                    ids[i] = token
        finally:
            self.engine.rule.leave()
        if token == ABSENT:
            raise DamagedError("the coded stream is damaged")
        if self.decoder is not None:
            self.decoder.check()

    def flush(self):
        """End the last step."""
        if self.encoder is not None:
            self.encoder.make_room(1)
        end_last_step(&self.choices)


def count_numbered(const uint32_t[::1] ids not None):
    """How many different ids there are, given that they are numbered by first appearance."""
    cdef uint64_t distinct = 0
    cdef Py_ssize_t i
    for i in range(ids.shape[0]):
        if ids[i] > distinct:
            raise ValueError("the ids are not numbered by first appearance")
        distinct += ids[i] == distinct
    return distinct


cdef inline double gather(
    TokenCoder self, Descent* descent, SumTree* trees, Ranking** ranking, int height
) except -1 nogil:
    """Start a descent over the whole path, and return the probability that is left over."""
    cdef int64_t refreshed = self.engine.prepare()
    cdef int k
    cdef double passed = 1, scale
    cdef uint32_t index, place
    cdef Table* table
    cdef TableEntry* entries
    descent.n_cursors = descent.n_loose = 0
    for k in range(self.engine.scheme.length - 1, -1, -1):
        index = self.engine.scheme.path[k]
        table = self.tables.get(index)
        trees[k].size = trees[k].height = 0
        if table.tokens == 0:
            continue
        entries, scale = self.tables.entries(table), passed / (table.seen_mass + table.unseen_mass)
        passed = scale * table.unseen_mass
        if table.distinct > SCANNED:
            trees[k] = self.forest.weight_tree(index, height, refreshed >> k & 1, ranking)[0]
            if self.engine.scheme.chained:
                scale *= table.seen_mass / self.weights.total(&trees[k])
            descent.cursors[descent.n_cursors] = TreeCursor(
                trees[k].top, index == ROOT, scale, entries
            )
            descent.n_cursors += 1
            continue
        for place in range(table.distinct):
            descent.loose[descent.n_loose] = LooseEntry(
                place if index == ROOT else entries[place].symbol,
                scale * self.forest.coded_weight(table, place, NULL))
            descent.n_loose += 1
    return passed


cdef inline int64_t code_member(
    TokenCoder self, Descent* descent, const SumTree* tree, const Ranking* ranking, int height,
    int64_t number, int64_t place
) noexcept nogil:
    """The number of a token that the first table holds, at this place."""
    cdef uint32_t index = self.engine.scheme.path[0], n_stable
    cdef Table* table = self.tables.get(index)
    cdef TableEntry* entries = self.tables.entries(table)
    cdef double volatile_mass
    if ranking:
        n_stable = self.order.above(ranking)[ranking.limit]
        volatile_mass = max(table.seen_mass - self.weights.total(tree), 1.0)
        if n_stable == 0 or (n_stable < ranking.size and choose_bit(
                &self.choices, volatile_mass / table.seen_mass,
                place != ABSENT and entries[place].count <= ranking.limit)):
            place = self.order.choose(
                ranking, self.engine.rule, table, &self.choices, volatile_mass, place)
            return place if place == ABSENT or index == ROOT else <int64_t>entries[place].symbol
    return choose_member(descent, self.weights, &self.choices, height, number)


cdef int64_t code_absent(
    TokenCoder self, uint32_t index, uint64_t limit, uint32_t key
) except? -1 nogil:
    """A symbol below `limit` that the table lacks."""
    cdef Table* table = self.tables.get(index)
    cdef TableEntry* entries = self.tables.entries(table)
    cdef Descent descent
    cdef SumTree* tree
    cdef uint32_t place
    descent.n_cursors = descent.n_loose = 0
    if table.distinct > SCANNED:
        tree = self.forest.member_tree(index, limit)
        descent.cursors[0], descent.n_cursors = TreeCursor(tree.top, False, 1, entries), 1
    else:
        descent.n_loose = table.distinct
        for place in range(table.distinct):
            descent.loose[place] = LooseEntry(entries[place].symbol, 1)
    return choose_absent(&descent, self.forest.members, &self.choices, digits(limit), limit, key)


cdef inline int64_t code_token(TokenCoder self, uint32_t token) except? -1 nogil:
    cdef Table* root = self.tables.get(ROOT)
    cdef uint32_t first = self.engine.scheme.path[0], known = root.distinct
    cdef int64_t number = ABSENT, chosen = token
    cdef int height = digits(known), k
    cdef Descent descent
    cdef SumTree[MAX_ORDER + 1] trees
    cdef TokenLookup lookup
    cdef Ranking* ranking = NULL
    cdef double escape = gather(self, &descent, trees, &ranking, height)
    lookup.places[0] = ABSENT
    if self.choices.encoder:
        number = self.tables.find(root, token)
        self.engine.locate(token, number, &lookup)

    cdef Table* table = self.tables.get(first)
    cdef double lacking = self.tables.unseen(table), never_seen = self.tables.unseen(root)
    cdef bint is_member = False
    if self.engine.rule.excludes:
        is_member = choose_excluding(self.forest, &self.choices, trees, &lookup, &number)
    elif table.tokens and not (
            lacking and choose_bit(&self.choices, escape, lookup.places[0] == ABSENT)):
        is_member = True
        number = code_member(self, &descent, trees, ranking, height, number, lookup.places[0])
    cdef bint is_new = not is_member and (never_seen == lacking or (
        never_seen and choose_bit(&self.choices, never_seen / lacking, number == ABSENT)))
    if is_new:
        chosen = known if self.numbered else code_absent(self, ROOT, self.tables.alphabet, token)
    elif not is_member:
        number = code_absent(self, first, known, number)
    if not is_new:
        chosen = ABSENT if number == ABSENT else <int64_t>self.tables.entries(root)[number].symbol
    if chosen == ABSENT or (self.choices.encoder and chosen != token):
        return ABSENT
    if self.choices.decoder:
        self.engine.locate(chosen, number, &lookup)

    self.engine.learn(&lookup)
    if ranking:
        self.order.promote(
            ranking, lookup.places[0], self.tables.entries(table)[lookup.places[0]].count)
    for k in range(lookup.first_changed, self.engine.scheme.length):
        if lookup.places[k] < trees[k].size:  # a new entry is picked up by its tree later
            table = self.tables.get(self.engine.scheme.path[k])
            self.weights.reweigh(
                &trees[k], self.tables.entries(table), lookup.places[k], lookup.number,
                self.forest.coded_weight(table, lookup.places[k], ranking))
    self.engine.advance(&lookup)
    return chosen
