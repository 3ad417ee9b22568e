# What the model keeps for each column and pool while it codes a block.

from libc.stdint cimport uint32_t, uint64_t

from ...mixing.gate cimport Gate
from ...mixing.hashing cimport combine
from .counter_mixer cimport N_STAGES, StageWeights
from .plan cimport (
    BY_COLUMN,
    BY_POOL,
    FIRST_COLUMN,
    MOST_CONTEXTS,
    MOST_KEYS,
    MOST_SOURCES,
    MOST_TERMS,
    NOTHING,
    OWN,
    POOL,
    STREAM,
    ColumnPlan,
    Context,
    Pool,
    Recipe,
    Term,
    ValueRef,
)
from .values cimport WORD, PastValue, Season, Track, Value, same

cdef enum:
    N_STREAKS = 32  # a key's last four outcomes, after a leading 1


cdef enum:  # the flags that are coded on the way to a value that was not guessed
    IS_RECENT
    IS_NEW
    IS_USUAL
    IS_WORD
    IS_POSITIVE
    N_FLAGS


cdef struct PoolState:
    const Pool* plan
    Track track
    uint32_t* words  # by index, and so in rising order
    uint32_t n_words
    Value* recent    # distinct, and newest first
    uint32_t n_recent


cdef struct BoundContext:
    const uint32_t* views[MOST_SOURCES]
    uint64_t salt


cdef struct BoundTerm:
    const double* plus
    const double* minus
    const double* times
    const double* over
    double weight


cdef struct ColumnState:
    uint32_t number
    const ColumnPlan* plan
    const Recipe* recipe
    PoolState* pool
    Track track
    uint32_t routes       # four bits for each of the latest values
    uint32_t mean_length  # of the errors
    Season season
    double bits           # spent, when measuring
    Gate flag_gates[N_FLAGS]
    BoundContext keys[MOST_KEYS]
    BoundContext contexts[MOST_CONTEXTS]
    BoundTerm terms[MOST_TERMS]
    Gate gates[N_STREAKS]
    StageWeights by_stage[N_STAGES]


cdef struct Columns:
    ColumnState* states
    Track stream
    uint32_t no_view
    double zero, one


cdef inline uint32_t rank_of(const PoolState* pool, Value value) noexcept nogil:
    """The number of recent values, if it is not one of them."""
    cdef uint32_t rank = 0
    while rank < pool.n_recent and not same(pool.recent[rank], value):
        rank += 1
    return rank


cdef inline uint32_t index_of(const PoolState* pool, Value value) noexcept nogil:
    """The number of words, if it is not one of them. The pool must have some."""
    cdef uint32_t low = 0, size = pool.n_words, half
    while size > 1:
        half = size // 2
        low += half * (pool.words[low + half] <= value.number)
        size -= half
    return low if same(Value(pool.words[low], WORD), value) else pool.n_words


cdef inline uint32_t hash_of(const BoundContext* context) noexcept nogil:
    cdef uint64_t hash = (
        context.salt + context.views[0][0] * 0x9E3779B97F4A7C15ULL
        + context.views[1][0] * 0xC2B2AE3D27D4EB4FULL + context.views[2][0] * 0x165667B19E3779F9ULL
    )
    return <uint32_t>((hash ^ hash >> 32) * 0xD6E8FEB86659FD93ULL >> 32)


cdef inline double expected_amount(const ColumnState* column) noexcept nogil:
    cdef double amount = 0
    cdef const BoundTerm* term
    cdef uint32_t i
    for i in range(column.recipe.n_terms):
        term = column.terms + i
        if term.over[0] != 0:
            amount += term.weight * (term.plus[0] - term.minus[0]) * term.times[0] / term.over[0]
    return amount


cdef inline PastValue* past_value_at(
    Columns* columns, ColumnState* column, ValueRef source
) noexcept nogil:
    cdef Track* track = (
        &column.track if source.track == OWN
        else &column.pool.track if source.track == POOL
        else &columns.stream if source.track == STREAM
        else &columns.states[source.track - FIRST_COLUMN].track
    )
    return track.ages + source.age


cdef inline BoundContext bind_context(
    Columns* columns, ColumnState* column, const Context* context
) noexcept nogil:
    """Contexts that read alike share what they learn, throughout their scope."""
    cdef BoundContext bound
    cdef ValueRef source
    cdef uint32_t i, salt = combine(context.scope, (
        column.number if context.scope == BY_COLUMN
        else column.plan.pool if context.scope == BY_POOL else 0
    ))
    for i in range(MOST_SOURCES):
        source = context.sources[i]
        bound.views[i] = &columns.no_view
        if source.track != NOTHING:
            bound.views[i] = past_value_at(columns, column, source).views + source.view
            salt = combine(salt, source.track << 8 | source.age << 4 | source.view)
    bound.salt = salt
    return bound


cdef inline const double* bind_amount(
    Columns* columns, ColumnState* column, ValueRef source, const double* otherwise
) noexcept nogil:
    return otherwise if source.track == NOTHING else &past_value_at(columns, column, source).amount


cdef inline void bind_recipe(Columns* columns, ColumnState* column) noexcept nogil:
    """Turn its sources into pointers."""
    cdef const Term* term
    cdef uint32_t i
    for i in range(column.recipe.n_keys):
        column.keys[i] = bind_context(columns, column, column.recipe.keys + i)
    for i in range(column.recipe.n_contexts):
        column.contexts[i] = bind_context(columns, column, column.recipe.contexts + i)
    for i in range(column.recipe.n_terms):
        term = column.recipe.terms + i
        column.terms[i] = BoundTerm(
            bind_amount(columns, column, term.plus, &columns.one),
            bind_amount(columns, column, term.minus, &columns.zero),
            bind_amount(columns, column, term.times, &columns.one),
            bind_amount(columns, column, term.over, &columns.one),
            term.weight,
        )
