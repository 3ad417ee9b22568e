# Looks at a few lines from all over a text, to tell whether it is a table or a log.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memset

from ...codecs.fastest.records cimport MOST_COLUMNS
from ...runtime.sorting cimport sort_by_insertion
from .cells cimport NO_SPLITTER, TABLE_SPLITTER, CellSplitter
from .masks cimport PaddedText
from .numerals cimport is_clock

cdef enum:
    MOST_LINES = 24
    LEAST_LINES = 4
    LONGEST_LINE = 1 << 16
    N_DELIMITERS = 6
    N_SURE_DELIMITERS = 4  # the others are common in any text
    N_LABELS = 9           # fields at the start of a row of a matrix, as in VCF
    SURE_FIELDS = 4
    MANY_FIELDS = 32
    CLOCK_REACH = 80


cdef struct LineSample:
    uint32_t count
    uint32_t size     # in bytes
    uint32_t n_fastq
    uint32_t n_timed  # with a clock near their start
    uint64_t fields[N_DELIMITERS][MOST_LINES]


cdef inline uint8_t delimiter_at(int place) noexcept nogil:
    """Semicolons come before commas, since such a table's numbers may have decimal commas."""
    return (<const char*>b"\t;,|: ")[place]


cdef inline const uint8_t* next_line(const uint8_t* at, const uint8_t* end) noexcept nogil:
    """Or the end, if no line starts nearby."""
    at = <const uint8_t*>memchr(at, c"\n", min(end - at, LONGEST_LINE))
    return at + 1 if at else end


cdef inline bint is_in_fastq(const uint8_t* line, const uint8_t* end) noexcept nogil:
    cdef uint8_t firsts[6]
    cdef int i
    for i in range(6):
        firsts[i], line = line[0], next_line(line, end)
        if i >= 2 and firsts[i - 2] == c"@" and firsts[i] == c"+":
            return True
    return False


cdef inline bint shows_clock(const uint8_t* line, const uint8_t* end) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(min(end - line, CLOCK_REACH)):
        if line[i + 2] == c":" and is_clock(line + i):
            return True
    return False


cdef inline const uint8_t* count_fields(
    const uint8_t* row, const uint8_t* end, LineSample* lines
) noexcept nogil:
    """Return the end of the row, which a line break in a quoted field is not."""
    cdef uint32_t counts[256]
    cdef const uint8_t* at = row
    cdef bint is_quoted = False, is_field = False
    cdef int i
    memset(counts, 0, sizeof(counts))
    end = min(end, row + LONGEST_LINE)
    while at < end and (at[0] != c"\n" or is_quoted and is_field):
        if at[0] == c'"':
            is_quoted = not is_quoted
            is_field = at == row or (at - 1)[0] in b'\t,;|"'
        counts[at[0]] += not is_quoted
        at += 1
    for i in range(N_DELIMITERS):
        lines.fields[i][lines.count] = counts[delimiter_at(i)] + 1
    return at + (at < end)


cdef inline void sample_lines(PaddedText text, bint in_a_row, LineSample* lines) noexcept nogil:
    """From all over the text, or `in_a_row` from its middle. Those of JSON are left out."""
    cdef const uint8_t* end = text.start + text.size
    cdef const uint8_t* after = next_line(text.start + text.size // 2, end)
    cdef const uint8_t* line
    cdef uint64_t i
    lines.count = lines.size = lines.n_fastq = lines.n_timed = 0
    for i in range(MOST_LINES):
        if lines.count >= LEAST_LINES and lines.size > 4096 + text.size // 64:
            break
        line = after if in_a_row else next_line(
            text.start + text.size * (7 * i % MOST_LINES) // MOST_LINES, end
        )
        if line[0] == c"{" or next_line(line, end) == end:
            continue
        after = count_fields(line, end, lines)
        lines.n_fastq += is_in_fastq(line, end)
        lines.n_timed += shows_clock(line, after)
        lines.count, lines.size = lines.count + 1, lines.size + (after - line)


cdef inline uint32_t usual_fields(LineSample* lines, int place, bint is_ragged) noexcept nogil:
    """How many most lines have with a delimiter, or 0 if they disagree. Tabs need only be there.

    The rows of a ragged table may lack up to half of their fields.
    """
    cdef uint64_t* fields = lines.fields[place]
    sort_by_insertion(fields, lines.count)
    cdef uint32_t n_odd = lines.count // 6
    cdef uint32_t fewest = fields[n_odd], most = fields[lines.count - 1 - n_odd]
    if fewest == most or fewest >= SURE_FIELDS and (
        delimiter_at(place) == c"\t" or is_ragged and most <= 2 * fewest
    ):
        return fewest
    return 0


cdef inline CellSplitter find_table(
    LineSample* lines, uint64_t text_size, bint is_ragged
) noexcept nogil:
    """By the first delimiter that surely makes one, or else by the first that may."""
    cdef int chosen = -1, i
    if lines.count < LEAST_LINES:
        return CellSplitter(NO_SPLITTER, 0, 0, 0)
    if 2 * lines.n_fastq > lines.count:
        return CellSplitter(TABLE_SPLITTER, c"\n", 4, 4)
    cdef uint32_t n_fields
    for i in range(N_SURE_DELIMITERS if is_ragged else N_DELIMITERS):
        n_fields = usual_fields(lines, i, is_ragged)
        if i < N_SURE_DELIMITERS and n_fields >= SURE_FIELDS:
            chosen = i
            break
        if chosen < 0 and n_fields > 1U + (i >= N_SURE_DELIMITERS):
            chosen = i
    if chosen < 0:
        return CellSplitter(NO_SPLITTER, 0, 0, 0)
    n_fields = min(lines.fields[chosen][lines.count - 1] + 2, <uint64_t>MOST_COLUMNS // 2 - 1)
    if n_fields > MANY_FIELDS and text_size * lines.count // lines.size < 8 * n_fields:
        n_fields = N_LABELS + 1  # there are too few rows to give each field a column
    return CellSplitter(TABLE_SPLITTER, delimiter_at(chosen), 1, n_fields)
