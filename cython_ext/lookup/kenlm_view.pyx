"""A trie and its words, under the names and in the units of KenLM's Python module."""

cimport cython
from cpython.object cimport PyObject_RichCompare
from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memmove

from ..runtime.hints cimport prefetch
from ..tokenize.characters cimport PyUnicode_DATA, PyUnicode_IS_ASCII
from .level cimport MAX_LENGTH
from .trie cimport Trie, TrieState
from .word_index cimport BOUNDARY, UNKNOWN_WORD, WordIndex, key_of

cdef enum:
    SHORT_WORD = 120
    GROUP = 64  # words that wait for memory together

cdef uint32_t START = UINT32_MAX  # stands for "<s>", which the trie never predicts
cdef double LOG10_PER_BIT = -0.30102999566398120


cdef struct Utf8:
    const uint8_t* at
    const uint8_t* end


@cython.final
cdef class State:
    """As much of a sentence as can matter to its next word. Equal states predict alike."""
    cdef TrieState state

    def __richcmp__(self, other, int operation):
        if not isinstance(other, State):
            return NotImplemented
        return PyObject_RichCompare(identity(self), identity(other), operation)

    def __hash__(self):
        return hash(identity(self))

    def __reduce__(self):
        return State, (), [self.state.slots[k] for k in range(self.state.length)]

    def __setstate__(self, list slots not None):
        cdef int k
        for k in range(min(len(slots), MAX_LENGTH)):
            self.state.slots[k], self.state.length = slots[k], k + 1

    def __copy__(self):
        cdef State twin = State.__new__(State)
        twin.state = self.state
        return twin


cdef uint64_t identity(State self) noexcept:
    """The longest context implies the others."""
    cdef int length = self.state.length
    return <uint64_t>length << 56 | self.state.slots[length - 1] if length else 0


@cython.final
cdef class FullScoreReturn:
    cdef readonly float log_prob
    cdef readonly int ngram_length
    cdef readonly bint oov

    def __init__(self, log_prob, ngram_length, oov):
        self.log_prob, self.ngram_length, self.oov = log_prob, ngram_length, oov

    def __repr__(self):
        return f"FullScoreReturn({self.log_prob!r}, {self.ngram_length!r}, {self.oov!r})"


cdef class KenlmView:
    cdef Trie trie
    cdef WordIndex index
    cdef double start_log10
    cdef object check

    def __init__(self, Trie trie not None, WordIndex index not None, double start_log10, check):
        """`check`, unless it is None, is called before each use of the arrays."""
        if index.n_words != trie.n_words:
            raise ValueError("the words do not fit the n-grams")
        self.trie, self.index, self.start_log10, self.check = trie, index, start_log10, check

    @property
    def order(self):
        """The length of the longest n-grams."""
        return opened(self).longest

    def __contains__(self, word):
        return word_id(self, word) != UNKNOWN_WORD

    def score(self, sentence, bint bos=True, bint eos=True):
        """The log10 probability of the words, after <s> if `bos`, and with </s> if `eos`."""
        cdef Utf8 text
        cdef float total = 0  # in 32 bits, to agree with KenLM on long texts too
        _owner = view_utf8(sentence, &text)
        if not add_batches(self, text, bos, eos, &total):
            total = 0
            for log10, _, _ in self.full_scores(sentence, bos, eos):
                total += <float>log10
        return total

    def full_scores(self, sentence, bint bos=True, bint eos=True):
        """For each word its log10 probability, the length of its n-gram, and if it is unseen."""
        cdef uint32_t[GROUP] ids
        cdef TrieState state = first_state(self, bos)
        cdef Utf8 text
        cdef int matched = 0, i
        cdef list scores = []
        _owner = view_utf8(sentence, &text)
        while text.at < text.end:
            for i in range(read_ids(self, &text, ids)):
                log10 = step(self, &state, ids[i], &matched)
                scores.append((log10, matched, ids[i] == UNKNOWN_WORD))
        if eos:
            log10 = step(self, &state, BOUNDARY, &matched)
            scores.append((log10, matched, False))
        return iter(scores)

    def BeginSentenceWrite(self, State state not None):
        """Make `state` that of the start of a sentence."""
        state.state = first_state(self, True)

    def NullContextWrite(self, State state not None):
        """Make `state` that of no context."""
        state.state = first_state(self, False)

    def BaseScore(self, State in_state not None, word, State out_state not None):
        """The log10 probability of `word` after `in_state`. The next state goes to `out_state`."""
        cdef uint32_t id = word_id(self, word)
        cdef int matched
        out_state.state = in_state.state
        return step(self, &out_state.state, id, &matched)

    def BaseFullScore(self, State in_state not None, word, State out_state not None):
        """As `BaseScore`, with the length of the n-gram and whether the word is unseen."""
        cdef FullScoreReturn result = FullScoreReturn.__new__(FullScoreReturn)
        cdef uint32_t id = word_id(self, word)
        out_state.state, result.oov = in_state.state, id == UNKNOWN_WORD
        result.log_prob = step(self, &out_state.state, id, &result.ngram_length)
        return result


