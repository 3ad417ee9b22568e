"""Seeks the past values that say most about a column's."""

cimport cython
from libc.math cimport frexp
from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcmp, memset

from ...codecs.fields.plan cimport FIRST_COLUMN, OWN, POOL, STREAM, TEMPLATES, Context, Source
from ...codecs.fields.values cimport (
    CHANGE,
    ENDING,
    IDENTITY,
    LAST_ERROR,
    LEVEL,
    N_AGES,
    N_VIEWS,
    STEP,
    TRAIL,
)
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport exp, log2
from .choices cimport SOURCE_BITS
from .sample cimport Subject
from .search cimport quick_log2

cdef enum:
    RIGHT_GUESS = 0   # as a symbol
    N_OUTCOMES = 8    # a key's records, as far as the search tells them apart
    MANY_WORDS = 100  # in a pool, so that their parts may say more than the whole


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
    cdef uint32_t row, record, guess, hit, is_tried
    cdef float gain = 0
    for record in range(N_OUTCOMES):
        counts[record], hits[record], saved[record] = 0, 0, 0
    self.subject.recall(keys, n_rows, earlier)
    for row in range(n_rows):
        if earlier[row] == 0:
            earlier[row] = 1  # from here on, the record after this row
            continue
        guess, record = identities[earlier[row] - 1], earlier[earlier[row] - 1]
        hit = guess == identities[row]
        earlier[row] = 2 * record + hit if record < 4 else (2 * record + hit) % 4 + 4
        is_tried = (self.savings[row] > 0) & (guess != self.guesses[row])
        counts[record] += is_tried
        hits[record] += is_tried & hit
        saved[record] += self.savings[row] * (is_tried & hit)
        if keep:
            self.guesses[row] = self.guesses[row] or guess
            self.savings[row] *= not hit
    for record in range(N_OUTCOMES):
        gain += max(saved[record] - entropy(hits[record], counts[record]), 0)
    return gain


cdef inline Count* count_of(Count* counts, uint32_t key, int shift) noexcept nogil:
    cdef Count* count = counts + (key >> shift)
    cdef uint16_t keep = -<uint16_t>(count.key == key)
    count[0] = Count(key, count.uses & keep, count.kinds & keep)
    return count


cdef float try_context(
    ContextSearch self, const uint32_t* contexts, uint32_t n_rows, bint keep
) noexcept nogil:
    """The bits that it saves, if its counts back off to the chances so far as in Witten-Bell."""
    cdef Count* counts = <Count*>self.count_memory.data
    cdef const uint32_t* symbols = self.subject.symbols
    cdef Count* context
    cdef Count* pair
    cdef int shift = self.subject.shift
    cdef Count* pairs = counts + (1 << (32 - shift))
    cdef uint32_t key, row
    cdef double product = 1
    cdef int exponent = 0, gain = 0
    cdef float doubt, ratio, alpha = 4, beta = 0.4
    self.subject.salt += 0x9E3779B1U
    cdef uint32_t salt = self.subject.salt
    for row in range(n_rows):
        key = (contexts[row] ^ salt) * 0x85EBCA6BU
        context = count_of(counts, key, shift)
        pair = count_of(pairs, (key ^ key >> 15) * 0xC2B2AE35U + symbols[row] * 0x27D4EB2FU, shift)
        pair.uses = min(pair.uses, context.uses)  # one may outlive the other in the tables
        doubt = alpha * context.kinds + <float>0.01
        ratio = beta + (1 - beta) * (pair.uses + doubt * self.chances[row]) / (
            (context.uses + doubt) * self.chances[row]
        )
        context.kinds += pair.uses == 0
        context.uses += 1
        pair.uses += 1
        product *= ratio
        if row % 32 == 31:
            product = frexp(product, &exponent)
            gain += exponent
        if keep:
            self.chances[row] = max(self.chances[row] * ratio, <float>1e-7)
    return gain + log2(product)


cdef inline float try_hashes(
    ContextSearch self, const uint32_t* hashes, uint32_t n_rows, bint keep
) noexcept nogil:
    return (try_key if self.for_keys else try_context)(self, hashes, n_rows, keep)


cdef void join(ContextSearch self, uint32_t clue, uint32_t* hashes) noexcept nogil:
    cdef const uint32_t* views = self.views + clue * self.subject.n_rows
    cdef uint32_t row, hash
    for row in range(self.subject.n_rows):
        hash = self.chosen[row] * 0x2C1B3C6DU + views[row]
        hashes[row] = hash ^ hash >> 13


cdef inline bint is_usable(ContextSearch self, uint32_t clue) noexcept nogil:
    """A key names something. A column's state is not even ready when its keys are looked up."""
    cdef Source source = self.clues[clue].source
    return not self.for_keys or source.age < N_AGES and source.view not in (CHANGE, LEVEL)


cdef uint32_t pick_finalists(ContextSearch self, uint32_t* finalists) noexcept nogil:
    cdef uint32_t n_rows = self.subject.n_rows, count = 0, clue, place
    cdef uint32_t n_screened = n_rows if self.for_keys else min(n_rows, n_rows // 4 + 256)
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
        self.subject.search.key_price if self.for_keys else 0.003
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
    cdef uint32_t column, view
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
    for column in self.subject.neighbours[:self.subject.n_neighbours]:
        add_clue(self, FIRST_COLUMN + column, 0, IDENTITY)
        add_clue(self, FIRST_COLUMN + column, 0, CHANGE)
        if self.subject.sheet.is_numeric(column):
            add_clue(self, FIRST_COLUMN + column, 0, LEVEL)
            if self.subject.recipe.n_terms:
                add_clue(self, FIRST_COLUMN + column, N_AGES, LAST_ERROR)
        elif self.subject.sheet.n_items(self.subject.sheet.plan.column(column).pool) > MANY_WORDS:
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
        self.memory.reserve((24 + 4 * self.subject.n_neighbours) * n_rows, sizeof(uint32_t))
        self.chosen = <uint32_t*>self.memory.data
        self.tried, self.guesses = self.chosen + n_rows, self.chosen + 2 * n_rows
        self.chances = <float*>self.chosen + 3 * n_rows
        self.savings = self.chances + n_rows
        self.views = self.chosen + 5 * n_rows
        for row in range(n_rows):
            self.guesses[row], self.savings[row] = 0, self.subject.costs[row] + <float>0.01
        list_clues(self)
        return 0

    cdef int find_keys(self, uint32_t most) except -1 nogil:
        self.for_keys = True
        if self.subject.recipe.n_keys:
            self.subject.gather(self.subject.recipe.keys[0].sources[0], self.tried)
            try_key(self, self.tried, self.subject.n_rows, True)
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
