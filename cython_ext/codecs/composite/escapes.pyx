"""Text as JSON escapes it, and back. docs/internals/composite.md defines both spellings."""

from libc.stdint cimport uint8_t, uint32_t

from ...runtime.buffer cimport Buffer

from lsazip.errors import DamagedError

cdef enum:
    RAW = 0xFF  # precedes a byte from 0x80 that stands for itself. UTF-8 never has it
    LONGEST_ESCAPE = 12
    FIRST_HIGH = 0xD800  # the surrogates
    FIRST_LOW = 0xDC00
    N_PLAIN = 0x10000    # the characters that need none

cdef const char* DIGITS[2]
DIGITS[0], DIGITS[1] = b"0123456789abcdef", b"0123456789ABCDEF"
cdef uint32_t[2][256] DIGIT_VALUES  # with high bits set for what is no digit
cdef int value
for value in range(512):
    DIGIT_VALUES[value // 256][value % 256] = <int>(<bytes>DIGITS[value // 256]).find(value % 256)


cdef inline uint32_t read_escape(const uint8_t* at, const uint8_t* end, bint upper) noexcept nogil:
    """The UTF-16 unit that is escaped at `at`, or 0."""
    cdef uint32_t unit = 0
    cdef int i
    if end - at < 6 or at[0] != c"\\" or at[1] != c"u":
        return 0
    for i in range(2, 6):
        unit = unit << 4 | DIGIT_VALUES[upper][at[i]]
    return unit if unit < N_PLAIN else 0


cdef inline uint8_t* put_escape(uint8_t* out, uint32_t unit, bint upper) noexcept nogil:
    cdef int i
    out[0], out[1] = c"\\", c"u"
    for i in range(4):
        out[2 + i] = DIGITS[upper][unit >> 12 - 4 * i & 15]
    return out + 6


cdef inline uint8_t* put_utf8(uint8_t* out, uint32_t point) noexcept nogil:
    cdef int n_more = 1 + (point >= 0x800) + (point >= N_PLAIN), i
    out[0] = (0xFF80 >> n_more | point >> 6 * n_more) & 0xFF
    for i in range(n_more):
        out[n_more - i] = 0x80 | point >> 6 * i & 0x3F
    return out + 1 + n_more


def unescape(bytes escaped not None, bint upper):
    """The text in UTF-8, from escapes whose digits are in upper case, or else in lower."""
    cdef const uint8_t* at = escaped
    cdef const uint8_t* end = at + len(escaped)
    cdef Buffer memory = Buffer()
    memory.reserve(len(escaped) + 1, 2)
    cdef uint8_t* out = <uint8_t*>memory.data
    cdef uint32_t point, low
    with nogil:
        while at < end:
            point = read_escape(at, end, upper) if at[0] == c"\\" else 0
            if point >= 0x80:
                at += 6
                low = read_escape(at, end, upper) if point - FIRST_HIGH < 0x400 else 0
                if low - FIRST_LOW < 0x400:
                    point, at = N_PLAIN + ((point - FIRST_HIGH) << 10) + low - FIRST_LOW, at + 6
                out = put_utf8(out, point)
            else:
                out[0] = RAW
                out += at[0] >= 0x80
                out[0] = at[0]
                out, at = out + 1, at + 1
    return memory.data[:out - <uint8_t*>memory.data]


def escape(bytes text not None, bint upper, size_t size):
    """The inverse of `unescape`, which has `size` bytes unless the text is damaged."""
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef Buffer memory = Buffer()
    memory.reserve(size + LONGEST_ESCAPE, 1)
    cdef uint8_t* out = <uint8_t*>memory.data
    cdef uint8_t* out_end = out + size
    cdef uint32_t point
    cdef int n_more, i
    with nogil:
        while at < end and out < out_end:
            n_more = (at[0] >= 0x80) + (0xE0 <= at[0] < RAW) + (0xF0 <= at[0] < RAW)
            if end - at <= n_more:
                break
            if n_more == 0 or at[0] == RAW:
                out[0], out = at[n_more], out + 1
            else:
                point = at[0] & 0x3F >> n_more
                for i in range(n_more):
                    point = point << 6 | at[1 + i] & 0x3F
                if point >= N_PLAIN:
                    out = put_escape(out, FIRST_HIGH + (point - N_PLAIN >> 10), upper)
                    point = FIRST_LOW + (point & 0x3FF)
                out = put_escape(out, point, upper)
            at += 1 + n_more
    if at != end:
        raise DamagedError("a block is damaged: its text does not fit its escapes")
    return memory.data[:out - <uint8_t*>memory.data]


def swap_escapes(bytes text not None):
    """Line ends and double quotes change places with their escapes. This is its own inverse."""
    cdef const uint8_t* at = text
    cdef const uint8_t* end = at + len(text)
    cdef Buffer memory = Buffer()
    memory.reserve(len(text) + 1, 2)
    cdef uint8_t* out = <uint8_t*>memory.data
    with nogil:
        while at < end:
            if at[0] == c"\\" and at + 1 < end:
                at += 1
                out[0] = c"\\"
                out += at[0] not in b'n"'
                out[0] = c"\n" if at[0] == c"n" else at[0]
            elif at[0] in b'\n"':
                out[0], out = c"\\", out + 1
                out[0] = c"n" if at[0] == c"\n" else at[0]
            else:
                out[0] = at[0]
            out, at = out + 1, at + 1
    return memory.data[:out - <uint8_t*>memory.data]