cdef inline Trie opened(KenlmView self):
    if self.trie is None:
        raise ValueError("the model has not been loaded")
    if self.check is not None:
        self.check()
    return self.trie


cdef inline TrieState first_state(KenlmView self, bint bos) except *:
    cdef TrieState state
    state.length, state.slots[0] = opened(self).longest > 1 and bos, BOUNDARY
    return state


cdef inline float step(KenlmView self, TrieState* state, uint32_t id, int* matched) noexcept:
    if id != START:
        return self.trie.advance(state, id, matched) * LOG10_PER_BIT
    cdef double log10 = self.start_log10 + self.trie.escape_bits(state) * LOG10_PER_BIT
    matched[0], state.length, state.slots[0] = 1, self.trie.longest > 1, BOUNDARY
    return log10


cdef bint add_batches(KenlmView self, Utf8 text, bint bos, bint eos, float* total) except -1:
    """Quicker than steps. It gives up at a marker, after which the trie's contexts differ."""
    cdef Trie trie = opened(self)
    cdef uint32_t[MAX_LENGTH + GROUP + 1] ids
    cdef double[MAX_LENGTH + GROUP + 1] chances
    cdef uint8_t[MAX_LENGTH + GROUP + 1] lengths
    cdef int known = bos, n, i  # the first ids are only context
    ids[0] = BOUNDARY
    while True:
        n = known + read_ids(self, &text, ids + known)
        for i in range(known, n):
            if ids[i] == START or ids[i] == BOUNDARY:
                return False
        if eos and text.at == text.end:
            ids[n], n = BOUNDARY, n + 1
        trie.look_up(ids, n, trie.longest, chances, lengths)
        for i in range(known, n):
            total[0] += <float>(trie.token_bits(ids[i], chances[i]) * LOG10_PER_BIT)
        if text.at == text.end:
            return True
        known = min(n, trie.longest - 1)
        memmove(ids, ids + n - known, known * sizeof(uint32_t))


cdef inline object view_utf8(text, Utf8* view):
    """Returns what `view` points into."""
    if isinstance(text, str) and PyUnicode_IS_ASCII(text):
        view.at = <const uint8_t*>PyUnicode_DATA(text)
        view.end = view.at + len(<str>text)
        return text
    if isinstance(text, bytes):  # as the words of an ARPA file are read
        text = (<bytes>text).decode("utf-8", "surrogateescape")
    elif not isinstance(text, str):
        raise TypeError(f"Cannot convert {type(text)} to string")
    cdef bytes data = str.encode(text, "utf-8", "surrogatepass")
    view.at = <const uint8_t*><char*>data
    view.end = view.at + len(data)
    return data


cdef inline uint32_t word_id(KenlmView self, word) except? 0:
    cdef Utf8 text
    _owner = view_utf8(word, &text)
    opened(self)
    if text.at == text.end:
        return UNKNOWN_WORD
    return id_of(self, text.at, text.end - text.at, word_key(self, &text, text.end - text.at))


cdef int read_ids(KenlmView self, Utf8* text, uint32_t* ids) except -1:
    """Of up to GROUP words, which it moves past. Returns how many."""
    cdef const uint8_t* starts[GROUP]
    cdef size_t[GROUP] sizes
    cdef uint64_t[GROUP] keys
    cdef size_t size
    cdef int n = 0, i
    while n < GROUP and text.at < text.end:
        size = 0
        while text.at + size < text.end and not is_space(text.at[size]):
            size += 1
        if size:
            starts[n], sizes[n], keys[n] = text.at, size, word_key(self, text, size)
            prefetch(self.index.slots + (keys[n] & self.index.mask))
            n += 1
        text.at += size + (text.at + size < text.end)
    for i in range(n):
        ids[i] = id_of(self, starts[i], sizes[i], keys[i])
        if ids[i] != START:
            prefetch(self.trie.levels[0].slots + ids[i] * self.trie.levels[0].shape.stride)
    return n


cdef inline bint is_space(uint8_t byte) noexcept:
    return byte == c" " or c"\t" <= byte <= c"\r"


cdef inline uint64_t word_key(KenlmView self, const Utf8* text, size_t size) except? 0:
    """Of the next `size` bytes. Hashing reads past them, so near the end it takes a copy."""
    cdef uint8_t[SHORT_WORD + 8] spelling
    cdef bytes padded
    if text.end - text.at >= <Py_ssize_t>size + 7:
        return key_of(text.at, size, self.index.seed)
    if size <= SHORT_WORD:
        memcpy(spelling, text.at, size)
        return key_of(spelling, size, self.index.seed)
    padded = text.at[:size] + bytes(8)
    return key_of(<const uint8_t*><char*>padded, size, self.index.seed)


cdef inline uint32_t id_of(KenlmView self, const uint8_t* word, size_t size, uint64_t key) noexcept:
    if word[0] == c"<" and size == 3 and not memcmp(word, b"<s>", 3):
        return START
    if word[0] == c"<" and size == 4 and not memcmp(word, b"</s>", 4):
        return BOUNDARY
    return self.index.find(key)
