"""From strings straight to bits, for the tokenizers that split by the class of each character."""

cimport cython
from cpython.unicode cimport PyUnicode_Substring
from libc.math cimport NAN, log2
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from ..tokenize.characters cimport (
    RUN, SPACE, Char, PyUnicode_DATA, PyUnicode_IS_ASCII, PyUnicode_KIND, put_utf8, token_end
)
from .layout_code cimport (
    SHORT_TOKEN, RecordLayout, lay_out, layout_bits, start_record, unseen_refund
)
from .speller cimport Speller
from .trie cimport BATCH, Trie
from .word_index cimport BOUNDARY, UNKNOWN_WORD, WordIndex, key_of

cdef enum:
    CODE_POINTS = 0x110000
    UNASKED = 0  # of a character: nothing is known yet,
    PLAIN = 1    # cleaning leaves it alone,
    ALTERED = 2  # or cleaning may change it
    END_KEY = 0  # stands for the end of a record
    LONG_TEXT = 4096  # characters, from which it pays to let other threads run

cdef double LEAST_PRODUCT = 1e-100


cdef struct TextView:
    const void* data
    Py_ssize_t length
    int width  # the bytes of each character, or 0 for ASCII


cdef struct Total:
    double bits
    int64_t tokens, unseen


cdef struct Unpaid:  # what gathers the costs that the model's bits leave out
    const TextView* cleans
    const TextView* raws
    const Total* first
    double* bits  # by record
    RecordLayout record
    bint clings
    void* speller
    double unseen_bits  # what the model has charged for the unseen tokens of the current record
    Py_ssize_t starts[BATCH]  # of the tokens in the queue


cdef struct TokenQueue:  # tokens on their way through the index and the trie
    uint64_t keys[BATCH]
    uint32_t ids[BATCH]
    size_t size, scored  # those already scored are the context of the rest
    Total* total         # of the record that is being scored
    double product       # of its probabilities that are not yet in its bits
    Unpaid* unpaid       # or NULL


