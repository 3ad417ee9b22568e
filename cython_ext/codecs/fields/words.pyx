"""New words: spelled, taken from the prose, or filled in with noise."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy, memset

from ...mixing.bit_coder cimport BitCoder, fail, tick
from ...mixing.code_tree cimport CodeTree
from ...mixing.deep_model cimport DeepModel
from ...mixing.gate cimport Gate, code_hit, is_open, update_gate
from ...mixing.hashing cimport combine, table_bits
from ...mixing.match_model cimport LONGEST_MATCH, follow_match, match_strength, start_match_model
from ...mixing.symbol_model cimport SymbolModel
from ...runtime.buffer cimport Buffer
from .columns cimport ColumnState
from .counter_mixer cimport code_plain
from .formats cimport (
    LISTED,
    LONGEST_PATTERN,
    LONGEST_PIECE,
    NIBBLE,
    UPPER_NIBBLE,
    VARIANT,
    Format,
    print_number,
)
from .plan cimport TEMPLATES, Contents, Plan, PoolItem, most_words
from .values cimport WORD, Value

cdef enum:
    ENOUGH_MATCH = 12
    FIRST_PLACE = 2  # of the speller: templates and patterns have the ones before

N_CONTEXTS = 2, 4, 6, 16  # by effort
GATE_ODDS = 8, 32, 128, 1024


cdef struct WordState:
    # A word so far.
    uint32_t place, length
    uint64_t recent       # its latest bytes, newest in the low bits
    uint32_t whole        # a hash of them all
    uint32_t runs[2]      # hashes of this run of letters, and of the one before
    uint32_t kinds        # of its latest bytes, in three bits each
    uint32_t above[2]     # as far into the last two words of its place
    uint32_t agreement    # with the last word, a bit for each of the latest bytes
    uint32_t piece        # where the bytes since its last space start
    uint32_t beside       # as far into the piece before; 0 if there is none
    uint32_t likeness     # with that piece, as for `agreement`


cdef inline uint32_t parallel_byte(const WordState* word, const uint32_t* history) noexcept nogil:
    """What a list's last element has next, or else the last word, if it has held for two bytes."""
    if word.likeness & 3 == 3:
        return 1024 + history[word.beside]
    return 512 + history[word.above[0]] if word.agreement & 3 == 3 else 0


cdef inline void set_contexts(FieldSpeller self, const WordState* word) noexcept nogil:
    cdef const uint32_t* history = <uint32_t*>self.history.data
    cdef uint32_t* contexts = self.symbols.contexts
    cdef uint32_t four = <uint32_t>word.recent, one = four & 0xFF, above = history[word.above[0]]
    cdef uint32_t place = word.place, length = min(word.length, 40U), run = word.runs[0]
    cdef uint32_t expected = history[self.match.position] | min(self.match.length, 3U) << 9
    contexts[0] = combine(0, four & 0xFFFF)
    contexts[1] = combine(0, four)
    contexts[2] = combine(run, 0 if run else word.kinds & 0xFFFFFF)
    contexts[3] = combine(
        place, (parallel_byte(word, history) << 9 | word.kinds & 0x1FF) << 1 | (length < 2)
    )
    contexts[4] = combine(one, expected)
    contexts[5] = combine(place, 256 + above if word.agreement & 1 else one)
    if self.symbols.n_contexts <= 6:
        return
    cdef uint32_t aligned = combine(place, above | (word.agreement & 1) << 9 | length << 10)
    contexts[6] = combine(run or one, word.runs[1])
    contexts[7] = combine(place, length)
    contexts[8] = combine(0, four & 0xFFFFFF)
    contexts[9] = combine(word.recent >> 32 & 0xFFFF, four)
    contexts[10] = combine(place, word.whole)
    contexts[11] = combine(self.value_before, word.whole)
    contexts[12] = combine(aligned, one | history[word.above[0] + (above != END)] << 8)
    contexts[13] = combine(aligned, history[word.above[1]])
    contexts[14] = combine(above, word.agreement & 15 | (word.kinds & 7) << 4)
    contexts[15] = combine(0, one)
    (<DeepModel>self.symbols).second_expected = above
    (<DeepModel>self.symbols).second_strength = 1 + (word.agreement & 15) + 16 * min(length, 3U)
    (<DeepModel>self.symbols).selectors[0] = one
    (<DeepModel>self.symbols).selectors[1] = 4 * place + (word.agreement & 3) & 0xFF


