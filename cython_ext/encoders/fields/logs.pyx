"""Splits log lines into templates and variables.

A first pass sorts the lines into families, which have the same punctuation and mostly the same
words, and counts the tokens that each place in a family takes. A second pass makes a cell of each
token that varies. The words and marks just before a cell name its column.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from ...mixing.bit_coder cimport tick
from ...mixing.hashing cimport combine, table_bits
from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap
from .letters cimport behind, hash_text, is_alphanumeric, is_digit, is_hex, is_letter
from .readings cimport DAY_FIRST, N_DATE_ORDERS, Reading, clear
from .sheet cimport Sheet
from .times cimport scan_time

cdef enum:
    MOST_TOKENS = 64  # in a record. A longer line goes on in the next
    FEW_WORDS = 3     # a place with more becomes a variable
    MOST_RIVALS = 24  # families that a line is compared with
    LEAST_ID = 16     # hexadecimal digits


cdef enum:  # the kinds of token
    PLAIN
    NUMBERED  # it has a digit
    STAMP


cdef struct Token:
    const uint8_t* start
    const uint8_t* end
    uint32_t hash
    uint32_t kind
    uint32_t marks  # a hash of those before it


cdef struct Place:
    uint32_t hashes[FEW_WORDS]
    uint32_t count  # of distinct tokens, up to FEW_WORDS + 1
    bint is_plain   # so far


cdef struct Family:
    uint32_t first_place
    uint32_t n_places
    uint32_t rival  # an older one with the same punctuation


cdef const uint8_t* skip_hex_id(const uint8_t* at) noexcept nogil:
    """The end of a long hexadecimal id or a UUID, or NULL."""
    cdef const uint8_t* end = at
    cdef int n_letters = 0
    while is_hex(end[0]) or end[0] == c"-" and end - at in (8, 13, 18, 23):
        n_letters += is_letter(end[0])
        end += 1
    return end if end - at >= LEAST_ID and n_letters and not is_letter(end[0]) else NULL


cdef const uint8_t* skip_address(const uint8_t* at) noexcept nogil:
    cdef int part, count
    for part in range(4):
        count = 0
        while is_digit(at[count]):
            count += 1
        if not 1 <= count <= 3 or (part < 3) != (at[count] == c"." and is_digit(at[count + 1])):
            return NULL
        at += count + 1
    return at - 1


cdef const uint8_t* skip_stamp(const uint8_t* at, const uint8_t* end) noexcept nogil:
    cdef Reading reading
    cdef const uint8_t* after
    cdef uint32_t order
    if is_digit(at[0]):
        if not (at[1] in b":/-" or at[2] in b":/-. " or at[4] in b"/-."):
            return NULL
    elif not (c"A" <= at[0] <= c"W" and at[3] in b" ,"):
        return NULL
    for order in range(N_DATE_ORDERS):
        clear(&reading)
        after = scan_time(at, end, order * DAY_FIRST, &reading)
        if after and not is_digit(after[0]) and not (after[0] == c"." and is_digit(after[1])):
            return after
        if at[2] not in b"/-.":
            break
    return NULL


cdef inline bint take_whole(const uint8_t* at, const uint8_t* end, Token* token) noexcept nogil:
    """Take a value that keeps together whatever surrounds it."""
    token.end, token.kind = skip_stamp(at, end), STAMP
    if token.end == NULL and is_hex(at[0]):
        token.end, token.kind = skip_address(at), NUMBERED
        if token.end == NULL:
            token.end = skip_hex_id(at)
    return token.end != NULL


cdef const uint8_t* take_token(
    const uint8_t* at, const uint8_t* end, const bint* in_token, Token* token
) noexcept nogil:
    cdef Token inner
    cdef bint has_digit = False
    token.start = at
    if not take_whole(at, end, token):
        while True:
            while is_alphanumeric(at[0]):
                has_digit |= is_digit(at[0])
                at += 1
            if not (in_token[at[0]] or at[0] == c":" and is_letter(at[1])):
                break
            at += 1
            if (not (behind(at, 1) == c"." and has_digit) and is_hex(at[0])
                    and take_whole(at, end, &inner)):
                break
        for _ in range(3):
            at -= at - 1 > token.start and behind(at, 1) in b".:"
        token.end, token.kind = at, NUMBERED if has_digit else PLAIN
    token.hash = hash_text(token.start, token.end)
    return token.end


@cython.final
cdef class LogSplitter:
    cdef Sheet sheet
    cdef bint in_token[256]
    cdef Token tokens[MOST_TOKENS]
    cdef uint32_t n_tokens
    cdef uint32_t shape    # a hash of the record's punctuation
    cdef IntMap shapes     # a number for each, from 1
    cdef Buffer newest     # family, by the number of a shape
    cdef Buffer families, places
    cdef Buffer lineage    # the family of each record
    cdef Buffer restless   # by hash: whether the token was seen in a place that varies
    cdef int shift

    def __cinit__(self, Sheet sheet, bytes joiners):
        for byte in range(256):
            self.in_token[byte] = byte >= 0x80 or is_alphanumeric(byte) or byte in joiners
        self.sheet, self.shapes = sheet, IntMap()
        self.newest, self.families, self.places = Buffer(), Buffer(), Buffer()
        self.lineage, self.restless = Buffer(), Buffer()
        self.families.reset(1, sizeof(Family))
        self.places.reserve(1, sizeof(Place))
        self.shift = 32 - table_bits(sheet.plan.size, 10, 22)
        self.restless.reset(1 << (32 - self.shift), 1)

    cdef const uint8_t* read_record(self, const uint8_t* at) noexcept nogil:
        """Return its end."""
        cdef uint32_t marks
        self.n_tokens = self.shape = 0
        while True:
            marks = 0
            while not self.in_token[at[0]] and at[0] != c"\n":
                if at[0] != c" " or at[1] != c" ":  # padding varies with the values
                    marks = marks * 31 + at[0]
                at += 1
            self.shape = combine(self.shape, marks)
            if at[0] == c"\n" or self.n_tokens == MOST_TOKENS:
                return at + (at[0] == c"\n")
            self.tokens[self.n_tokens].marks = marks
            at = take_token(at, self.sheet.end, self.in_token, self.tokens + self.n_tokens)
            self.n_tokens += 1

    cdef inline Place* places_of(self, uint32_t family) noexcept nogil:
        return <Place*>self.places.data + (<Family*>self.families.data)[family].first_place

    cdef inline char* restless_at(self, uint32_t hash) noexcept nogil:
        return self.restless.data + (combine(0, hash) >> self.shift)

    cdef int likeness(self, const Place* places) noexcept nogil:
        """Words in common, less a weight of those that differ."""
        cdef int likeness = 0
        cdef uint32_t i
        for i in range(self.n_tokens):
            if self.tokens[i].kind == PLAIN and self.tokens[i].hash == places[i].hashes[0]:
                likeness += 2
            elif places[i].count <= FEW_WORDS and (
                self.tokens[i].kind == PLAIN or places[i].is_plain
            ):
                likeness -= 2
        return likeness

    cdef int find_family(self) except -1 nogil:
        cdef uint32_t shape = self.shapes.get(self.shape), best = 0
        if shape == 0:
            shape = self.shapes.size + 1
            self.shapes.add(self.shape, shape)
            self.newest.hold(shape + 1, sizeof(uint32_t))
        cdef uint32_t* newest = <uint32_t*>self.newest.data + shape
        cdef uint32_t rival = newest[0]
        cdef int most = -1, likeness
        for _ in range(MOST_RIVALS):
            if rival == 0:
                break
            if (<Family*>self.families.data)[rival].n_places == self.n_tokens:
                likeness = self.likeness(self.places_of(rival))
                if likeness > most:
                    best, most = rival, likeness
            rival = (<Family*>self.families.data)[rival].rival
        if best == 0:
            best = self.families.size // sizeof(Family)
            (<Family*>self.families.extend(1, sizeof(Family)))[0] = Family(
                self.places.size // sizeof(Place), self.n_tokens, newest[0]
            )
            self.places.extend(self.n_tokens, sizeof(Place))
            newest[0] = best
        return best

    cdef void count_tokens(self, Place* places) noexcept nogil:
        cdef uint32_t i, known
        cdef Place* place
        for i in range(self.n_tokens):
            place, known = places + i, 0
            while known < min(place.count, <uint32_t>FEW_WORDS) and (
                place.hashes[known] != self.tokens[i].hash
            ):
                known += 1
            place.is_plain = self.tokens[i].kind == PLAIN and (place.is_plain or place.count == 0)
            if known == place.count:
                if known < FEW_WORDS:
                    place.hashes[known] = self.tokens[i].hash
                place.count += 1
            if place.count > 1 and self.tokens[i].kind != PLAIN:
                self.restless_at(place.hashes[0])[0] = True
                self.restless_at(self.tokens[i].hash)[0] = True

    cdef int add_cells(self, const Place* places) except -1 nogil:
        cdef uint32_t key = 0, i
        cdef bint has_stamp = False
        cdef const Token* token
        cdef const uint8_t* start
        for i in range(self.n_tokens):
            token = self.tokens + i
            key = combine(key, token.marks)
            if token.kind == STAMP and not has_stamp:  # all lines share one column for their times
                key, has_stamp = STAMP, True
            if token.kind == STAMP or places[i].count > FEW_WORDS or (
                token.kind == NUMBERED and self.restless_at(token.hash)[0]
            ):
                start = token.start
                while start - 2 >= self.sheet.taken and memcmp(start - 2, b"  ", 2) == 0:
                    start -= 1
                self.sheet.add_cell(start, token.end, key)
            else:
                key = token.hash
        return 0

    cdef int split(self) except -1 nogil:
        cdef const uint8_t* at = self.sheet.start
        cdef uint32_t family
        while at < self.sheet.end:
            tick(self.sheet.coder)
            at = self.read_record(at)
            family = self.find_family()
            self.count_tokens(self.places_of(family))
            (<uint32_t*>self.lineage.extend(1, sizeof(uint32_t)))[0] = family
        at = self.sheet.start
        for family in (<uint32_t*>self.lineage.data)[:self.lineage.size // sizeof(uint32_t)]:
            at = self.read_record(at)
            self.add_cells(self.places_of(family))
            self.sheet.end_record(at)
        return 0


def split_log(Sheet sheet not None, bytes joiners not None):
    """`joiners` are the marks that a token may hold."""
    cdef LogSplitter splitter = LogSplitter(sheet, joiners)
    sheet.is_log = True
    with nogil:
        splitter.split()