@cython.final
cdef class Scanner:
    cdef Trie trie
    cdef WordIndex index
    cdef object tokenizer
    cdef uint8_t[::1] classes, cleaning
    cdef bint ascii_is_plain
    cdef bint joins_visible  # whether no visible character of ASCII ends a token

    def __init__(self, Trie trie not None, WordIndex index not None, tokenizer, bytes ascii_traits):
        """`tokenizer` has `clean(text)`, and `traits(char)`: its class, and whether cleaning may
        change it. `ascii_traits` holds the answers for ASCII, so that most texts need no call.
        """
        cdef uint32_t code
        if len(ascii_traits) != 2 * 128 or index.n_words != trie.n_words:
            raise ValueError("its tokenizer does not fit")
        self.trie, self.index, self.tokenizer = trie, index, tokenizer
        self.classes, self.cleaning = bytearray(CODE_POINTS), bytearray(CODE_POINTS)
        for code in range(128):
            learn(self, code, ascii_traits[2 * code], ascii_traits[2 * code + 1])
        # Only `chars` tells a carriage return from a line feed, which it may become.
        self.ascii_is_plain, self.joins_visible = True, min(ascii_traits[2 * 33::2]) >= RUN
        for code in range(128):
            if ascii_traits[2 * code + 1] and self.classes[code] != SPACE:
                self.ascii_is_plain = False

    def score(self, text):
        """The bits of one record."""
        cdef Total total = Total(0, 0, 0)
        cdef TextView view
        text = prepare(self, text, &view)
        if view.length < LONG_TEXT:
            score_texts(self, &view, 1, &total, NULL)
        else:
            with nogil:
                score_texts(self, &view, 1, &total, NULL)
        return total.bits

    def split(self, text):
        """The tokens of one record, as strings."""
        cdef TextView view
        clean = prepare(self, text, &view)
        if view.width <= 1:
            return split_chars(self, <const uint8_t*>view.data, view.length, clean)
        if view.width == 2:
            return split_chars(self, <const uint16_t*>view.data, view.length, clean)
        return split_chars(self, <const uint32_t*>view.data, view.length, clean)

    def score_many(self, list texts not None):
        """For each record its bits, tokens and unseen words: a double and two 64-bit integers."""
        cdef Buffer views = Buffer()
        cdef size_t n = len(texts), i
        cdef bytearray totals = bytearray(n * sizeof(Total))
        cdef Total* first = <Total*><char*>totals
        cdef TextView* view = <TextView*>views.reset(n, sizeof(TextView))
        texts = texts[:n]
        for i in range(n):
            texts[i] = prepare(self, texts[i], view + i)
        with nogil:
            score_texts(self, view, n, first, NULL)
        return totals

    def price_many(self, list texts not None, Speller speller not None,
                   const float[::1] spacing not None, bint lowercase):
        """The totals of `score_many`, and a double for the bits that each record has yet to pay.
        That is NaN if cleaning did more than to change case.
        """
        cdef Buffer views = Buffer()
        cdef size_t n = len(texts), i
        cdef bytearray totals = bytearray(n * sizeof(Total)), bits = bytearray(n * sizeof(double))
        cdef Total* first = <Total*><char*>totals
        cdef TextView* view = <TextView*>views.reset(2 * n, sizeof(TextView))
        cdef Unpaid unpaid
        texts, cleans = texts[:n], texts[:n]
        for i in range(n):
            cleans[i] = prepare(self, texts[i], view + i)
            view[n + i] = view[i] if cleans[i] is texts[i] else view_of(texts[i])
        unpaid.cleans, unpaid.raws, unpaid.first = view, view + n, first
        unpaid.bits, unpaid.speller, unpaid.unseen_bits = <double*><char*>bits, <void*>speller, 0
        unpaid.clings = self.classes[c" "] != SPACE  # spaces are tokens, so none is implied
        unpaid.record.spacing, unpaid.record.expects_cases = &spacing[0], lowercase
        with nogil:
            score_texts(self, view, n, first, &unpaid)
        return totals, bits


cdef void learn(Scanner self, uint32_t code, uint8_t char_class, bint altered) noexcept:
    self.classes[code], self.cleaning[code] = char_class, ALTERED if altered else PLAIN


cdef object prepare(Scanner self, text, TextView* view):
    """Returns the clean text, which `view` points into."""
    if not isinstance(text, str):
        raise TypeError(f"a record is a str, not {type(text).__name__}")
    view[0] = view_of(text)
    if (view.width or not self.ascii_is_plain) and survey(self, view):
        text = <str?>self.tokenizer.clean(text)
        view[0] = view_of(text)
        survey(self, view)
    return text


cdef inline TextView view_of(text) except *:
    cdef Py_ssize_t length = len(<str>text)
    cdef int width = 0 if PyUnicode_IS_ASCII(text) else PyUnicode_KIND(text)
    return TextView(PyUnicode_DATA(text), length, width)


cdef int survey(Scanner self, const TextView* view) except -1:
    """Learn the traits of new characters. Returns whether the text may need cleaning."""
    if view.width <= 1:
        return survey_chars(self, <const uint8_t*>view.data, view.length)
    if view.width == 2:
        return survey_chars(self, <const uint16_t*>view.data, view.length)
    return survey_chars(self, <const uint32_t*>view.data, view.length)


cdef int survey_chars(Scanner self, const Char* text, Py_ssize_t length) except -1:
    cdef const uint8_t* cleaning = &self.cleaning[0]
    cdef uint8_t found = 0
    cdef Py_ssize_t at
    for at in range(length):
        if cleaning[text[at]] == UNASKED:
            char_class, altered = self.tokenizer.traits(chr(text[at]))
            learn(self, text[at], char_class, altered)
        found |= cleaning[text[at]]
    return found & ALTERED != 0


