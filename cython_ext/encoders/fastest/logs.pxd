# Finds the cells of a log, of JSON, of XML and of any other text that is no table.

from libc.stdint cimport SIZE_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from ...codecs.fastest.bits cimport golden_hash, highest_bit, load64, lowest_bit, zero_bytes
from ...codecs.fastest.records cimport MOST_COLUMNS
from .cursor cimport (
    CellCursor, add_cell, add_field, has_clock, has_residue, next_bit, run_start, skip_clock,
)
from .numerals cimport CLOCK_SIZE, is_clock, is_digit

cdef enum:
    KEY_BITS = 13
    MOST_PROBES = 16
    LONGEST_CHAIN = 32  # after which its cells share a column
    LONGEST_MARK = 2
    LEAST_SKIPPED = 8   # bytes in a piece
    LEAST_ID = 24       # bytes, which is more than a number has


cdef struct KeyedColumn:
    uint64_t key
    uint32_t column


cdef struct CellChain:
    # Cells with only marks or spaces between them, whose columns go by their place in the chain.
    uint64_t key    # of the latest cell's column
    uint32_t length
    bint is_list    # whether it follows a key of JSON, where quoted values share a column


cdef struct NextPiece:
    # The piece that last came after a cell of some column. If it comes again, it is skipped.
    uint32_t start
    uint32_t size
    bint opens_cell   # with its last byte, which is a quote or ends a tag
    CellChain chain   # after it


cdef struct LogMaps:
    uint64_t* starts  # of what may be a cell: digits, quotes, and the ends of tags
    uint64_t* inside  # the bytes that a cell runs through


cdef inline bint starts_clock(const uint8_t* at) noexcept nogil:
    """In 2026:10:05:03, the clock is the last three parts."""
    return is_clock(at) and not (at[CLOCK_SIZE] == c":" and is_digit(at[CLOCK_SIZE + 1]))


cdef inline uint32_t column_for(
    KeyedColumn* keyed, uint32_t* n_columns, uint64_t key
) noexcept nogil:
    """0 if there is no room for another."""
    cdef size_t slot = key >> 64 - KEY_BITS
    for _ in range(MOST_PROBES):
        if keyed[slot].column == 0 and n_columns[0] < MOST_COLUMNS:
            keyed[slot] = KeyedColumn(key, n_columns[0])
            n_columns[0] += 1
        if keyed[slot].key == key:
            return keyed[slot].column
        slot = (slot + 1) % (1 << KEY_BITS)
    return 0


