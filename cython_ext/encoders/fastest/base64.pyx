"""Takes the runs of base64 out of a block. Their bytes show repeats that their digits hide."""

from libc.stdint cimport uint8_t
from libc.string cimport memcmp, memcpy, memset

from ...codecs.fastest.arena cimport SLACK
from ...codecs.fastest.base64 cimport (
    N_LINE_ENDS, base64_digits, line_end, line_end_size, printed_size,
)

cdef enum:
    NO_DIGIT = 64
    LEAST_BLOCK = 1 << 15
    LEAST_RUN = 60     # digits, and also the least in a line
    LEAST_SHARE = 32   # one part in so many of a block
    N_WINDOWS = 256    # that are sampled, of LEAST_RUN bytes

cdef uint8_t VALUES[256]  # of each byte as a digit
memset(VALUES, NO_DIGIT, sizeof(VALUES))
for _value in range(NO_DIGIT):
    VALUES[<uint8_t>base64_digits()[_value]] = _value


cdef bint has_both_cases(const uint8_t* run, size_t size) noexcept nogil:
    """Base64 has capitals and small letters. Paths, names, digests and most DNA lack either."""
    cdef size_t n_upper = 0, n_lower = 0, value, i
    for i in range(LEAST_RUN):
        value = VALUES[run[size * i // LEAST_RUN]]
        n_upper, n_lower = n_upper + (value < 26), n_lower + (26 <= value < 52)
    return n_upper >= LEAST_RUN // 4 and n_lower >= 2


cdef bint is_digits(const uint8_t* window) noexcept nogil:
    """Whether LEAST_RUN bytes are all digits, but for one line end."""
    cdef size_t n_others = 0, i
    for i in range(LEAST_RUN):
        n_others += VALUES[window[i]] // NO_DIGIT
        if n_others > 2:
            return False
    return True


cdef bint may_have_base64(PaddedText block) noexcept nogil:
    """Base64 has every digit, or if it stands for text, most digits and some far more often than
    others. Strings in other alphabets, such as base58, would only grow."""
    cdef uint32_t counts[NO_DIGIT + 1]
    cdef const uint8_t* window
    cdef size_t n_windows = 0, n_seen = 0, most = 0, i, j
    memset(counts, 0, sizeof(counts))
    for i in range(N_WINDOWS):
        window = block.start + block.size // N_WINDOWS * i
        if is_digits(window) and has_both_cases(window, LEAST_RUN):
            n_windows += 1
            for j in range(LEAST_RUN):
                counts[VALUES[window[j]]] += 1
    for i in range(NO_DIGIT):
        n_seen, most = n_seen + (counts[i] > 0), max(most, counts[i])
    return n_windows >= N_WINDOWS // LEAST_SHARE and (
        n_seen == 64 or n_seen >= 48 and most * n_seen > 2 * n_windows * LEAST_RUN
    )


cdef inline size_t take_groups(const uint8_t* at, size_t most, uint8_t* out) noexcept nogil:
    """Write their bytes, and return how many groups there are."""
    cdef size_t count = 0, a, b, c, d
    while count < most:
        a, b, c, d = VALUES[at[0]], VALUES[at[1]], VALUES[at[2]], VALUES[at[3]]
        if (a | b | c | d) >= NO_DIGIT:
            break
        out[0], out[1], out[2] = a << 2 | b >> 4, b << 4 | c >> 2, c << 6 | d
        at, out, count = at + 4, out + 3, count + 1
    return count


cdef inline bint ends_line(const uint8_t* at, const uint8_t* end, uint32_t layout) noexcept nogil:
    return end - at > 2 and memcmp(at, line_end(layout), line_end_size(layout)) == 0


cdef Base64Run take_run(const uint8_t* at, const uint8_t* end, uint8_t* out) noexcept nogil:
    """Write its bytes. Its first line gives the length and the end of the others."""
    cdef size_t line_groups = take_groups(at, (end - at) // 4, out), count = line_groups, kind
    cdef Base64Run run = Base64Run(0, count, 0)
    at += 4 * count
    for kind in range(N_LINE_ENDS):
        if LEAST_RUN <= 4 * count < LEAST_BLOCK and ends_line(at, end, kind):
            run.layout = line_groups * N_LINE_ENDS + kind
    while run.layout and count == line_groups and ends_line(at, end, run.layout):
        at += line_end_size(run.layout)
        count = take_groups(at, min(line_groups, <size_t>(end - at) // 4), out + 3 * run.n_groups)
        at, run.n_groups = at + 4 * count, run.n_groups + count
    run.layout *= run.n_groups > line_groups
    return run


cdef bint split_base64(Arena arena, PaddedText block, Base64Parts* parts) except -1 nogil:
    if block.size < LEAST_BLOCK or not may_have_base64(block):
        return False
    cdef Base64Run* runs = <Base64Run*>arena.take(block.size // LEAST_RUN, sizeof(Base64Run))
    cdef uint8_t* rest = <uint8_t*>arena.take(block.size, 1)
    cdef uint8_t* data = <uint8_t*>arena.take(block.size // 4, 3)
    cdef const uint8_t* text = block.start
    cdef size_t done = 0, end = 0, at = 0, start
    cdef Base64Run run
    parts[0] = Base64Parts(runs, 0, PaddedText(rest, 0), PaddedText(data, 0))
    while at < block.size:  # it is enough to look at one byte in each stretch of LEAST_RUN
        start = at
        while start > end and VALUES[text[start - 1]] != NO_DIGIT:
            start -= 1
        start += start > end and text[start - 1] == c"\\"  # the letter of an escape is no digit
        run = take_run(text + start, text + block.size, data + parts.data.size)
        end = start + printed_size(run)
        if 4 * run.n_groups >= LEAST_RUN and has_both_cases(text + start, end - start):
            run.gap = start - done
            memcpy(rest + parts.rest.size, text + done, run.gap)
            runs[parts.n_runs], done = run, end
            parts.n_runs += 1
            parts.rest.size += run.gap
            parts.data.size += 3 * run.n_groups
        at = max(at, end) + LEAST_RUN
    memcpy(rest + parts.rest.size, text + done, block.size - done)
    parts.rest.size += block.size - done
    memset(rest + parts.rest.size, 0, SLACK)
    memset(data + parts.data.size, 0, SLACK)
    return parts.data.size >= block.size // LEAST_SHARE
