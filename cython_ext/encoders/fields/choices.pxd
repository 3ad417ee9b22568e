# All that is chosen for one column, and the small changes that `--best` tries on it.

from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memcpy, memmove, memset

from ...codecs.fields.plan cimport MOST_CONTEXTS, MOST_KEYS, MOST_SOURCES, NOTHING, Context, Recipe

cdef enum:  # about, in the plan
    SOURCE_BITS = 11
    TERM_BITS = 40


cdef struct Choice:
    Recipe recipe
    uint32_t error_width, index_width, period


cdef inline Choice unpack(bytes packed):
    cdef Choice choice
    memcpy(&choice, <char*>packed, sizeof(Choice))
    return choice


cdef inline bytes pack(const Choice* choice):
    return (<const char*>choice)[:sizeof(Choice)]


cdef inline void add_context(
    Context* contexts, uint32_t* count, uint32_t most, const Context* context
) noexcept nogil:
    """Unless it is there already, or there is no room."""
    cdef uint32_t i
    for i in range(count[0]):
        if memcmp(contexts + i, context, sizeof(Context)) == 0:
            return
    if count[0] < most:
        contexts[count[0]] = context[0]
        count[0] += 1


cdef inline void drop_context(Context* contexts, uint32_t* count, uint32_t which) noexcept nogil:
    if which < count[0]:
        count[0] -= 1
        memmove(contexts + which, contexts + which + 1, (count[0] - which) * sizeof(Context))
        memset(contexts + count[0], 0, sizeof(Context))


cdef inline uint32_t bits_of(const Recipe* recipe) noexcept nogil:
    cdef uint32_t n_sources = 0, i, j
    for j in range(MOST_SOURCES):
        for i in range(recipe.n_keys):
            n_sources += recipe.keys[i].sources[j].track != NOTHING
        for i in range(recipe.n_contexts):
            n_sources += recipe.contexts[i].sources[j].track != NOTHING
    return SOURCE_BITS * (n_sources + 2) + TERM_BITS * recipe.n_terms


cdef inline int change(Choice* choice, const Recipe* other, str how, uint32_t which) except -1:
    """`other` is a recipe for the same column, to borrow from."""
    cdef Recipe* recipe = &choice.recipe
    cdef uint32_t i
    if how == "add keys":
        for i in range(other.n_keys):
            add_context(recipe.keys, &recipe.n_keys, MOST_KEYS, other.keys + i)
    elif how == "add contexts":
        while recipe.n_contexts > which:  # the last are default ones
            drop_context(recipe.contexts, &recipe.n_contexts, which)
        for i in range(other.n_contexts):
            add_context(recipe.contexts, &recipe.n_contexts, MOST_CONTEXTS, other.contexts + i)
        recipe.by_guess = (recipe.by_guess & 1) * ((1 << recipe.n_contexts) - 1)
    elif how == "borrow terms":
        recipe.n_terms = other.n_terms
        recipe.is_relative &= other.n_terms > 0
        memcpy(recipe.terms, other.terms, sizeof(recipe.terms))
    elif how == "drop key":
        drop_context(recipe.keys, &recipe.n_keys, which)
    elif how == "drop context":
        drop_context(recipe.contexts, &recipe.n_contexts, which)
    elif how == "flip guesses":
        recipe.by_guess ^= which
    elif how == "set depth":
        recipe.depth = which
    else:
        raise ValueError(how)
    recipe.by_guess &= (1 << recipe.n_contexts) - 1
    return 0
