"""Three signs that a text is not prose, which need no model and no knowledge of its language."""

import unicodedata

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport unlikely
from .characters cimport Char, PyUnicode_DATA, PyUnicode_KIND

cdef enum:  # the classes of characters
    # A word ends at each of the first four, and a PIECE_END is a letter of it. A WIDE_STOP, as in
    # Chinese, also serves as a space.
    BLANK, LINE_END, WIDE_STOP, PIECE_END
    UNSPACED_LETTER, SPACED_LETTER, HYPHEN, STOP, OTHER_MARK, DIGIT

cdef enum:
    RUN_WORDS = 5      # a repeat is of so many words
    LONGEST_WORD = 40  # in characters
    SHORT_LINE = 6     # a line with fewer words needs a stop
    UNSPACED_WORD = 3  # the mean length of the pieces that stand in for words, in Chinese or Thai
    CLASS_MASK = 15
    BLOCK_CHARS = 2048

# No branch could predict where words end. So each character adds to a running tally, and a word's
# figures are the difference of two tallies: its letters, its runs of letters, and above those a
# hash. A word has one run, unlike os.path, and a digit counts as two.
cdef enum:
    ONE_RUN = 1 << 8
    HASH_SHIFT = 16

cdef uint16_t[CLASS_MASK + 1][CLASS_MASK + 1] TALLIES  # by the class before, and the class
cdef int before, after
for before in range(DIGIT + 1):
    for after in (PIECE_END, UNSPACED_LETTER, SPACED_LETTER):
        TALLIES[before][after] = 1
    if before != SPACED_LETTER and before != HYPHEN:
        TALLIES[before][SPACED_LETTER] += ONE_RUN
    TALLIES[before][DIGIT] = 2 * ONE_RUN

_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_STOPS = ".!?…,;:\"”»«)।॥؟۔،։።"
_WIDE_STOPS = "。．！？，、：；「」『』"
_HYPHENS = "-‐–—'’\xad\u200c\u200d"  # and whatever else may stand between the letters of a word


cdef struct SignalText:
    void* data
    size_t length
    int width


cdef struct WordCounts:
    size_t words, visible, letters, in_fragments
    size_t line_start  # in words
    size_t start       # of the next word, in characters
    uint64_t tally     # up to there


cdef int class_of(Py_UCS4 code):
    if code.isspace():
        return LINE_END if code in "\n\r\u2028" else BLANK
    if code in _WIDE_STOPS:
        return WIDE_STOP
    if code.isdigit():
        return DIGIT
    if unicodedata.category(code)[0] not in "LM":
        return HYPHEN if code in _HYPHENS else STOP if code in _STOPS else OTHER_MARK
    if not unicodedata.name(code, "").startswith(_UNSPACED):
        return SPACED_LETTER
    return UNSPACED_LETTER if <uint32_t>code % UNSPACED_WORD else PIECE_END


cdef uint32_t traits_of(Py_UCS4 code) noexcept with gil:
    """Its class, under a hash that is the same for all digits and for all blanks. It is never 0."""
    cdef uint32_t kind = class_of(code), hash = code if LINE_END < kind < DIGIT else kind == DIGIT
    for _ in range(2):
        hash = (hash ^ hash >> 13) * 0x9E3779B1U
    return hash << 5 | 1 << 4 | kind


cdef inline void end_line(
    const Char* text, size_t end, const uint32_t* traits, WordCounts* counts
) noexcept nogil:
    cdef size_t n_words = counts.words - counts.line_start
    if 0 < n_words < SHORT_LINE:
        while traits[text[end - 1]] & CLASS_MASK <= LINE_END:
            end -= 1
        if (traits[text[end - 1]] & CLASS_MASK) not in (WIDE_STOP, HYPHEN, STOP):
            counts.in_fragments += n_words
    counts.line_start = counts.words


cdef inline void end_word(
    WordCounts* counts, size_t end, size_t next, uint64_t tally, uint32_t* hashes
) noexcept nogil:
    cdef uint64_t own = tally - counts.tally
    cdef size_t size = end - counts.start
    cdef bint is_word = (size <= LONGEST_WORD) & (<uint16_t>own < 2 * ONE_RUN)
    hashes[counts.words] = own >> HASH_SHIFT
    counts.words += size > 0
    counts.visible += size
    counts.letters += <uint8_t>own * is_word
    counts.start, counts.tally = next, tally


