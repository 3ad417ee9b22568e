# The first route to a value: what came last with each of its column's keys.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ...mixing.hashing cimport combine
from .columns cimport N_STREAKS, ColumnState, hash_of
from .counter_mixer cimport FIRST_GUESS, LATER_GUESS, MOST_INPUTS
from .model cimport GUESS_SALT, NO_ROUTE, KeyEntry, ValueModel
from .plan cimport MOST_CONTEXTS
from .values cimport Value, identity_of, same


cdef inline Value value_in(const KeyEntry* entry) noexcept nogil:
    return Value(entry.number, entry.form)


cdef inline KeyEntry* look_up(ValueModel self, ColumnState* column, int which) noexcept nogil:
    cdef uint32_t key = hash_of(column.keys + which)
    cdef KeyEntry* entry = self.entries + (key >> (32 - self.plan.key_bits))
    if entry.key != key:
        entry.key, entry.streak = key, 0
    return entry


cdef inline void remember(KeyEntry* entry, Value value) noexcept nogil:
    cdef uint32_t streak = 2 * entry.streak + same(value_in(entry), value) if entry.streak else 1
    entry.streak = streak if streak < N_STREAKS else streak % N_STREAKS | N_STREAKS // 2
    entry.number, entry.form = value.number, value.form


cdef inline void note_wrong(ValueModel self, Value guess) noexcept nogil:
    self.wrong[self.n_wrong] = guess
    self.n_wrong += 1


cdef inline int code_guesses(
    ValueModel self, ColumnState* column, KeyEntry** entries, const uint32_t* contexts,
    uint32_t ruled_out, Value* value,
) noexcept nogil:
    """The first key whose value it is, or NO_ROUTE. `ruled_out` is 1 if the gate saw to key 0."""
    cdef uint32_t n_keys = column.recipe.n_keys, known = 0, agreeing, streaks, identity, key, i
    cdef uint32_t* inputs = self.mixer.contexts
    cdef int stage = FIRST_GUESS
    cdef Value guess
    self.n_wrong = 0
    if ruled_out:
        note_wrong(self, value_in(entries[0]))
    for key in range(n_keys):
        known |= (entries[key].streak != 0) << key
    self.mixer.n_contexts = min(2 + column.recipe.n_contexts, <uint32_t>MOST_INPUTS)
    for key in range(n_keys):
        if not (known & ~ruled_out) >> key & 1:
            continue
        guess, agreeing, streaks = value_in(entries[key]), 0, 0
        for i in range(n_keys):
            if known >> i & 1 and same(value_in(entries[i]), guess):
                agreeing |= 1 << i
                streaks = streaks * 8 + min(entries[i].streak, 4U + entries[i].streak % 4U)
        if agreeing & ruled_out:
            continue
        ruled_out |= agreeing
        identity = identity_of(guess)
        inputs[0] = combine(column.plan.recipe << 8 | known << 4 | agreeing, streaks)
        inputs[1] = combine(column.number << 8 | known << 4 | agreeing,
                            entries[key].streak << 8 | column.routes & 15)
        for i in range(self.mixer.n_contexts - 2):
            inputs[2 + i] = contexts[i] + (
                identity if column.recipe.by_guess >> i & 1 else agreeing
            )
        self.mixer.select(GUESS_SALT)
        if self.mixer.code_decision(stage, 0, same(value[0], guess)):
            value[0] = guess
            return key
        note_wrong(self, guess)
        stage = LATER_GUESS
    return NO_ROUTE


cdef inline void set_contexts_after_guesses(
    ValueModel self, const ColumnState* column, const uint32_t* contexts
) noexcept nogil:
    """The first guess that was wrong says something about the value, and joins the contexts."""
    cdef uint32_t* inputs = self.mixer.contexts
    cdef uint32_t count = column.recipe.n_contexts
    memcpy(inputs, contexts, MOST_CONTEXTS * sizeof(uint32_t))
    if column.recipe.n_keys and count < MOST_INPUTS:
        inputs[count] = combine(column.number, identity_of(self.wrong[0]) if self.n_wrong else 0)
        count += 1
    self.mixer.n_contexts = count
