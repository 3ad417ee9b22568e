"""Chooses each column's keys and contexts from past values, by greedy forward selection."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcmp, memset

from ...codecs.fields.plan cimport FIRST_COLUMN, OWN, POOL, STREAM, TEMPLATES, Context, ValueRef
from ...codecs.fields.values cimport (
    CHANGE,
    ENDING,
    IDENTITY,
    LEVEL,
    N_AGES,
    N_VIEWS,
    RECENT_HASH,
    STEP,
)
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport exp
from .choices cimport SOURCE_BITS
from .sample cimport TargetColumn
from .search cimport quick_log2

cdef enum:
    RIGHT_GUESS = 0    # as a symbol
    N_OUTCOMES = 8     # a key's streaks, as far as the search tells them apart
    MANY_WORDS = 100   # in a pool, so that their parts may say more than the whole
    MANY_NUMBERS = 12  # likewise
    LEAST_BITS = 300   # that a column takes, for its contexts to be sought


cdef struct CountEntry:
    uint32_t key
    uint16_t uses
    uint16_t kinds  # of symbol, in a context


cdef double entropy(double hits, double count) noexcept nogil:
    """In all, for a rate that has to be learnt."""
    return (hits * quick_log2((count + 1) / (hits + 0.5))
            + (count - hits) * quick_log2((count + 1) / (count - hits + 0.5)))


cdef float try_key(
    ContextSearch self, const uint32_t* keys, uint32_t n_rows, bint keep
) noexcept nogil:
    """The bits that its guesses save, counted apart by how the key has fared before."""
    cdef const uint32_t* identities = self.target.identities
    cdef uint32_t* earlier = self.target.scratch
    cdef uint32_t[N_OUTCOMES] counts, hits
    cdef float[N_OUTCOMES] saved
    cdef uint32_t row, streak, guess, hit, is_tried
    cdef float gain = 0
    for streak in range(N_OUTCOMES):
        counts[streak], hits[streak], saved[streak] = 0, 0, 0
    self.target.find_previous(keys, n_rows, earlier)
    for row in range(n_rows):
        if earlier[row] == 0:
            earlier[row] = 1  # from here on, the streak after this row
            continue
        guess, streak = identities[earlier[row] - 1], earlier[earlier[row] - 1]
        hit = guess == identities[row]
        earlier[row] = 2 * streak + hit if streak < 4 else (2 * streak + hit) % 4 + 4
        is_tried = (self.savings[row] > 0) & (guess != self.guesses[row])
        counts[streak] += is_tried
        hits[streak] += is_tried & hit
        saved[streak] += self.savings[row] * (is_tried & hit)
        if keep:
            self.guesses[row] = self.guesses[row] or guess
            self.savings[row] *= not hit
    for streak in range(N_OUTCOMES):
        gain += max(saved[streak] - entropy(hits[streak], counts[streak]), 0)
    return gain


cdef inline CountEntry count_at(const CountEntry* slot, uint32_t key) noexcept nogil:
    cdef uint16_t keep = -<uint16_t>(slot.key == key)
    return CountEntry(key, slot.uses & keep, slot.kinds & keep)


cdef float try_context(
    ContextSearch self, const uint32_t* contexts, uint32_t n_rows, bint keep
) noexcept nogil:
    """The bits that it saves, if it backs off to the probabilities so far as in Witten-Bell."""
    cdef int shift = self.target.shift, gain = 0
    cdef CountEntry* counts = <CountEntry*>self.count_memory.data
    cdef CountEntry* pairs = counts + (1 << (32 - shift))
    cdef const uint32_t* symbols = self.target.symbols
    cdef float* probabilities = self.probabilities
    cdef float* ratios = self.ratios
    cdef int* uses = self.tallies
    cdef int* hits = uses + n_rows
    cdef int* kinds = hits + n_rows
    cdef CountEntry context, pair
    cdef uint32_t salt = self.target.next_salt(), key
    cdef size_t row
    cdef float escapes, alpha = 4, beta = 0.4
    for row in range(n_rows):
        key = (contexts[row] ^ salt) * 0x85EBCA6BU
        context = count_at(counts + (key >> shift), key)
        key = (key ^ key >> 15) * 0xC2B2AE35U + symbols[row] * 0x27D4EB2FU
        pair = count_at(pairs + (key >> shift), key)
        pair.uses = min(pair.uses, context.uses)  # one may outlive the other in the tables
        uses[row], hits[row], kinds[row] = context.uses, pair.uses, context.kinds
        counts[context.key >> shift] = CountEntry(
            context.key, context.uses + 1, context.kinds + (pair.uses == 0)
        )
        pairs[key >> shift] = CountEntry(key, pair.uses + 1, 0)
    for row in range(n_rows):  # apart, and summed in integers, so that it can be vectorised
        escapes = alpha * kinds[row] + <float>0.01
        ratios[row] = beta + (1 - beta) * (hits[row] + escapes * probabilities[row]) / (
            (uses[row] + escapes) * probabilities[row]
        )
        gain += <int>(4096 * quick_log2(ratios[row]))
    for row in range(n_rows if keep else 0):
        probabilities[row] = max(probabilities[row] * ratios[row], <float>1e-7)
    return gain / 4096.0


cdef inline float try_hashes(
    ContextSearch self, const uint32_t* hashes, uint32_t n_rows, bint keep
) noexcept nogil:
    return (try_key if self.for_keys else try_context)(self, hashes, n_rows, keep)


cdef void join(ContextSearch self, uint32_t source_id, uint32_t* hashes) noexcept nogil:
    cdef const uint32_t* views = self.views + source_id * self.target.n_rows
    cdef const uint32_t* chosen = self.chosen
    cdef uint32_t hash
    cdef size_t row
    for row in range(self.target.n_rows):
        hash = chosen[row] * 0x2C1B3C6DU + views[row]
        hashes[row] = hash ^ hash >> 13


cdef inline bint is_usable(ContextSearch self, uint32_t source_id) noexcept nogil:
    """A key names something. A column's state is not even ready when its keys are looked up."""
    cdef ValueRef source = self.sources[source_id].source
    return not self.for_keys or source.age < N_AGES and source.view not in (CHANGE, LEVEL)