cdef inline uint64_t tail_key(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    """A hash of the last 12 bytes of a piece, or of fewer if a line starts just before its end."""
    cdef size_t size = end - start
    cdef uint64_t last = load64(text + end - 8) if size >= 8 else (
        load64(text + start) << 8 << 56 - 8 * size
    )
    cdef uint64_t line_ends = zero_bytes(last ^ 0x0A0A0A0A0A0A0A0AULL)
    if line_ends:
        return golden_hash(last >> highest_bit(line_ends) - 7)
    cdef uint32_t earlier = load64(text + end - min(size, 12U)) if size > 8 else 0
    return golden_hash(last ^ last >> 32 ^ golden_hash(earlier) >> 24)


cdef inline size_t find_on_line(
    const uint8_t* text, size_t at, uint8_t byte, uint8_t other
) noexcept nogil:
    """The first place from `at` on that has either byte, or ends the line or the text.

    The two bytes may differ in one bit. It also stops at the bytes 2 and 8, which does no harm.
    """
    cdef uint64_t word, found, each = 0x0101010101010101ULL
    while True:
        word = load64(text + at)
        found = zero_bytes((word ^ byte * each) & ~((byte ^ other) * each))
        found |= zero_bytes(word & ~(c"\n" * each))
        if found:
            return at + lowest_bit(found) // 8
        at += 8


cdef inline size_t find_closing(const uint8_t* text, size_t start) noexcept nogil:
    """Where a value ends that follows a quote or a tag, or 0 if that opens none."""
    cdef uint8_t opening = text[start - 1]
    cdef size_t end
    if opening == c">":
        end = find_on_line(text, start, c"<", c">") if text[start] > c" " else start
        return end if end > start and text[end] == c"<" and text[end + 1] == c"/" else 0
    if start < 2 or text[start - 2] not in b": =,[({\t":
        return 0
    end = find_on_line(text, start, opening, opening)
    while text[end] == opening and (text[end - 1] == c"\\" or text[end + 1] == opening):
        end = find_on_line(text, end + 1 + (text[end - 1] != c"\\"), opening, opening)
    return end if text[end] == opening else 0


cdef inline bint is_name(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    """Like libgcc-12-dev or user7, which are not hexadecimal and end with no long number."""
    cdef const uint8_t* at = text + start
    return min(at[0], at[1], at[2]) >= c"a" and max(at[0], at[1], at[2]) > c"f" and not (
        is_digit(text[end - 1]) and is_digit(text[end - 2]) and is_digit(text[end - 3])
    )


cdef inline void start_chain(CellChain* chain, uint64_t key) noexcept nogil:
    chain.key, chain.length = key, 0


cdef inline bint is_quote(uint8_t byte) noexcept nogil:
    return (byte == c'"') | (byte == c"'")


cdef inline bint are_spaces(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    while start < end and text[start] == c" ":
        start += 1
    return start == end


cdef inline void follow_piece(
    CellChain* chain, const uint8_t* text, size_t start, size_t end
) noexcept nogil:
    """Find the key of the cell after a piece."""
    cdef size_t size = end - start
    cdef uint64_t link = 0
    if size > 2 and not chain.is_list:
        size -= is_quote(text[start]) + is_quote(text[end - 1])
    if not are_spaces(text, start, end):
        link = tail_key(text, start, end)
        if size > LONGEST_MARK or text[start] == c"\n" or text[start] == c"\r":
            if size > LONGEST_MARK + 2:
                chain.is_list = text[end - 3] == c":" or text[end - 4] == c":"
            start_chain(chain, link)
            return
    if chain.length < LONGEST_CHAIN:
        chain.key = golden_hash(chain.key >> 32 ^ link >> 8) + 1
        chain.length += 1


cdef inline bint comes_again(
    const uint8_t* text, size_t size, size_t at, const NextPiece* piece
) noexcept nogil:
    return piece.size >= LEAST_SKIPPED and at + piece.size < size and (
        load64(text + at + piece.size - 8) == load64(text + piece.start + piece.size - 8)
        and memcmp(text + at, text + piece.start, piece.size - 8) == 0
    )


cdef inline uint32_t split_log(
    CellCursor* shared, LogMaps maps, size_t size, KeyedColumn* keyed, NextPiece* nexts
) noexcept nogil:
    """A cell is a quoted value, or a word with a digit. The text before it names its column."""
    cdef CellCursor cursor = shared[0]
    cdef const uint8_t* text = cursor.text
    cdef size_t at = 0, taken = 0, start, end, column, second_column
    cdef uint32_t n_columns = 1
    cdef CellChain chain = CellChain(0, 0, False)
    cdef NextPiece* next = nexts
    cdef size_t skipped_to = SIZE_MAX
    while True:
        at = next_bit(maps.starts, at, 0)
        if at == size:
            break
        if not is_digit(text[at]):
            start = at = at + 1
            end = find_closing(text, start)
            if end == 0:
                continue
            at = end + 1
            if text[at] == c":":  # a key
                continue
        else:
            start, end = run_start(maps.inside, at, taken), next_bit(maps.inside, at, ~0ULL)
            if text[end] == c":" and end >= start + 2 and starts_clock(text + end - 2):
                if end <= start + 3:
                    start, end = end - 2, skip_clock(text, end - 2)
                else:
                    end -= 3
            end -= text[end - 1] == c"."
            at = max(end, at + 1)
        if start == skipped_to:
            chain = next.chain
        else:
            follow_piece(&chain, text, taken, start)
            next[0] = NextPiece(taken, start - taken, at > end, chain)
        if text[start + 2] == c":" and is_clock(text + start):
            start_chain(&chain, golden_hash(end - start))
        elif end - start >= LEAST_ID and at == end:  # one id may turn up in many places
            start_chain(&chain, golden_hash(end - start))
        elif at == end and end - start > 3 and is_name(text, start, end):  # and so may a name
            start_chain(&chain, golden_hash(1))
        column = column_for(keyed, &n_columns, chain.key)
        if has_clock(text, start, end) or has_residue(text, start, end):
            second_column = column_for(keyed, &n_columns, golden_hash(chain.key + 1))
            add_field(&cursor, start, end, column, second_column)
        else:
            add_cell(&cursor, start, end, column)
        taken, next, skipped_to = end, nexts + column, SIZE_MAX
        if comes_again(text, size, taken, next):
            skipped_to = taken + next.size
            at = skipped_to - next.opens_cell
    shared[0] = cursor
    return n_columns