cdef inline void pass_byte(WordState* word, const uint32_t* history, uint32_t end) noexcept nogil:
    """Take in history[end - 1]."""
    cdef uint32_t byte = history[end - 1]
    cdef bint is_letter = c"a" <= byte | 0x20 <= c"z" or byte >= 0x80
    cdef int i
    word.length += 1
    word.recent, word.whole = word.recent << 8 | byte, combine(word.whole, byte)
    word.kinds = word.kinds << 3 | (
        1 + (byte < c"a") if is_letter else 3 if c"0" <= byte <= c"9" else 4 + byte % 4
    )
    if is_letter:
        word.runs[0] = combine(word.runs[0], byte | 0x20)
    elif word.runs[0]:
        word.runs[0], word.runs[1] = 0, word.runs[0]
    word.agreement = 2 * word.agreement + (history[word.above[0]] == byte)
    for i in range(2):
        word.above[i] += history[word.above[i]] != END
    word.likeness = 2 * word.likeness + (history[word.beside] == byte)
    word.beside += word.beside != 0
    if byte == c" ":
        word.beside, word.piece = word.piece, end


cdef inline int code_symbol(
    FieldSpeller self, const WordState* word, uint32_t symbol
) except -1 nogil:
    cdef uint32_t expected = (<uint32_t*>self.history.data)[self.match.position]
    cdef Gate* gate = &self.gates[self.match.length == LONGEST_MATCH][expected]
    cdef bint is_gated = self.match.length >= ENOUGH_MATCH
    tick(self.symbols.coder)
    if (is_gated and is_open(gate, self.gate_odds)
            and code_hit(self.symbols.coder, gate, symbol == expected)):
        symbol = expected
    else:
        set_contexts(self, word)
        self.symbols.expected, self.symbols.strength = expected, match_strength(&self.match)
        symbol = self.symbols.code(symbol)
    if is_gated:
        update_gate(gate, symbol == expected)
    return symbol