cdef uint32_t pick_finalists(ContextSearch self, uint32_t* finalists) noexcept nogil:
    cdef uint32_t n_rows = self.target.n_rows, count = 0, source_id, place
    cdef uint32_t n_screened = n_rows if self.for_keys else min(n_rows, n_rows // 5 + 128)
    for source_id in range(self.n_candidates):
        if is_usable(self, source_id):
            self.sources[source_id].gain = try_hashes(
                self, self.views + source_id * n_rows, n_screened, False
            )
            place = count
            count += count < self.target.search.n_finalists
            while place and self.sources[finalists[place - 1]].gain < self.sources[source_id].gain:
                finalists[place] = finalists[place - 1]
                place -= 1
            finalists[place] = source_id
    while count and self.sources[finalists[count - 1]].gain <= 0:
        count -= 1
    return count


cdef bint grow(
    ContextSearch self, const uint32_t* finalists, uint32_t n_finalists, Context* context,
    uint32_t n_before,
) noexcept nogil:
    """Add sources to an empty context while they pay. If the whole does, keep it."""
    cdef uint32_t n_rows = self.target.n_rows, source_id, best = 0, n_sources
    cdef float price = 1.5 * SOURCE_BITS / self.target.cells_per_row + n_rows * (
        self.target.search.key_price if self.for_keys else 0.005
    )
    cdef uint32_t first = MOST_CANDIDATES, second = MOST_CANDIDATES
    cdef float gain, most
    memset(self.chosen, 0, n_rows * sizeof(uint32_t))
    most = try_key(self, self.chosen, n_rows, False) - price / 2 if self.for_keys else 0
    for n_sources in range(self.target.search.n_sources):
        best = MOST_CANDIDATES
        for source_id in finalists[:n_finalists]:
            if source_id == first or source_id == second:
                continue
            join(self, source_id, self.tried)
            gain = try_hashes(self, self.tried, n_rows, False) - price * (1 + n_sources)
            if gain > most:
                best, most = source_id, gain
        if best == MOST_CANDIDATES:
            break
        context.sources[n_sources] = self.sources[best].source
        join(self, best, self.chosen)
        first, second = best, first
    if most <= 0:
        return False
    for source_id in range(n_before):
        if memcmp(context - 1 - source_id, context, sizeof(Context)) == 0:
            return False
    try_hashes(self, self.chosen, n_rows, True)
    return True


cdef int find(
    ContextSearch self, Context* contexts, uint32_t* count, uint32_t most
) except -1 nogil:
    cdef uint32_t[MOST_CANDIDATES + 1] finalists
    cdef uint32_t n_finalists = pick_finalists(self, finalists) if count[0] < most else 0
    while count[0] < most and grow(self, finalists, n_finalists, contexts + count[0], count[0]):
        count[0] += 1
    if count[0] < most:
        memset(contexts + count[0], 0, sizeof(Context))
    return 0


cdef void add_source(
    ContextSearch self, uint32_t track, uint32_t age, uint32_t view
) noexcept nogil:
    """Unless it tells no rows apart."""
    cdef uint32_t n_rows = self.target.n_rows, n_changes = 0, row
    cdef uint32_t* views = self.views + self.n_candidates * n_rows
    self.sources[self.n_candidates].source = ValueRef(track, age, view)
    self.target.gather(ValueRef(track, age, view), views)
    for row in range(1, n_rows):
        n_changes += views[row] != views[row - 1]
    self.n_candidates += n_changes > 4


cdef void list_sources(ContextSearch self) noexcept nogil:
    cdef uint32_t column, view, n_items
    self.n_candidates = 0
    add_source(self, OWN, 0, IDENTITY)
    add_source(self, OWN, 0, CHANGE)
    add_source(self, OWN, 0, RECENT_HASH)
    add_source(self, OWN, 1, IDENTITY)
    add_source(self, OWN, 0, LEVEL)
    if self.target.sheet.is_numeric(self.target.column):
        add_source(self, OWN, 0, STEP)
        add_source(self, OWN, 1, CHANGE)
    if self.target.recipe.n_terms:
        for view in range(N_VIEWS):
            add_source(self, OWN, N_AGES, view)
    add_source(self, STREAM, 0, RECENT_HASH)
    if self.target.sheet.is_log:
        add_source(self, STREAM, 0, IDENTITY)
        add_source(self, POOL, 0, IDENTITY)
    if self.target.column != TEMPLATES:
        add_source(self, FIRST_COLUMN + TEMPLATES, 0, IDENTITY)
        add_source(self, FIRST_COLUMN + TEMPLATES, 1, IDENTITY)
    for column in self.target.neighbours[:self.target.n_near]:
        n_items = self.target.sheet.n_items(self.target.sheet.plan.column(column).pool)
        add_source(self, FIRST_COLUMN + column, 0, IDENTITY)
        add_source(self, FIRST_COLUMN + column, 0, CHANGE)
        if self.target.sheet.is_numeric(column):
            if n_items > MANY_NUMBERS:
                add_source(self, FIRST_COLUMN + column, 0, LEVEL)
        elif n_items > MANY_WORDS:
            add_source(self, FIRST_COLUMN + column, 0, LEVEL)
            add_source(self, FIRST_COLUMN + column, 0, ENDING)


@cython.final
cdef class ContextSearch:
    def __cinit__(self, TargetColumn target):
        self.target = target
        self.memory, self.count_memory = Buffer(), Buffer()

    cdef int start(self) except -1 nogil:
        cdef uint32_t n_rows = self.target.n_rows, row
        self.count_memory.hold(2ULL << (32 - self.target.shift), sizeof(CountEntry))
        self.memory.reserve((28 + 4 * self.target.n_near) * n_rows, sizeof(uint32_t))
        self.chosen = <uint32_t*>self.memory.data
        self.tried, self.guesses = self.chosen + n_rows, self.chosen + 2 * n_rows
        self.probabilities = <float*>self.chosen + 3 * n_rows
        self.savings = self.probabilities + n_rows
        self.ratios, self.tallies = self.savings + n_rows, <int*>self.chosen + 6 * n_rows
        self.views = self.chosen + 9 * n_rows
        for row in range(n_rows):
            self.guesses[row], self.savings[row] = 0, self.target.costs[row] + <float>0.01
        list_sources(self)
        return 0

    cdef int find_keys(self, uint32_t most) except -1 nogil:
        self.for_keys = True
        if self.target.recipe.n_keys:
            self.target.gather(self.target.recipe.keys[0].sources[0], self.tried)
            try_key(self, self.tried, self.target.n_rows, True)
        if self.target.n_items > 0.9 * self.target.n_pool_cells:  # too few come back
            return 0
        return find(self, self.target.recipe.keys, &self.target.recipe.n_keys, most)

    cdef int find_contexts(self, uint32_t most) except -1 nogil:
        cdef uint32_t row
        self.for_keys = False
        for row in range(self.target.n_rows):
            if (self.guesses[row] == self.target.identities[row]
                    and not self.target.recipe.by_guess):
                self.target.symbols[row] = RIGHT_GUESS
            self.probabilities[row] = exp(-0.693 * min(self.target.costs[row], <float>20))
            self.tried[row] = 0
        set_order0(self)
        for row in range(self.target.n_rows):  # the model follows a drift without any context
            self.tried[row] = row >> 6
        try_context(self, self.tried, self.target.n_rows, True)
        cdef float left = 0
        for row in range(self.target.n_rows):
            left -= quick_log2(self.probabilities[row])
        if left * self.target.cells_per_row < LEAST_BITS:
            return 0
        return find(self, self.target.recipe.contexts, &self.target.recipe.n_contexts, most)


cdef void set_order0(ContextSearch self) noexcept nogil:
    """By each symbol's share of the rows, less its own row."""
    cdef uint32_t* first = self.target.scratch
    cdef uint32_t n_rows = self.target.n_rows, n_others, row
    self.target.find_previous(self.target.symbols, n_rows, first)
    for row in range(n_rows):
        first[row] = first[first[row] - 1] if first[row] else row
        self.tried[first[row]] += 1
    for row in range(n_rows):
        n_others = self.tried[first[row]] - 1
        self.probabilities[row] = (n_others + 8 * self.probabilities[row]) / (n_rows + 8)