cdef list split_chars(Scanner self, const Char* chars, Py_ssize_t length, text):
    cdef Py_ssize_t start = 0, end
    cdef list tokens = []
    while start < length:
        end = start + 1
        if self.classes[chars[start]] != SPACE:
            end = token_end(chars, start, length, &self.classes[0])
            tokens.append(PyUnicode_Substring(text, start, end))
        start = end
    return tokens


cdef int score_texts(
    Scanner self, const TextView* texts, size_t n, Total* totals, Unpaid* unpaid
) except -1 nogil:
    cdef TokenQueue stream
    cdef size_t i
    stream.ids[0], stream.size, stream.scored = BOUNDARY, 1, 1
    stream.total, stream.product, stream.unpaid = totals, 1, unpaid
    for i in range(n):
        if texts[i].width <= 1:
            scan(self, &stream, <const uint8_t*>texts[i].data, &texts[i])
        elif texts[i].width == 2:
            scan(self, &stream, <const uint16_t*>texts[i].data, &texts[i])
        else:
            scan(self, &stream, <const uint32_t*>texts[i].data, &texts[i])
        push(self, &stream, END_KEY)
    flush(self, &stream)
    return 0


cdef inline Py_ssize_t visible_end(
    const uint8_t* text, Py_ssize_t at, Py_ssize_t length
) noexcept nogil:
    """Pass visible ASCII eight bytes at a time, since no branch could predict where a word ends."""
    cdef uint64_t group = 0, blanks
    while at + 8 <= length:
        memcpy(&group, text + at, 8)
        blanks = ~(group + 0x5F5F5F5F5F5F5F5FULL) & 0x8080808080808080ULL
        if blanks:
            return at + (((blanks & -blanks) >> 7) * 0x0001020304050607ULL >> 56)
        at += 8
    return at


cdef int scan(
    Scanner self, TokenQueue* stream, const Char* text, const TextView* view
) except -1 nogil:
    cdef const uint8_t* classes = &self.classes[0]
    cdef Py_ssize_t length = view.length, start = 0, end = 0, done
    cdef uint8_t[4 * SHORT_TOKEN + 8] spelling
    cdef uint64_t key, seed = self.index.seed
    cdef Unpaid* unpaid = stream.unpaid
    cdef const Char* raw = NULL  # while the record can be priced
    cdef const uint8_t* word
    cdef size_t size
    cdef uint8_t line_end = c"\n"
    cdef bint clings = unpaid != NULL and unpaid.clings
    cdef bint is_spaced = self.joins_visible and view.width == 0
    cdef RecordLayout record
    if unpaid:
        record = unpaid.record
        start_record(&record)
        raw = <const Char*>aligned_raw(unpaid, view)
        record.folds_case = raw != text
    while start < length:
        if classes[text[start]] == SPACE:
            start += 1
            continue
        done, end = end, start
        if Char is uint8_t and is_spaced:
            end = visible_end(text, start, length)
        if end == start or end == length or classes[text[end]] != SPACE:
            end = token_end(text, start, length, classes)
        if view.width == 0 and end + 7 <= length:
            word, size = <const uint8_t*>(text + start), end - start
            key = key_of(word, size, seed)
        elif end - start <= SHORT_TOKEN:
            word, size = spelling, put_utf8(text + start, end - start, spelling)
            key = key_of(word, size, seed)
        else:
            key, word, size = key_of_long(text + start, end - start, seed), NULL, 0
        if unpaid:
            unpaid.starts[stream.size] = start
            if raw and not lay_out[Char](&record, raw, done, start, end, word, size, clings):
                raw = NULL
        push(self, stream, key)
        start = end + 1 if end < length and classes[text[end]] == SPACE else end
    if unpaid:
        record.folds_case = False
        if raw and lay_out[Char](&record, raw, end, length, length, &line_end, 1, True):
            unpaid.bits[view - unpaid.cleans] += layout_bits(&record)
        else:
            unpaid.bits[view - unpaid.cleans] = NAN
    return 0