cdef size_t find_words(
    const Char* text, size_t length, uint32_t* traits, uint32_t* hashes, double* signals
) noexcept nogil:
    """Hash the words, and return their number. Set the last two signals."""
    cdef uint64_t[BLOCK_CHARS] tallies
    cdef uint32_t[BLOCK_CHARS] ends
    cdef WordCounts counts = WordCounts(0, 0, 0, 0, 0, 0, 0)
    cdef uint64_t tally = 0
    cdef uint32_t trait, kind = BLANK, ending
    cdef size_t first = 0, at, n_ends, i
    while first < length:
        n_ends = 0
        for at in range(first, min(first + <size_t>BLOCK_CHARS, length)):
            trait = traits[text[at]]
            if unlikely(trait == 0):
                trait = traits[text[at]] = traits_of(text[at])
            tally += TALLIES[kind][trait & CLASS_MASK] + (<uint64_t>(trait >> 5) << HASH_SHIFT)
            kind = trait & CLASS_MASK
            tallies[n_ends], ends[n_ends] = tally, at - first
            n_ends += kind <= PIECE_END
        for i in range(n_ends):
            at = first + ends[i]
            ending = traits[text[at]] & CLASS_MASK
            end_word(&counts, at + (ending == PIECE_END), at + 1, tallies[i], hashes)
            if ending == LINE_END:
                end_line(text, at, traits, &counts)
        first += BLOCK_CHARS
    end_word(&counts, length, length, tally, hashes)
    end_line(text, length, traits, &counts)
    signals[1] = counts.letters / <double>max(counts.visible, 1U)
    signals[2] = counts.in_fragments / <double>max(counts.words, 1U)
    return counts.words


cdef double repeated_share(const uint32_t* hashes, size_t n_words, Buffer memory) except -1 nogil:
    if n_words <= RUN_WORDS:
        return 0
    cdef int bits = 4
    while <size_t>1 << bits < min(8 * n_words, 2 * n_words + (1 << 16)):
        bits += 1
    cdef uint32_t* seen = <uint32_t*>memory.reset(<size_t>1 << bits, sizeof(uint32_t))
    cdef size_t n_repeated = 0, mask = (<size_t>1 << bits) - 1, word, slot
    cdef uint64_t run = 0, mixed
    cdef uint32_t check
    for word in range(n_words):
        run = (run << 13) + hashes[word]  # which forgets a word after RUN_WORDS more
        if word + 1 >= RUN_WORDS:
            mixed = (run ^ run >> 31) * 0x9E3779B97F4A7C15ULL
            slot, check = mixed >> (64 - bits), <uint32_t>(mixed >> 16) | 1
            while seen[slot] and seen[slot] != check:
                slot = (slot + 1) & mask
            n_repeated += seen[slot] == check
            seen[slot] = check
    return n_repeated / <double>(n_words - RUN_WORDS + 1)


@cython.final
cdef class SignalMeter:
    """Threads may share one: all that it keeps is what it has looked up of each character."""
    cdef Buffer traits

    def __cinit__(self):
        self.traits = Buffer()
        self.traits.reset(0x110000, sizeof(uint32_t))

    def measure(self, tuple texts not None, double[:, ::1] signals not None):
        """Fill a row for each text: its repetition, words and fragments, each from 0 to 1."""
        if signals.shape[0] != len(texts) or signals.shape[1] != 3:
            raise ValueError("there must be three signals for each text")
        cdef Buffer views = Buffer(), words = Buffer(), table = Buffer()
        cdef SignalText* view = <SignalText*>views.reset(len(texts) + 1, sizeof(SignalText))
        cdef uint32_t* traits = <uint32_t*>self.traits.data
        cdef uint32_t* hashes
        cdef double* row
        cdef Py_ssize_t i
        cdef size_t size, n_words
        for i in range(len(texts)):
            text = texts[i]
            if not isinstance(text, str):
                raise TypeError(f"a record is a str, not {type(text).__name__}")
            view[i] = SignalText(PyUnicode_DATA(text), len(text), PyUnicode_KIND(text))
        with nogil:
            for i in range(signals.shape[0]):
                size, row = view[i].length, &signals[i, 0]
                words.hold(size + 1, sizeof(uint32_t))
                hashes = <uint32_t*>words.data
                if view[i].width == 1:
                    n_words = find_words(<uint8_t*>view[i].data, size, traits, hashes, row)
                elif view[i].width == 2:
                    n_words = find_words(<uint16_t*>view[i].data, size, traits, hashes, row)
                else:
                    n_words = find_words(<uint32_t*>view[i].data, size, traits, hashes, row)
                row[0] = repeated_share(hashes, n_words, table)
