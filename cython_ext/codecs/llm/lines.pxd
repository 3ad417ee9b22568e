# Where a lane is in its line. A transformer sees no columns, so it can only guess where the lines
# of a hard-wrapped text end.

from libc.stdint cimport uint8_t

cdef enum:
    N_LINES_KEPT = 8


cdef struct LineHistory:
    int column
    int[N_LINES_KEPT] lengths  # of the latest lines that were not empty
    int previous               # the length of the line before this one
    int width                  # the longest of `lengths`
    float regularity           # the share of `lengths` that is near `width`
    int word                   # letters since the last space


cdef inline void follow_line(LineHistory* lines, const uint8_t* text, size_t size) noexcept nogil:
    cdef size_t i
    for i in range(size):
        if text[i] == b"\n":
            end_line(lines)
        elif text[i] >> 6 != 2:  # or it goes on with a character of UTF-8
            lines.column += lines.column < 1000
            lines.word = 0 if text[i] == b" " else lines.word + (lines.word < 1000)


cdef inline void end_line(LineHistory* lines) noexcept nogil:
    cdef size_t i
    lines.previous, lines.column, lines.word = lines.column, 0, 0
    if lines.previous == 0:
        return
    lines.width, lines.regularity = lines.previous, 0
    for i in range(N_LINES_KEPT - 1, 0, -1):
        lines.lengths[i] = lines.lengths[i - 1]
        lines.width = max(lines.width, lines.lengths[i])
    lines.lengths[0] = lines.previous
    for i in range(N_LINES_KEPT):
        lines.regularity += <float>(lines.lengths[i] > lines.width - 10) / N_LINES_KEPT


cdef inline float ramp(int value, int low, int high) noexcept nogil:
    """From 0 at `low` to 1 at `high`."""
    return <float>(min(max(value, low), high) - low) / (high - low)


cdef inline void line_features(
    const LineHistory* lines, const uint8_t* text, size_t size, float* features
) noexcept nogil:
    """For a token with this `text`. The eight features are 0 on entry."""
    cdef int room = lines.width - lines.column, length = 0
    cdef float trust = 2 * lines.regularity
    cdef size_t i
    for i in range(size):
        if text[i] == b"\n":
            break
        length += text[i] >> 6 != 2
    if text[0] == b"\n":
        features[0] = 1
        features[1] = trust * ramp(room, 0, 6)
        features[2] = trust * ramp(room, 6, 16)
        features[3] = trust
    elif lines.column == lines.word and lines.previous > lines.width - 20:
        # Would this first word have fitted on the line before?
        room = lines.width - lines.previous - 1 - lines.column
        features[4] = trust * ramp(room - length, -2, 2)
        features[5] = trust * ramp(room - length, 0, 8)
    else:
        features[6] = trust * ramp(length - room, 0, 2)
        features[7] = trust * ramp(length - room, -4, 6) * (text[0] == b" ")