cdef inline const void* aligned_raw(const Unpaid* unpaid, const TextView* clean) noexcept nogil:
    """The characters of a record before it was cleaned, unless their places differ."""
    cdef const TextView* raw = unpaid.raws + (clean - unpaid.cleans)
    return raw.data if raw.length == clean.length and raw.width == clean.width else NULL


cdef double spelling_bits(
    Scanner self, const TokenQueue* stream, size_t record, size_t place
) noexcept nogil:
    cdef const TextView* view = stream.unpaid.cleans + record
    cdef uint8_t[4 * SHORT_TOKEN] word
    cdef Py_ssize_t start = stream.unpaid.starts[place]
    cdef size_t size
    if view.width <= 1:
        size = put_token(self, <const uint8_t*>view.data, start, view.length, word)
    elif view.width == 2:
        size = put_token(self, <const uint16_t*>view.data, start, view.length, word)
    else:
        size = put_token(self, <const uint32_t*>view.data, start, view.length, word)
    return (<Speller>stream.unpaid.speller).string_bits(word, size)


cdef inline size_t put_token(
    Scanner self, const Char* text, Py_ssize_t start, Py_ssize_t length, uint8_t* word
) noexcept nogil:
    """A longer token is cut short, since its record is not priced here."""
    cdef size_t size = min(token_end(text, start, length, &self.classes[0]) - start, SHORT_TOKEN)
    return put_utf8(text + start, size, word)


cdef uint64_t key_of_long(const Char* token, size_t length, uint64_t seed) except? 0 with gil:
    cdef Buffer memory = Buffer()
    cdef uint8_t* spelling = <uint8_t*>memory.reset(length + 2, 4)
    return key_of(spelling, put_utf8(token, length, spelling), seed)


cdef inline int push(Scanner self, TokenQueue* stream, uint64_t key) except -1 nogil:
    prefetch(self.index.slots + (key & self.index.mask))
    stream.keys[stream.size] = key
    stream.size += 1
    return flush(self, stream) if stream.size == BATCH else 0


cdef int flush(Scanner self, TokenQueue* stream) except -1 nogil:
    """Score the tokens that wait, and keep the last few as context."""
    cdef double[BATCH] chances
    cdef uint8_t[BATCH] lengths
    cdef uint32_t* ids = stream.ids
    cdef size_t i, record, kept = min(stream.size, <size_t>self.trie.longest - 1)
    cdef double product = stream.product
    cdef Unpaid* unpaid = stream.unpaid
    cdef Total* total = stream.total
    for i in range(stream.scored, stream.size):
        ids[i] = BOUNDARY if stream.keys[i] == END_KEY else self.index.find(stream.keys[i])
        prefetch(self.trie.levels[0].slots + ids[i] * self.trie.levels[0].shape.stride)
    self.trie.look_up(ids, stream.size, self.trie.longest, chances, lengths)
    for i in range(stream.scored, stream.size):
        total.tokens += 1
        if ids[i] == UNKNOWN_WORD:
            total.unseen += 1
            if unpaid:
                unpaid.unseen_bits += self.trie.token_bits(UNKNOWN_WORD, chances[i])
                record = total - unpaid.first
                unpaid.bits[record] += spelling_bits(self, stream, record, i)
        if self.trie.backs_off:
            total.bits += self.trie.bits(chances[i])
        else:
            product *= chances[i]  # so that one logarithm serves for many tokens
        if product < LEAST_PRODUCT or ids[i] == BOUNDARY:
            total.bits -= log2(product)
            product = 1
            if ids[i] == BOUNDARY:
                total.bits += total.unseen * self.trie.unknown_bits
                if unpaid and total.unseen:
                    unpaid.bits[total - unpaid.first] -= unseen_refund(
                        total.tokens, total.unseen, unpaid.unseen_bits, self.trie.unknown_bits)
                    unpaid.unseen_bits = 0
                total += 1
    memmove(ids, ids + stream.size - kept, kept * sizeof(uint32_t))
    stream.size, stream.scored, stream.total, stream.product = kept, kept, total, product
    return 0