@cython.final
cdef class FieldSpeller:
    def __cinit__(self, BitCoder coder, uint32_t capacity, effort, Buffer spelled):
        """An encoder passes the `capacity` symbols that it will spell, in any order, to
        plan the code tree by."""
        model = DeepModel if effort == DEEP_SPELLING else SymbolModel
        self.symbols = model(coder, CodeTree(coder, END + 1, 0), N_CONTEXTS[effort], False)
        self.capacity, self.gate_odds = capacity + 1, GATE_ODDS[effort]
        self.match_memory, self.history = Buffer(), Buffer()
        self.latest, self.spelled = Buffer(), Buffer()
        self.spelled.reserve(1, 1)
        (<uint32_t*>self.history.reset(self.capacity + 1, sizeof(uint32_t)))[0] = END
        self.position = 1
        self.symbols.start(
            NULL if spelled is None else <uint32_t*>spelled.data, capacity,
            table_bits(2 * capacity, 10, 21) if effort == DEEP_SPELLING
            else table_bits(capacity, 8, 17 + effort // 2),
        )
        start_match_model(&self.match, self.match_memory, 2 * capacity, 18)

    cdef int code(self, const uint8_t* string, uint32_t size, uint32_t place) except -1 nogil:
        self.latest.hold(place + 1, 2 * sizeof(uint32_t))
        cdef uint32_t* latest = <uint32_t*>self.latest.data + 2 * place
        cdef uint32_t* history = <uint32_t*>self.history.data
        cdef uint32_t symbol, i
        cdef WordState word
        memset(&word, 0, sizeof(word))
        word.place, word.recent, word.agreement = place, combine(0, place) | 0xFF, latest[0] != 0
        word.above[0], word.above[1], word.piece = latest[0], latest[1], self.position
        latest[0], latest[1] = self.position, latest[0]
        self.match.position, self.match.length, self.match.misses = word.above[0], 0, 0
        while True:
            if self.position == self.capacity:
                fail("a word does not end")
            symbol = END
            if word.length < size:
                symbol = string[word.length]
            history[self.position] = symbol = code_symbol(self, &word, symbol)
            self.position += 1
            if symbol == END:
                break
            pass_byte(&word, history, self.position)
            follow_match(&self.match, history, self.position,
                         combine(0, <uint32_t>word.recent & 0xFFFFFF), ENOUGH_MATCH)
        cdef uint8_t* spelled = <uint8_t*>self.spelled.reset(word.length, 1)
        for i in range(word.length):
            spelled[i] = <uint8_t>history[latest[0] + i]
        return 0


cdef int code_noise(WordStore self, const Format* format, const uint8_t* word) except -1 nogil:
    cdef uint32_t size = self.plan.words.size_of(format.pattern), digit = 0, i
    cdef uint8_t[LONGEST_PATTERN] noise
    memcpy(noise, self.plan.words.spelling(format.pattern), size)
    for i in range(size):
        if NIBBLE <= noise[i] <= VARIANT:
            tick(self.coder)
            if word:
                digit = (word[i] & 15) + 9 * (word[i] > c"9")
            digit = (
                8 + code_plain(self.coder, digit, 2) if noise[i] == VARIANT
                else code_plain(self.coder, digit, 4)
            )
            noise[i] = digit + (
                c"0" if digit < 10 else c"A" - 10 if noise[i] == UPPER_NIBBLE else c"a" - 10
            )
    return self.add(noise, size)


cdef int take_prose(WordStore self) except -1 nogil:
    cdef char* start = self.prose.data + self.n_prose_taken
    cdef char* end = <char*>memchr(start, self.plan.prose_end, self.prose.size - self.n_prose_taken)
    if end == NULL:
        fail("its prose is too short")
    self.n_prose_taken += end + 1 - start
    return self.add(<uint8_t*>start, end - start)


@cython.final
cdef class WordStore:
    def __cinit__(
        self, BitCoder coder, Plan plan, Contents contents, FieldSpeller speller, bytes prose
    ):
        self.coder, self.plan, self.contents, self.speller = coder, plan, contents, speller
        self.prose = Buffer(prose)

    cdef int add(self, const uint8_t* word, uint32_t size) except -1 nogil:
        if (self.plan.words.text.size + size > self.plan.size + 4096
                or self.plan.words.size > most_words(self.plan.size)):
            fail("it has too many words")
        self.plan.words.append(word, size)
        return self.plan.words.size - 1

    cdef int code_word(
        self, const ColumnState* column, uint32_t form, PoolItem* item
    ) except -1 nogil:
        if column.plan.pool == TEMPLATES:
            self.n_templates_taken += 1
            return self.n_templates_taken - 1
        cdef const uint8_t* word = self.contents.strings.spelling(item.string) if item else NULL
        cdef uint32_t size = self.contents.strings.size_of(item.string) if item else 0
        if form != WORD:
            return code_noise(self, self.plan.format(form), word)
        if not column.pool.plan.is_prose:
            self.speller.code(word, size, FIRST_PLACE + column.plan.pool)
            return self.add(self.speller.word(), self.speller.word_size())
        if item:
            memcpy(self.prose.extend(size + 1, 1), word, size)
            self.prose.data[self.prose.size - 1] = self.plan.prose_end
        return take_prose(self)

    cdef int write(self, Value value, Buffer text) except -1 nogil:
        cdef const Format* format = self.plan.format(value.form)
        cdef size_t word = value.number if value.form == WORD else format.pattern
        if format.kind == LISTED:
            word += value.number
        if word >= self.plan.words.size:
            fail("it has an unknown word")
        cdef const uint8_t* spelling = self.plan.words.spelling(word)
        cdef uint32_t size = self.plan.words.size_of(word)
        if value.form == WORD or format.kind == LISTED:
            return append(text, spelling, size)
        text.reserve(size, LONGEST_PIECE)
        text.size = <char*>print_number(
            format, spelling, size, value.number, <uint8_t*>text.data + text.size
        ) - text.data
        return 0
