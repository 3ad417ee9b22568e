# The first route to a value: what came last with each of its column's keys.

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ...mixing.hashing cimport combine
from .columns cimport N_STREAKS, ColumnState, hash_of
from .decisions cimport FIRST_GUESS, LATER_GUESS, MOST_INPUTS
from .model cimport GUESS_TOPIC, NO_ROUTE, Recall, ValueModel
from .plan cimport MOST_CONTEXTS
from .values cimport Value, identity_of, same


cdef inline Value recalled(const Recall* recall) noexcept nogil:
    return Value(recall.number, recall.form)


cdef inline Recall* look_up(ValueModel self, ColumnState* column, int which) noexcept nogil:
    cdef uint32_t key = hash_of(column.keys + which)
    cdef Recall* recall = self.recalls + (key >> (32 - self.plan.recall_bits))
    if recall.key != key:
        recall.key, recall.streak = key, 0
    return recall


cdef inline void remember(Recall* recall, Value value) noexcept nogil:
    cdef uint32_t streak = 2 * recall.streak + same(recalled(recall), value) if recall.streak else 1
    recall.streak = streak if streak < N_STREAKS else streak % N_STREAKS | N_STREAKS // 2
    recall.number, recall.form = value.number, value.form


cdef inline void note_wrong(ValueModel self, Value guess) noexcept nogil:
    self.wrong[self.n_wrong] = guess
    self.n_wrong += 1


cdef inline int code_guesses(
    ValueModel self, ColumnState* column, Recall** recalls, const uint32_t* contexts,
    uint32_t ruled_out, Value* value,
) noexcept nogil:
    """The first key whose value it is, or NO_ROUTE. `ruled_out` is 1 if the gate saw to key 0."""
    cdef uint32_t n_keys = column.recipe.n_keys, known = 0, backers, streaks, identity, key, i
    cdef uint32_t* inputs = self.decider.contexts
    cdef int stage = FIRST_GUESS
    cdef Value guess
    self.n_wrong = 0
    if ruled_out:
        note_wrong(self, recalled(recalls[0]))
    for key in range(n_keys):
        known |= (recalls[key].streak != 0) << key
    self.decider.n_contexts = min(2 + column.recipe.n_contexts, <uint32_t>MOST_INPUTS)
    for key in range(n_keys):
        if not (known & ~ruled_out) >> key & 1:
            continue
        guess, backers, streaks = recalled(recalls[key]), 0, 0
        for i in range(n_keys):
            if known >> i & 1 and same(recalled(recalls[i]), guess):
                backers |= 1 << i
                streaks = streaks * 8 + min(recalls[i].streak, 4U + recalls[i].streak % 4U)
        if backers & ruled_out:
            continue
        ruled_out |= backers
        identity = identity_of(guess)
        inputs[0] = combine(column.plan.recipe << 8 | known << 4 | backers, streaks)
        inputs[1] = combine(column.number << 8 | known << 4 | backers,
                            recalls[key].streak << 8 | column.routes & 15)
        for i in range(self.decider.n_contexts - 2):
            inputs[2 + i] = contexts[i] + (identity if column.recipe.by_guess >> i & 1 else backers)
        self.decider.focus(GUESS_TOPIC)
        if self.decider.decide(stage, 0, same(value[0], guess)):
            value[0] = guess
            return key
        note_wrong(self, guess)
        stage = LATER_GUESS
    return NO_ROUTE


cdef inline void turn_from_guesses(
    ValueModel self, const ColumnState* column, const uint32_t* contexts
) noexcept nogil:
    """The first guess that was wrong says something about the value, and joins the contexts."""
    cdef uint32_t* inputs = self.decider.contexts
    cdef uint32_t count = column.recipe.n_contexts
    memcpy(inputs, contexts, MOST_CONTEXTS * sizeof(uint32_t))
    if column.recipe.n_keys and count < MOST_INPUTS:
        inputs[count] = combine(column.number, identity_of(self.wrong[0]) if self.n_wrong else 0)
        count += 1
    self.decider.n_contexts = count
