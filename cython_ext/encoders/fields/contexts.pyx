"""Seeks the past values that say most about a column's."""

cimport cython
from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcmp, memset

from ...codecs.fields.plan cimport FIRST_COLUMN, OWN, POOL, STREAM, TEMPLATES, Context, Source
from ...codecs.fields.values cimport (
    CHANGE,
    ENDING,
    IDENTITY,
    LEVEL,
    N_AGES,
    N_VIEWS,
    STEP,
    TRAIL,
)
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport exp
from .choices cimport SOURCE_BITS
from .sample cimport Subject
from .search cimport quick_log2

cdef enum:
    RIGHT_GUESS = 0    # as a symbol
    N_OUTCOMES = 8     # a key's streaks, as far as the search tells them apart
    MANY_WORDS = 100   # in a pool, so that their parts may say more than the whole
    MANY_NUMBERS = 12  # likewise
    LEAST_BITS = 300   # that a column takes, for its contexts to be sought


cdef struct Count:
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
    cdef const uint32_t* identities = self.subject.identities
    cdef uint32_t* earlier = self.subject.scratch
    cdef uint32_t[N_OUTCOMES] counts, hits
    cdef float[N_OUTCOMES] saved
    cdef uint32_t row, streak, guess, hit, is_tried
    cdef float gain = 0
    for streak in range(N_OUTCOMES):
        counts[streak], hits[streak], saved[streak] = 0, 0, 0
    self.subject.recall(keys, n_rows, earlier)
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


cdef inline Count count_at(const Count* slot, uint32_t key) noexcept nogil:
    cdef uint16_t keep = -<uint16_t>(slot.key == key)
    return Count(key, slot.uses & keep, slot.kinds & keep)


cdef float try_context(
    ContextSearch self, const uint32_t* contexts, uint32_t n_rows, bint keep
) noexcept nogil:
    """The bits that it saves, if its counts back off to the chances so far as in Witten-Bell."""
    cdef int shift = self.subject.shift, gain = 0
    cdef Count* counts = <Count*>self.count_memory.data
    cdef Count* pairs = counts + (1 << (32 - shift))
    cdef const uint32_t* symbols = self.subject.symbols
    cdef float* chances = self.chances
    cdef float* ratios = self.ratios
    cdef int* uses = self.tallies
    cdef int* hits = uses + n_rows
    cdef int* kinds = hits + n_rows
    cdef Count context, pair
    cdef uint32_t salt = self.subject.next_salt(), key
    cdef size_t row
    cdef float doubt, alpha = 4, beta = 0.4
    for row in range(n_rows):
        key = (contexts[row] ^ salt) * 0x85EBCA6BU
        context = count_at(counts + (key >> shift), key)
        key = (key ^ key >> 15) * 0xC2B2AE35U + symbols[row] * 0x27D4EB2FU
        pair = count_at(pairs + (key >> shift), key)
        pair.uses = min(pair.uses, context.uses)  # one may outlive the other in the tables
        uses[row], hits[row], kinds[row] = context.uses, pair.uses, context.kinds
        counts[context.key >> shift] = Count(
            context.key, context.uses + 1, context.kinds + (pair.uses == 0)
        )
        pairs[key >> shift] = Count(key, pair.uses + 1, 0)
    for row in range(n_rows):  # apart, and summed in integers, so that it can be vectorised
        doubt = alpha * kinds[row] + <float>0.01
        ratios[row] = beta + (1 - beta) * (hits[row] + doubt * chances[row]) / (
            (uses[row] + doubt) * chances[row]
        )
        gain += <int>(4096 * quick_log2(ratios[row]))
    for row in range(n_rows if keep else 0):
        chances[row] = max(chances[row] * ratios[row], <float>1e-7)
    return gain / 4096.0


cdef inline float try_hashes(
    ContextSearch self, const uint32_t* hashes, uint32_t n_rows, bint keep
) noexcept nogil:
    return (try_key if self.for_keys else try_context)(self, hashes, n_rows, keep)


cdef void join(ContextSearch self, uint32_t clue, uint32_t* hashes) noexcept nogil:
    cdef const uint32_t* views = self.views + clue * self.subject.n_rows
    cdef const uint32_t* chosen = self.chosen
    cdef uint32_t hash
    cdef size_t row
    for row in range(self.subject.n_rows):
        hash = chosen[row] * 0x2C1B3C6DU + views[row]
        hashes[row] = hash ^ hash >> 13


