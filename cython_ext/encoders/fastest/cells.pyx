"""Finds the cells of a table, a log or a text with blobs in it, and the column of each."""

from libc.stdint cimport uint64_t
from libc.string cimport memchr

from ...codecs.fastest.bits cimport golden_hash, highest_bit, load64, lowest_bit, zero_bytes
from ...codecs.fastest.records cimport MOST_COLUMNS
from .fields cimport FieldPlan, closing_quote, plan_fields
from .masks cimport mark_bytes
from .numerals cimport CLOCK_SIZE, is_clock, is_digit

cdef enum:
    LONGEST_CELL = (1 << 16) - 1
    LONGEST_BLOB = 1 << 12
    DATE_SIZE = 11       # as in 2026-01-31T, before a clock
    KEY_BITS = 13
    MOST_PROBES = 16
    LONGEST_CHAIN = 32   # after which its cells share a column
    LONGEST_MARK = 2
    LEAST_DOUBLE = 15
    LEAST_ID = 24        # bytes, which is more than a number has


cdef struct CellCursor:
    const uint8_t* text
    CellSpan* next
    CellSpan* end


cdef struct KeyedColumn:
    uint64_t key
    uint32_t column


cdef struct CellChain:
    # Cells with only marks or spaces between them, whose columns go by their place in the chain.
    uint64_t key    # of the latest cell's column
    uint32_t length
    bint is_list    # whether it follows a key of JSON, where quoted values share a column


cdef struct LogMaps:
    uint64_t* starts  # of what may be a cell: digits, quotes, and the ends of tags
    uint64_t* inside  # the bytes that a cell runs through


cdef inline void add_cell(
    CellCursor* cursor, size_t start, size_t end, size_t column
) noexcept nogil:
    cursor.next[0] = CellSpan(start, end - start, column)
    if cursor.next < cursor.end and end - start <= LONGEST_CELL:
        cursor.next += 1


cdef inline bint starts_clock(const uint8_t* at) noexcept nogil:
    """In 2026:10:05:03, the clock is the last three parts."""
    return is_clock(at) and not (at[CLOCK_SIZE] == c":" and is_digit(at[CLOCK_SIZE + 1]))


cdef inline size_t skip_clock(const uint8_t* text, size_t at) noexcept nogil:
    at += CLOCK_SIZE
    if (text[at] == c"." or text[at] == c",") and is_digit(text[at + 1]):
        at += 2
        while is_digit(text[at]):
            at += 1
    return at


