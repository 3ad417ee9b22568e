"""Reads a few lines, to say which splitter suits a block, if any does."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset

from .letters cimport behind, is_alphanumeric, is_digit, is_letter
from .parsed_numbers cimport ParsedNumber, clear
from .times cimport scan_time

cdef enum:
    N_SPOTS = 5
    LINES_PER_SPOT = 8
    N_DELIMITERS = 4
    LONG_LINE_SAMPLE = 4096       # bytes of a long line
    STAMP_REACH = 64    # a log's line has its time within so many bytes
    WORDY_FIELD = 20    # bytes. A table with times and such fields is rather a log

cdef const uint8_t* DELIMITERS = b"\t;|,"  # the comma comes last, as it may be a decimal point


cdef struct LineStats:
    uint32_t n_lines, n_bytes, n_digits, n_controls
    uint32_t n_json, n_inserts, n_stamped
    uint32_t n_same_openings                # lines with digits that start as an earlier one does
    uint64_t openings[N_SPOTS * LINES_PER_SPOT]
    uint32_t n_pairs                 # of lines that follow each other
    uint32_t n_steady[N_DELIMITERS]  # pairs with as many of the delimiter, and some
    uint32_t n_fields[N_DELIMITERS]
    uint32_t last[N_DELIMITERS]


cdef bint has_stamp(const uint8_t* start, const uint8_t* end) noexcept nogil:
    cdef ParsedNumber parsed
    cdef const uint8_t* at = start
    while at < min(end, start + STAMP_REACH):
        if is_digit(at[0]) and (at == start or not is_digit(behind(at, 1))):
            clear(&parsed)
            if scan_time(at, end, 0, &parsed) >= at + 7:
                return True
        at += 1
    return False


cdef bint repeats_opening(
    LineStats* stats, const uint8_t* start, const uint8_t* end
) noexcept nogil:
    """Whether the line opens with the same words as one before it, as a program's messages do."""
    cdef uint64_t* opening = stats.openings + stats.n_lines
    cdef uint32_t i
    if end - start < 2 * sizeof(uint64_t) or not is_letter(start[0]):
        return False
    memcpy(opening, start, sizeof(uint64_t))
    for i in range(stats.n_lines):
        if stats.openings[i] == opening[0]:
            return True
    return False


cdef void count_line(
    LineStats* stats, const uint8_t* start, const uint8_t* end, bint follows
) noexcept nogil:
    cdef uint32_t[N_DELIMITERS] counts = [0, 0, 0, 0]
    cdef uint32_t n_digits = 0, n_keys = 0, i
    cdef bint quoted = False
    cdef const uint8_t* at = start
    while at < end:
        n_digits += is_digit(at[0])
        if not is_alphanumeric(at[0]) and at[0] != c" ":
            quoted ^= at[0] == c'"'
            n_keys += at[0] == c":" and at > start and behind(at, 1) == c'"'
            stats.n_controls += at[0] < 8
            for i in range(N_DELIMITERS):
                counts[i] += at[0] == DELIMITERS[i] and not quoted
        at += 1
    at = start
    while at + 1 < end and at[0] in b" \t":
        at += 1
    stats.n_same_openings += repeats_opening(stats, start, end) and n_digits > 0
    stats.n_lines += 1
    stats.n_pairs += follows
    stats.n_bytes += end - start
    stats.n_digits += n_digits
    stats.n_json += n_keys > 0 and at[0] in b'{["' or end - at <= 3 and at[0] in b"{}[]"
    stats.n_inserts += end - at > 12 and (
        memcmp(at, b"INSERT INTO ", 12) == 0 or memcmp(at, b"insert into ", 12) == 0
        or at[0] == c"(" and counts[3] > 1 and (behind(end, 2) == c")" or behind(end, 3) == c")")
    )
    stats.n_stamped += n_digits >= 5 and has_stamp(start, end)
    for i in range(N_DELIMITERS):
        stats.n_steady[i] += follows and 0 < counts[i] == stats.last[i]
        stats.n_fields[i] += counts[i] + 1
        stats.last[i] = counts[i]


cdef void count_lines(
    LineStats* stats, const uint8_t* at, const uint8_t* end, size_t enough
) noexcept nogil:
    """Count the whole lines after `at`: two, and more until they have `enough` bytes."""
    cdef const uint8_t* line_end = <const uint8_t*>memchr(at, c"\n", end - at)
    cdef const uint8_t* start = line_end
    cdef int n_lines = 0
    while line_end and n_lines < LINES_PER_SPOT and (n_lines < 2 or line_end - start < enough):
        at = line_end + 1
        line_end = <const uint8_t*>memchr(at, c"\n", end - at)
        if line_end and line_end - at > 1:
            count_line(stats, at, line_end, n_lines > 0)
            n_lines += 1


def survey_long_line(bytes piece):
    """Minified JSON and MySQL's dumps have few line ends, or none."""
    if piece.count(b'":') > 8 or piece.count(b"],[") > 8:
        return "json"
    return "dump" if piece.count(b"),(") > 3 else None


def survey(const uint8_t[::1] block not None):
    """"json", "dump", "log", a delimiter as an int, or None."""
    cdef size_t size = block.shape[0], spacing = size // N_SPOTS
    cdef LineStats seen
    cdef int i, best = 0
    memset(&seen, 0, sizeof(seen))
    for i in range(N_SPOTS):
        count_lines(&seen, &block[0] + i * spacing + spacing // 4, &block[0] + (i + 1) * spacing,
                    size // 128)
    if seen.n_pairs == 0:
        return survey_long_line(bytes(block[size // 2:size // 2 + LONG_LINE_SAMPLE]))
    if 50 * seen.n_controls > seen.n_bytes:
        return None
    if 2 * seen.n_json > seen.n_lines:
        return "json"
    if 4 * seen.n_inserts > seen.n_lines:
        return "dump"
    for i in range(1, N_DELIMITERS):
        if 4 * seen.n_steady[i] > 5 * seen.n_steady[best] or (
            seen.n_steady[i] >= seen.n_steady[best] and seen.n_fields[i] > 2 * seen.n_fields[best]
        ):
            best = i
    cdef bint is_stamped = 2 * seen.n_stamped > seen.n_lines
    if 3 * seen.n_steady[best] >= 2 * seen.n_pairs and not (
        is_stamped and seen.n_bytes > WORDY_FIELD * seen.n_fields[best]
    ):
        return DELIMITERS[best]
    is_repetitive = 5 * seen.n_same_openings > 2 * seen.n_lines
    if is_stamped or 6 * seen.n_digits > seen.n_bytes or is_repetitive:
        return "log"
    return None