cdef inline bint is_usable(ContextSearch self, uint32_t clue) noexcept nogil:
    """A key names something. A column's state is not even ready when its keys are looked up."""
    cdef Source source = self.clues[clue].source
    return not self.for_keys or source.age < N_AGES and source.view not in (CHANGE, LEVEL)


cdef uint32_t pick_finalists(ContextSearch self, uint32_t* finalists) noexcept nogil:
    cdef uint32_t n_rows = self.subject.n_rows, count = 0, clue, place
    cdef uint32_t n_screened = n_rows if self.for_keys else min(n_rows, n_rows // 5 + 128)
    for clue in range(self.n_clues):
        if is_usable(self, clue):
            self.clues[clue].gain = try_hashes(self, self.views + clue * n_rows, n_screened, False)
            place = count
            count += count < self.subject.search.n_finalists
            while place and self.clues[finalists[place - 1]].gain < self.clues[clue].gain:
                finalists[place] = finalists[place - 1]
                place -= 1
            finalists[place] = clue
    while count and self.clues[finalists[count - 1]].gain <= 0:
        count -= 1
    return count


cdef bint grow(
    ContextSearch self, const uint32_t* finalists, uint32_t n_finalists, Context* context,
    uint32_t n_before,
) noexcept nogil:
    """Add clues to an empty context while they pay. If the whole does, keep it."""
    cdef uint32_t n_rows = self.subject.n_rows, clue, best = 0, n_sources
    cdef float price = 1.5 * SOURCE_BITS / self.subject.worth + n_rows * (
        self.subject.search.key_price if self.for_keys else 0.005
    )
    cdef uint32_t first = MOST_CLUES, second = MOST_CLUES
    cdef float gain, most
    memset(self.chosen, 0, n_rows * sizeof(uint32_t))
    most = try_key(self, self.chosen, n_rows, False) - price / 2 if self.for_keys else 0
    for n_sources in range(self.subject.search.n_sources):
        best = MOST_CLUES
        for clue in finalists[:n_finalists]:
            if clue == first or clue == second:
                continue
            join(self, clue, self.tried)
            gain = try_hashes(self, self.tried, n_rows, False) - price * (1 + n_sources)
            if gain > most:
                best, most = clue, gain
        if best == MOST_CLUES:
            break
        context.sources[n_sources] = self.clues[best].source
        join(self, best, self.chosen)
        first, second = best, first
    if most <= 0:
        return False
    for clue in range(n_before):
        if memcmp(context - 1 - clue, context, sizeof(Context)) == 0:
            return False
    try_hashes(self, self.chosen, n_rows, True)
    return True


cdef int find(
    ContextSearch self, Context* contexts, uint32_t* count, uint32_t most
) except -1 nogil:
    cdef uint32_t[MOST_CLUES + 1] finalists
    cdef uint32_t n_finalists = pick_finalists(self, finalists) if count[0] < most else 0
    while count[0] < most and grow(self, finalists, n_finalists, contexts + count[0], count[0]):
        count[0] += 1
    if count[0] < most:
        memset(contexts + count[0], 0, sizeof(Context))
    return 0


cdef void add_clue(ContextSearch self, uint32_t track, uint32_t age, uint32_t view) noexcept nogil:
    """Unless it tells no rows apart."""
    cdef uint32_t n_rows = self.subject.n_rows, n_changes = 0, row
    cdef uint32_t* views = self.views + self.n_clues * n_rows
    self.clues[self.n_clues].source = Source(track, age, view)
    self.subject.gather(Source(track, age, view), views)
    for row in range(1, n_rows):
        n_changes += views[row] != views[row - 1]
    self.n_clues += n_changes > 4


cdef void list_clues(ContextSearch self) noexcept nogil:
    cdef uint32_t column, view, n_items
    self.n_clues = 0
    add_clue(self, OWN, 0, IDENTITY)
    add_clue(self, OWN, 0, CHANGE)
    add_clue(self, OWN, 0, TRAIL)
    add_clue(self, OWN, 1, IDENTITY)
    add_clue(self, OWN, 0, LEVEL)
    if self.subject.sheet.is_numeric(self.subject.column):
        add_clue(self, OWN, 0, STEP)
        add_clue(self, OWN, 1, CHANGE)
    if self.subject.recipe.n_terms:
        for view in range(N_VIEWS):
            add_clue(self, OWN, N_AGES, view)
    add_clue(self, STREAM, 0, TRAIL)
    if self.subject.sheet.is_log:
        add_clue(self, STREAM, 0, IDENTITY)
        add_clue(self, POOL, 0, IDENTITY)
    if self.subject.column != TEMPLATES:
        add_clue(self, FIRST_COLUMN + TEMPLATES, 0, IDENTITY)
        add_clue(self, FIRST_COLUMN + TEMPLATES, 1, IDENTITY)
    for column in self.subject.neighbours[:self.subject.n_near]:
        n_items = self.subject.sheet.n_items(self.subject.sheet.plan.column(column).pool)
        add_clue(self, FIRST_COLUMN + column, 0, IDENTITY)
        add_clue(self, FIRST_COLUMN + column, 0, CHANGE)
        if self.subject.sheet.is_numeric(column):
            if n_items > MANY_NUMBERS:
                add_clue(self, FIRST_COLUMN + column, 0, LEVEL)
        elif n_items > MANY_WORDS:
            add_clue(self, FIRST_COLUMN + column, 0, LEVEL)
            add_clue(self, FIRST_COLUMN + column, 0, ENDING)


@cython.final
cdef class ContextSearch:
    def __cinit__(self, Subject subject):
        self.subject = subject
        self.memory, self.count_memory = Buffer(), Buffer()

    cdef int start(self) except -1 nogil:
        cdef uint32_t n_rows = self.subject.n_rows, row
        self.count_memory.hold(2ULL << (32 - self.subject.shift), sizeof(Count))
        self.memory.reserve((28 + 4 * self.subject.n_near) * n_rows, sizeof(uint32_t))
        self.chosen = <uint32_t*>self.memory.data
        self.tried, self.guesses = self.chosen + n_rows, self.chosen + 2 * n_rows
        self.chances = <float*>self.chosen + 3 * n_rows
        self.savings = self.chances + n_rows
        self.ratios, self.tallies = self.savings + n_rows, <int*>self.chosen + 6 * n_rows
        self.views = self.chosen + 9 * n_rows
        for row in range(n_rows):
            self.guesses[row], self.savings[row] = 0, self.subject.costs[row] + <float>0.01
        list_clues(self)
        return 0

    cdef int find_keys(self, uint32_t most) except -1 nogil:
        self.for_keys = True
        if self.subject.recipe.n_keys:
            self.subject.gather(self.subject.recipe.keys[0].sources[0], self.tried)
            try_key(self, self.tried, self.subject.n_rows, True)
        if self.subject.n_items > 0.9 * self.subject.n_pool_cells:  # too few come back
            return 0
        return find(self, self.subject.recipe.keys, &self.subject.recipe.n_keys, most)

    cdef int find_contexts(self, uint32_t most) except -1 nogil:
        cdef uint32_t row
        self.for_keys = False
        for row in range(self.subject.n_rows):
            if (self.guesses[row] == self.subject.identities[row]
                    and not self.subject.recipe.by_guess):
                self.subject.symbols[row] = RIGHT_GUESS
            self.chances[row] = exp(-0.693 * min(self.subject.costs[row], <float>20))
            self.tried[row] = 0
        set_chances(self)
        for row in range(self.subject.n_rows):  # the model follows a drift without any context
            self.tried[row] = row >> 6
        try_context(self, self.tried, self.subject.n_rows, True)
        cdef float left = 0
        for row in range(self.subject.n_rows):
            left -= quick_log2(self.chances[row])
        if left * self.subject.worth < LEAST_BITS:
            return 0
        return find(self, self.subject.recipe.contexts, &self.subject.recipe.n_contexts, most)


cdef void set_chances(ContextSearch self) noexcept nogil:
    """By each symbol's share of the rows, less its own row."""
    cdef uint32_t* first = self.subject.scratch
    cdef uint32_t n_rows = self.subject.n_rows, row
    self.subject.recall(self.subject.symbols, n_rows, first)
    for row in range(n_rows):
        first[row] = first[first[row] - 1] if first[row] else row
        self.tried[first[row]] += 1
    for row in range(n_rows):
        self.chances[row] = (self.tried[first[row]] - 1 + 8 * self.chances[row]) / (n_rows + 8)
