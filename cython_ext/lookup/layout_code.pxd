# A fixed code for the white space and case that a model's tokens leave out of a record.
# docs/internals/per-byte.md has the method.

from libc.math cimport M_LN2, M_PI, lgamma, log2
from libc.stdint cimport uint8_t

from ..codecs.words.case_match cimport NO_MATCH, case_at
from ..codecs.words.letter_case cimport AS_SPELLED, CAPITALISED, starts_small
from ..tokenize.characters cimport Char, put_utf8

cdef enum:
    SHORT_TOKEN = 256  # the most characters that `lay_out` takes

cdef enum:  # a gap is swapped if it has or lacks one space, against custom
    USUAL, SWAPPED, OTHER


cdef struct LayoutToken:
    const uint8_t* word  # in UTF-8, and not empty
    size_t size
    int gap, case
    double gap_bits  # of the bytes of an OTHER gap
    bint clings      # whether it usually has no space before it
    bint is_end


cdef struct RecordLayout:
    # The bits of a usual gap and then of a swapped one, by the bytes before and after it.
    const float* spacing
    bint folds_case, expects_cases  # whether it can have capitals, and whether it usually does
    double always, if_swapped, if_cased  # bits, by the records that pay them
    bint is_unusual, has_swapped, has_cases
    int tail  # the last byte of the token before, or -1


cdef inline void start_record(RecordLayout* record) noexcept nogil:
    record.always = record.if_swapped = record.if_cased = 0
    record.is_unusual = record.has_swapped = record.has_cases = False
    record.tail = -1


cdef inline int gap_kind(size_t size, bint starts_with_space) noexcept nogil:
    """Before a token that usually follows a space."""
    return SWAPPED if size == 0 else USUAL if size == 1 and starts_with_space else OTHER


cdef inline double blank_bits(size_t size) noexcept nogil:
    """One bit says that a gap is white space, and two are for each byte and for its end."""
    return 1 + 2 * (size + 1)


cdef inline double cost(double chance) noexcept nogil:
    return -log2(chance)  # of a constant, so the compiler works it out


cdef inline void add_token(RecordLayout* record, const LayoutToken* token) noexcept nogil:
    cdef int head = token.word[0], tail = token.word[token.size - 1], before = record.tail
    cdef bint is_usual = token.gap == USUAL
    if head >= 0xC2 and token.size <= 3 and like_ascii(token.word, token.size):
        head = tail = like_ascii(token.word, token.size)
    record.tail = tail if tail != c'"' else c"(" if is_usual else c")"
    record.is_unusual |= not is_usual
    if token.gap == OTHER:
        record.always += cost(1.0 / 64) + token.gap_bits
    elif before < 0 or token.is_end:
        record.always += cost(63.0 / 64) + (cost(0.9) if is_usual else cost(0.1))
    else:
        record.always += cost(63.0 / 64)
        record.has_swapped |= not is_usual
        if token.clings:
            record.if_swapped += cost(0.99) if is_usual else cost(0.01)
        else:
            record.if_swapped += record.spacing[token.gap << 16 | before << 8 | head]
    if record.folds_case and starts_small(token.word, token.size):
        add_case(record, token.case, before < 0 or before in b".!?(`")


cdef inline bint lay_out(
    RecordLayout* record, const Char* raw, Py_ssize_t done, Py_ssize_t start, Py_ssize_t end,
    const uint8_t* word, size_t size, bint clings,
) noexcept nogil:
    """Add a token and the gap from `done`. Returns False if they need the aligner."""
    cdef uint8_t[4 * SHORT_TOKEN] typed
    cdef Py_ssize_t at
    cdef LayoutToken token = LayoutToken(word, size, 0, AS_SPELLED, 0, clings, start == end)
    if end - start > SHORT_TOKEN:
        return False
    token.gap = gap_kind(start - done, start > done and raw[done] == c" ")
    if token.gap == OTHER:
        for at in range(done, start):
            if raw[at] not in (c" ", c"\t", c"\n"):
                return False
        token.gap_bits = blank_bits(start - done)
    elif clings or record.tail < 0:
        token.gap ^= SWAPPED
    if record.folds_case:
        token.case = case_at(typed, put_utf8(raw + start, end - start, typed), word, size)
        if token.case == NO_MATCH:
            return False
    add_token(record, &token)
    return True


cdef inline void add_case(RecordLayout* record, int case, bint opens_sentence) noexcept nogil:
    if case == AS_SPELLED:
        record.if_cased += cost(0.23) if opens_sentence else cost(0.9)
        return
    record.is_unusual = record.has_cases = True
    if case == CAPITALISED:
        record.if_cased += cost(0.75) if opens_sentence else cost(0.08)
    else:
        record.if_cased += cost(0.02)


cdef inline double layout_bits(const RecordLayout* record) noexcept nogil:
    """Two flags say whether it has swapped gaps, and whether it has capitals."""
    if not record.is_unusual:
        return 0
    return (
        record.always
        + (cost(0.9) + record.if_swapped if record.has_swapped else cost(0.1))
        + (cost(0.9) if record.has_cases == record.expects_cases else cost(0.1))
        + (record.if_cased if record.has_cases else 0)
    )


cdef inline double unseen_refund(
    double n_tokens, double n_unseen, double spent, double shared_bits
) noexcept nogil:
    """What a record gets back of the bits `spent` on its unseen words, which it spells instead.

    Most models price one as a single rare word. A KT code of which tokens are unseen is then a
    cheaper way to announce them. One bit tells which way is taken.
    """
    cdef double flags = log2(M_PI) + (
        lgamma(n_tokens + 1) - lgamma(n_unseen + 0.5) - lgamma(n_tokens - n_unseen + 0.5)) / M_LN2
    return max(shared_bits * n_unseen, spent - flags) - 1


cdef inline int like_ascii(const uint8_t* word, size_t size) noexcept nogil:
    """A quotation mark stands as the bracket that it is like. Any other word gives 0."""
    cdef int code = 0
    if size == 2 and word[0] == 0xC2:
        code = word[1]
    elif size == 3 and word[0] == 0xE2 and word[1] == 0x80:
        code = 0x2000 | word[2] & 0x3F
    if code in (0x201C, 0x2018, 0xAB):
        return c"("
    if code in (0x201D, 0xBB):
        return c")"
    return c"'" if code == 0x2019 else c"-" if code == 0x2014 else 0
