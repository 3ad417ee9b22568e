"""Context mixing over bytes that needs no look at the text beforehand.

Histories and guesses come from two places: the dictionary, which many may share, and the recent
text, which is this model's own and is small. The surer the guess, the less work a byte takes.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from ...mixing.bit_coder cimport code_bit
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport combine
from ...mixing.histories cimport SLOT_LEVELS, fill_history_tables
from ...mixing.mixer cimport guess_input, p0_table
from ...runtime.buffer cimport Buffer
from ...runtime.hints cimport prefetch
from ...runtime.range_coder cimport TOTAL
from .byte_tree cimport LEAF, ByteTree
from .indexed_text cimport (
    ByteGuess,
    IndexedText,
    MatchCursor,
    advance,
    entry_of,
    guess_at,
    try_match,
)
from .line_state cimport N_CONTEXTS, N_KNOWN, NEWLINE, pass_byte, set_contexts, template_key
from .mixer cimport FIRST_GUESS, HIT_NODE, MixerState, choose_sets, predict, update
from .sparse_table cimport SparseTable, history_in, line_of, pair_of, put_history
from .tables cimport DictionaryTables

cdef enum:
    END_NODE = HIT_NODE + 1
    NO_BYTE = 256
    WRONG = 65  # the strength of a guess that is known to be wrong
    # A guess is worth a decision of its own after either of these.
    SURE_LENGTH = 16
    SURE_STREAK = 4
    GATE_ODDS = 400
    # Errors, out of TOTAL.
    LARGE_ERROR = TOTAL >> 4
    NEGLIGIBLE = TOTAL >> 12


cdef inline void open_lines(OnePassModel model, uint32_t salt) noexcept nogil:
    cdef int i
    for i in range(N_CONTEXTS):
        model.keys[i] = model.contexts[i] + salt * 0x9E3779B1U
        model.lines[i] = line_of(
            &model.known.table if i < N_KNOWN else &model.recent_table, model.keys[i]
        )
        prefetch(model.lines[i])


cdef bint decide(OnePassModel model, uint32_t node, uint32_t place, bint bit) noexcept nogil:
    """Code one decision in the open lines. The guesses' inputs must be set."""
    cdef MixerState* mixer = &model.mixer
    cdef uint16_t* pairs[N_CONTEXTS]
    cdef int i
    for i in range(N_CONTEXTS):
        pairs[i] = pair_of(model.lines[i], model.keys[i], place)
        mixer.histories[i] = history_in(pairs[i], model.keys[i])
    choose_sets(&model.known.weights, mixer, node, model.line.field)
    cdef int32_t p0 = model.p0_table[predict(mixer)]
    if model.coder is not None:
        bit = code_bit(model.coder, p0, bit)

    cdef int32_t error = p0 - (TOTAL & (bit - 1)), size = max(error, -error)
    if model.learning.rate and size > NEGLIGIBLE:
        update(mixer, error * model.learning.rate)
    if model.learning.histories:
        for i in range(N_KNOWN):
            observe(model, pairs[i], i, bit, size > LARGE_ERROR)
    for i in range(N_KNOWN, N_CONTEXTS):
        observe(model, pairs[i], i, bit, True)
    return bit


cdef inline void observe(
    OnePassModel model, uint16_t* pair, int which, bint bit, bint admit
) noexcept nogil:
    cdef uint32_t history = model.mixer.histories[which]
    put_history(pair, model.keys[which], history, model.histories.after[history][bit], admit)


cdef inline bint code_guess(
    OnePassModel model, const ByteGuess* guesses, uint32_t best, bint hit
) noexcept nogil:
    """Code whether the byte is `best`, in one decision."""
    cdef int i
    for i in range(2):
        model.mixer.histories[FIRST_GUESS + i] = guess_input(
            guesses[i].strength, guesses[i].byte == best
        )
    open_lines(model, END_NODE + 1 + best)
    return decide(model, HIT_NODE, 0, hit)


cdef uint32_t walk(
    OnePassModel model, uint32_t byte, const ByteGuess* guesses, uint32_t wrong
) noexcept nogil:
    """Code a byte by its path in the tree. It is known not to be `wrong`."""
    cdef ByteTree* tree = &model.known.tree
    cdef uint64_t path = tree.paths[byte]
    cdef uint64_t[2] paths
    cdef uint32_t[2] strengths
    cdef uint32_t link = 0, place = 1 << SLOT_LEVELS, bit
    cdef int i
    for i in range(2):
        paths[i] = tree.paths[guesses[i].byte]
        strengths[i] = WRONG if guesses[i].byte == wrong else guesses[i].strength
    while link < LEAF:
        if place >> SLOT_LEVELS:
            open_lines(model, link)
            place = 1
        if tree.links[link][0] == LEAF + wrong or tree.links[link][1] == LEAF + wrong:
            bit = tree.links[link][0] == LEAF + wrong
        else:
            for i in range(2):
                model.mixer.histories[FIRST_GUESS + i] = guess_input(strengths[i], paths[i] >> 63)
            bit = decide(model, link, place, path >> 63)
        for i in range(2):
            strengths[i] &= (bit ^ <uint32_t>(paths[i] >> 63)) - 1
            paths[i] <<= 1
        link, place, path = tree.links[link][bit], 2 * place + bit, path << 1
    return link - LEAF