cdef inline bint has_clock(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    return start + DATE_SIZE + CLOCK_SIZE <= end and is_clock(text + start + DATE_SIZE)


cdef inline bint has_residue(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    """Whether it is a short decimal that was printed as a double, like 0.30000000000000004."""
    if end - start < LEAST_DOUBLE:
        return False
    cdef uint64_t run = load64(text + end - 8) & 0xFFFFFFFFFFULL
    return (run == 0x3030303030ULL or run == 0x3939393939ULL) and (
        memchr(text + start, c".", end - start - 8) != NULL
    )


cdef inline void add_field(
    CellCursor* cursor, size_t start, size_t end, size_t column, size_t second_column
) noexcept nogil:
    """A clock after a date, or the residue of a double, is a second cell."""
    cdef const uint8_t* text = cursor.text
    cdef size_t cut = start + DATE_SIZE
    if end - start < LEAST_DOUBLE:
        add_cell(cursor, start, end, column)
    elif has_clock(text, start, end):
        add_cell(cursor, start, cut - 1, column)
        add_cell(cursor, cut, min(skip_clock(text, cut), end), second_column)
    elif has_residue(text, start, end):
        cut = end - 8
        while text[cut - 1] == text[end - 8] or text[cut - 1] == c"0":
            cut -= 1
        cut -= text[cut - 1] == c"."
        add_cell(cursor, start, cut, column)
        add_cell(cursor, cut, end, second_column)
    else:
        add_cell(cursor, start, end, column)


cdef uint32_t split_table(
    CellCursor* shared, const uint64_t* stops, size_t size, CellSplitter splitter,
    const FieldPlan* plans,
) noexcept nogil:
    """Return the number of columns."""
    cdef CellCursor cursor = shared[0]
    cdef const uint8_t* text = cursor.text
    cdef const FieldPlan* field = plans
    cdef const FieldPlan* last = plans + splitter.n_columns - 1
    cdef size_t start = 0, line = 0, closed = 0, end, stop, i
    cdef bint ends_line
    cdef uint64_t word
    for i in range(size // 64 + 1):
        word = stops[i]
        while word:
            end = stop = 64 * i + lowest_bit(word)
            word &= word - 1
            if stop < closed:
                continue
            ends_line = text[stop] == c"\n"
            if ends_line or not field.joins_next:
                if ends_line:
                    end -= end > start and text[end - 1] == c"\r"
                if field.drops_quotes and closed > start:
                    start, end = start + 1, closed
                add_field(&cursor, start, end, field.column, splitter.n_columns + field.column)
                start = stop + 1
            field, line = field + (field < last), line + ends_line
            if line == splitter.n_lines:
                field, line = plans, 0
            if text[stop + 1] == c'"' and splitter.n_lines == 1:
                closed = closing_quote(PaddedText(text, size), stop + 1, splitter.delimiter)
    shared[0] = cursor
    return 2 * splitter.n_columns + 1


cdef inline size_t next_bit(const uint64_t* bitmap, size_t at, uint64_t flip) noexcept nogil:
    """The first bit from `at` on that is set, once flipped. There must be one."""
    cdef uint64_t word = (bitmap[at // 64] ^ flip) >> at % 64
    while word == 0:
        at = at // 64 * 64 + 64
        word = bitmap[at // 64] ^ flip
    return at + lowest_bit(word)


cdef inline size_t run_start(const uint64_t* bitmap, size_t at, size_t least) noexcept nogil:
    """Where the run of set bits begins that `at` is in."""
    cdef uint64_t word = ~bitmap[at // 64] << 63 - at % 64
    while word == 0:
        if at // 64 * 64 <= least:
            return least
        at = at // 64 * 64 - 1
        word = ~bitmap[at // 64]
    return max(at + highest_bit(word) - 62, least)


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


cdef uint32_t split_log(
    CellCursor* shared, LogMaps maps, size_t size, KeyedColumn* keyed
) noexcept nogil:
    """A cell is a quoted value, or a word with a digit. The text before it names its column."""
    cdef CellCursor cursor = shared[0]
    cdef const uint8_t* text = cursor.text
    cdef size_t at = 0, taken = 0, start, end, column, second_column
    cdef uint32_t n_columns = 1
    cdef CellChain chain = CellChain(0, 0, False)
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
        follow_piece(&chain, text, taken, start)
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
        taken = end
    shared[0] = cursor
    return n_columns


cdef uint32_t split_blobs(CellCursor* cursor, const uint64_t* inside, size_t size) noexcept nogil:
    """It is enough to look at one byte in each stretch as long as the shortest blob."""
    cdef size_t at = 0, start, end = 0
    while at < size:
        if inside[at // 64] >> at % 64 & 1:
            start, end = run_start(inside, at, end), next_bit(inside, at, ~0ULL)
            while end - start >= LEAST_BLOB:
                add_cell(cursor, start, min(start + LONGEST_BLOB, end), 1)
                start = min(start + LONGEST_BLOB, end)
        at = max(at, end) + LEAST_BLOB
    return 2


cdef uint64_t* map_bytes(Arena arena, PaddedText text, const char* ranges) except NULL nogil:
    cdef size_t n_words = text.size // 64 + 1, done = 0
    cdef uint64_t* bitmap = <uint64_t*>arena.take(n_words, sizeof(uint64_t))
    while done < n_words:  # each range is a pass, so the text should stay in the cache
        mark_bytes(text.start + 64 * done, min(n_words - done, 256U), ranges, bitmap + done)
        done += 256
    return bitmap


cdef bint split_cells(
    Arena arena, PaddedText text, CellSplitter splitter, CellList* found
) except -1 nogil:
    cdef size_t most = text.size // 3
    found.cells = <CellSpan*>arena.take(most + 1, sizeof(CellSpan))
    cdef uint64_t top = arena.other.top
    cdef CellCursor cursor = CellCursor(text.start, found.cells, found.cells + most)
    cdef char[5] stops = [c"\n", c"\n", splitter.delimiter, splitter.delimiter, 0]
    cdef KeyedColumn* keyed
    cdef LogMaps maps
    if splitter.type == TABLE_SPLITTER:
        found.n_columns = split_table(
            &cursor, map_bytes(arena.other, text, stops), text.size, splitter,
            plan_fields(arena.other, text, splitter),
        )
    elif splitter.type == BLOB_SPLITTER:
        found.n_columns = split_blobs(
            &cursor, map_bytes(arena.other, text, blob_bytes()), text.size
        )
    else:
        maps.starts = map_bytes(arena.other, text, b"09\"\"''>>")
        maps.inside = map_bytes(arena.other, text, b"09AZaz-.__")
        maps.starts[text.size // 64] |= 1ULL << text.size % 64
        keyed = <KeyedColumn*>arena.other.zeros(1 << KEY_BITS, sizeof(KeyedColumn))
        found.n_columns = split_log(&cursor, maps, text.size, keyed)
    found.count = cursor.next - found.cells
    arena.other.release(top)
    arena.shrink(found.cells, found.count + 1, sizeof(CellSpan))
    return found.count < most
