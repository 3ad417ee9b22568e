"""Three signs that a text is not prose, which need no model and no knowledge of its language."""

import unicodedata

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from .characters cimport Char, PyUnicode_DATA, PyUnicode_KIND

cdef enum SignalClass:
    NOT_SEEN, BLANK, LINE_END, OTHER_MARK, STOP, HYPHEN, DIGIT, SPACED_LETTER, UNSPACED_LETTER

cdef enum:
    RUN_WORDS = 5      # a repeat is of so many words
    LONGEST_WORD = 40  # in letters
    SHORT_LINE = 6     # a line with fewer words needs a stop
    UNSPACED_WORD = 3  # the mean length of the pieces that stand in for words, in Chinese or Thai

_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")
_STOPS = ".!?…,;:\"”»«)。！？，、」』।॥؟۔،։።"
_HYPHENS = "-‐–—'’\xad\u200c\u200d"  # and whatever else may stand between the letters of a word


cdef struct SignalText:
    void* data
    Py_ssize_t length
    int width


cdef uint8_t class_of(Py_UCS4 code) noexcept with gil:
    if code.isspace():
        return LINE_END if code in "\n\r\u2028" else BLANK
    if code.isdigit():
        return DIGIT
    if unicodedata.category(code)[0] not in "LM":
        return HYPHEN if code in _HYPHENS else STOP if code in _STOPS else OTHER_MARK
    return UNSPACED_LETTER if unicodedata.name(code, "").startswith(_UNSPACED) else SPACED_LETTER


cdef size_t find_words(
    const Char* text, Py_ssize_t length, uint8_t* classes, uint32_t* hashes, double* signals
) noexcept nogil:
    """Hash the words, with all digits alike, and return their number. Set the last two signals."""
    cdef size_t n_words = 0, line_start = 0, in_fragments = 0, visible = 0, in_words = 0, letters
    cdef Py_ssize_t at = 0, start
    cdef uint32_t hash, code
    cdef uint8_t kind, last = STOP
    cdef bint is_word, is_closed
    while at <= length:
        start, hash, letters, kind = at, 0, 0, LINE_END
        is_word, is_closed = True, False
        while at < length:
            code = text[at]
            kind = classes[code]
            if kind != SPACED_LETTER:
                if kind == NOT_SEEN:
                    kind = classes[code] = class_of(code)
                if kind <= LINE_END:
                    break
                if kind == DIGIT:
                    is_word, code = False, 0
                is_closed = kind <= STOP and letters > 0
            if kind == SPACED_LETTER and is_closed:  # as in os.path or max_size
                is_word = False
            letters += kind >= SPACED_LETTER
            hash, last = 33 * hash + code, kind
            at += 1
            if kind == UNSPACED_LETTER and code % UNSPACED_WORD == 0:
                break
        hashes[n_words] = hash
        n_words += at > start
        visible += at - start
        in_words += letters * (is_word and letters <= LONGEST_WORD)
        if kind == LINE_END or at == length:
            if last != STOP and last != HYPHEN and n_words - line_start < SHORT_LINE:
                in_fragments += n_words - line_start
            line_start = n_words
        at += kind <= LINE_END or at == length
    signals[1] = in_words / <double>max(visible, 1U)
    signals[2] = in_fragments / <double>max(n_words, 1U)
    return n_words


cdef double repeated_share(const uint32_t* hashes, size_t n_words, Buffer memory) except -1 nogil:
    if n_words <= RUN_WORDS:
        return 0
    cdef int bits = 4
    while <size_t>1 << bits < 4 * n_words:
        bits += 1
    cdef uint32_t* seen = <uint32_t*>memory.reset(<size_t>1 << bits, sizeof(uint32_t))
    cdef size_t n_repeated = 0, mask = (<size_t>1 << bits) - 1, first, word, slot
    cdef uint64_t run
    cdef uint32_t check
    for first in range(n_words - RUN_WORDS + 1):
        run = 0
        for word in range(RUN_WORDS):
            run = (run + hashes[first + word]) * 0x9E3779B97F4A7C15ULL
        slot, check = run >> (64 - bits), <uint32_t>(run >> 16) | 1
        while seen[slot] and seen[slot] != check:
            slot = (slot + 1) & mask
        n_repeated += seen[slot] == check
        seen[slot] = check
    return n_repeated / <double>(n_words - RUN_WORDS + 1)


@cython.final
cdef class SignalMeter:
    """Threads may share one: all that it keeps is the class of each character that it has met."""
    cdef Buffer classes

    def __cinit__(self):
        self.classes = Buffer()
        self.classes.reset(0x110000, 1)

    def measure(self, tuple texts not None, double[:, ::1] signals not None):
        """Fill a row for each text: its repetition, words and fragments, each from 0 to 1."""
        if signals.shape[0] != len(texts) or signals.shape[1] != 3:
            raise ValueError("there must be three signals for each text")
        cdef Buffer views = Buffer(), words = Buffer(), table = Buffer()
        cdef SignalText* view = <SignalText*>views.reset(len(texts) + 1, sizeof(SignalText))
        cdef uint8_t* classes = <uint8_t*>self.classes.data
        cdef uint32_t* hashes
        cdef double* row
        cdef Py_ssize_t i, size
        cdef size_t n_words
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
                    n_words = find_words(<uint8_t*>view[i].data, size, classes, hashes, row)
                elif view[i].width == 2:
                    n_words = find_words(<uint16_t*>view[i].data, size, classes, hashes, row)
                else:
                    n_words = find_words(<uint32_t*>view[i].data, size, classes, hashes, row)
                row[0] = repeated_share(hashes, n_words, table)
