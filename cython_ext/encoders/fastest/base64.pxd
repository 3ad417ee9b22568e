# Finds a long run of base64, whose bytes show their repeats and statistics better than its digits.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from ...codecs.fastest.base64 cimport base64_digits
from .masks cimport PaddedText

cdef enum:
    NO_DIGIT = 64
    N_DIGIT_WINDOWS = 128
    DIGIT_WINDOW = 32
    LEAST_BASE64 = 1 << 15
    LEAST_LINE = 60  # shorter lines are more likely a list of keys than one wrapped string


cdef struct Base64Run:
    uint32_t start
    uint32_t size
    uint32_t line_groups
    uint8_t values[256]  # of each byte as a digit


cdef inline size_t skip_digits(
    const uint8_t* text, size_t at, size_t end, const uint8_t* values
) noexcept nogil:
    while at < end and values[text[at]] != NO_DIGIT:
        at += 1
    return at


cdef inline bint is_base64_line(
    PaddedText text, size_t at, size_t length, const uint8_t* values
) noexcept nogil:
    """The length counts the line's end."""
    return (
        at + length <= text.size and text.start[at + length - 1] == c"\n"
        and skip_digits(text.start, at, at + length, values) == at + length - 1
    )


cdef inline bint may_be_base64(PaddedText text, const uint8_t* values) noexcept nogil:
    """Base64 has every digit, or if it stands for text, most digits and some far more often than
    others. Strings in other alphabets, such as DNA or base58, would only grow."""
    cdef uint32_t counts[NO_DIGIT + 1]
    cdef size_t n_seen = 0, most = 0, i, j
    memset(counts, 0, sizeof(counts))
    for i in range(N_DIGIT_WINDOWS):
        for j in range(DIGIT_WINDOW):
            counts[values[text.start[text.size // N_DIGIT_WINDOWS * i + j]]] += 1
    for i in range(NO_DIGIT):
        n_seen, most = n_seen + (counts[i] > 0), max(most, counts[i])
    return n_seen == 64 or n_seen >= 48 and most * n_seen > 2 * N_DIGIT_WINDOWS * DIGIT_WINDOW


cdef inline bint find_base64(PaddedText text, Base64Run* run) noexcept nogil:
    """Whether a run makes up most of the text, which needs no padding."""
    cdef size_t start = text.size // 2, end, length, i
    memset(run.values, NO_DIGIT, sizeof(run.values))
    for i in range(64):
        run.values[<uint8_t>base64_digits()[i]] = i
    if text.size < LEAST_BASE64 or not may_be_base64(text, run.values):
        return False
    end = skip_digits(text.start, start, text.size, run.values)
    while start and run.values[text.start[start - 1]] != NO_DIGIT:
        start -= 1
    length, run.line_groups = end + 1 - start, 0
    if LEAST_LINE < length < LEAST_BASE64 and length % 4 == 1:
        run.line_groups, end = length // 4, start
        while is_base64_line(text, end, length, run.values):
            end += length
        while start >= length and is_base64_line(text, start - length, length, run.values):
            start -= length
    else:
        end -= (end - start) % 4
    run.start, run.size = start, end - start
    return run.size >= max(text.size // 2, <uint32_t>LEAST_BASE64)


cdef inline uint8_t* take_base64(
    const uint8_t* text, const Base64Run* run, uint8_t* out
) noexcept nogil:
    """Write the run's bytes, and return their end."""
    cdef const uint8_t* at = text + run.start
    cdef const uint8_t* end = at + run.size
    cdef const uint8_t* values = &run.values[0]
    cdef size_t left = run.line_groups, bits
    while at < end:
        bits = values[at[0]] << 18 | values[at[1]] << 12 | values[at[2]] << 6 | values[at[3]]
        out[0], out[1], out[2] = bits >> 16, bits >> 8, bits
        at, out, left = at + 4, out + 3, left - 1
        if left == 0:
            at, left = at + 1, run.line_groups
    return out