cdef inline int move_past(OnePassModel model, uint8_t byte) except -1 nogil:
    cdef IndexedText* known = &model.known.indexed
    cdef IndexedText* recent = &model.recent
    if recent.size == recent.capacity:
        model.text_memory.extend(recent.size, 1)
        recent.text, recent.capacity = <uint8_t*>model.text_memory.data, model.text_memory.size
    recent.text[recent.size] = byte
    recent.size += 1
    cdef bint keeps = model.learning.text and known.size < known.capacity
    if keeps:
        known.text[known.size] = byte
        known.size += 1
    pass_byte(&model.line, &model.known.schema, byte)
    advance(model.cursors, known, byte)
    advance(model.cursors + 1, recent, byte)

    cdef uint32_t four = <uint32_t>model.line.recent
    cdef uint32_t by_six = combine(model.line.recent >> 32 & 0xFFFF, four)
    cdef uint32_t by_three = combine(0, four & 0xFFFFFF), by_template = template_key(&model.line)
    try_match(model.cursors, known, by_six, recent, 4)
    try_match(model.cursors + 1, recent, by_three, recent, 3)
    entry_of(recent, by_three)[0] = recent.size
    if not model.line.word:  # finds the place again after a number that has changed
        try_match(model.cursors, known, by_template, recent, 1)
    if keeps:
        entry_of(known, by_six)[0] = known.size
        if not model.line.word:
            entry_of(known, by_template)[0] = known.size
    return 0


@cython.final
cdef class OnePassModel:
    def __cinit__(self, DictionaryTables known not None):
        self.known, self.p0_table, self.text_memory = known, p0_table(), Buffer()
        fill_history_tables(&self.histories)
        self.recent = IndexedText(
            <uint8_t*>self.text_memory.reset(256, 1), 0, 256, &self.recent_index[0], RECENT_KEYS
        )
        self.recent_table = SparseTable(&self.recent_entries[0], RECENT_LINES)
        self.restart()

    cdef void restart(self) noexcept nogil:
        self.forget()
        memset(&self.line, 0, sizeof(self.line))
        self.line.recent = NEWLINE
        self.cursors[0] = MatchCursor(0, 0, 0)
        try_match(self.cursors, &self.known.indexed, template_key(&self.line), &self.recent, 1)

    cdef void forget(self) noexcept nogil:
        memset(self.recent_entries, 0, sizeof(self.recent_entries))
        memset(self.recent_index, 0, sizeof(self.recent_index))
        self.recent.text[0], self.recent.size = NEWLINE, 1
        self.cursors[1] = MatchCursor(0, 0, 0)

    cdef int code_byte(self, uint32_t byte, uint32_t left) except -1 nogil:
        cdef ByteGuess[2] guesses = [
            guess_at(self.cursors, &self.known.indexed), guess_at(self.cursors + 1, &self.recent)
        ]
        cdef int longer = self.cursors[1].length > self.cursors[0].length
        cdef uint32_t best = guesses[longer].byte
        cdef uint8_t* streak = self.streaks + (
            combine(template_key(&self.line), best) >> (32 - STREAK_BITS)
        )
        cdef Gate* gate = self.gates + streak[0]
        cdef bint gated = is_open(gate, GATE_ODDS)
        if gated and code_hit(self.coder, gate, byte == best):
            byte = best
        else:
            set_contexts(&self.line, &self.known.schema, guesses, left, self.contexts)
            if not gated and streak[0] < SURE_STREAK and self.cursors[longer].length < SURE_LENGTH:
                byte = walk(self, byte, guesses, NO_BYTE)
            elif not gated and code_guess(self, guesses, best, byte == best):
                byte = best
            else:
                byte = walk(self, byte, guesses, best)
        if self.learning.streaks:
            update_gate(gate, byte == best)
            streak[0] = (streak[0] + (streak[0] < LONGEST_STREAK)) * (byte == best)
        move_past(self, byte)
        return byte

    cdef bint code_end(self, bint end) noexcept nogil:
        self.mixer.histories[FIRST_GUESS] = guess_input(WRONG, True)  # says that it is the end
        self.mixer.histories[FIRST_GUESS + 1] = 0
        open_lines(self, END_NODE)
        return decide(self, END_NODE, 0, end)
