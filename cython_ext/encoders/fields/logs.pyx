"""Splits log lines into templates and variables, in the manner of the Drain log parser.

A first pass clusters the lines that have the same punctuation and mostly the same words, and counts
the tokens that each place in a cluster takes. A second pass makes a cell of each token that varies.
The words and marks just before a cell name its column.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from ...mixing.bit_coder cimport tick
from ...mixing.hashing cimport combine, table_bits
from ...runtime.buffer cimport Buffer
from ...runtime.int_map cimport IntMap
from .letters cimport behind, hash_text, is_alphanumeric, is_digit, is_hex, is_letter
from .parsed_numbers cimport DAY_FIRST, N_DATE_ORDERS, ParsedNumber, clear
from .sheet cimport Sheet
from .times cimport scan_time

cdef enum:
    MOST_TOKENS = 64  # in a record. A longer line goes on in the next
    FEW_WORDS = 3     # a place with more becomes a variable
    MOST_COMPARED = 24  # clusters that a line is compared with
    LEAST_ID = 16     # hexadecimal digits


cdef enum:  # the kinds of token
    PLAIN
    NUMBERED  # it has a digit
    STAMP


cdef struct LogToken:
    const uint8_t* start
    const uint8_t* end
    uint32_t hash
    uint32_t kind
    uint32_t marks  # a hash of those before it


cdef struct TokenColumn:
    uint32_t hashes[FEW_WORDS]
    uint32_t count  # of distinct tokens, up to FEW_WORDS + 1
    bint is_plain   # so far


cdef struct LineCluster:
    uint32_t first_place
    uint32_t n_places
    uint32_t older  # an older one with the same punctuation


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
    cdef ParsedNumber parsed
    cdef const uint8_t* after
    cdef uint32_t order
    if is_digit(at[0]):
        if not (at[1] in b":/-" or at[2] in b":/-. " or at[4] in b"/-."):
            return NULL
    elif not (c"A" <= at[0] <= c"W" and at[3] in b" ,"):
        return NULL
    for order in range(N_DATE_ORDERS):
        clear(&parsed)
        after = scan_time(at, end, order * DAY_FIRST, &parsed)
        if after and not is_digit(after[0]) and not (after[0] == c"." and is_digit(after[1])):
            return after
        if at[2] not in b"/-.":
            break
    return NULL


cdef inline bint take_whole(const uint8_t* at, const uint8_t* end, LogToken* token) noexcept nogil:
    """Take a value that keeps together whatever surrounds it."""
    token.end, token.kind = skip_stamp(at, end), STAMP
    if token.end == NULL and is_hex(at[0]):
        token.end, token.kind = skip_address(at), NUMBERED
        if token.end == NULL:
            token.end = skip_hex_id(at)
    return token.end != NULL


cdef const uint8_t* take_token(
    const uint8_t* at, const uint8_t* end, const bint* in_token, LogToken* token
) noexcept nogil:
    cdef LogToken inner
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
    cdef LogToken tokens[MOST_TOKENS]
    cdef uint32_t n_tokens
    cdef uint32_t shape    # a hash of the record's punctuation
    cdef IntMap shapes     # a number for each, from 1
    cdef Buffer newest     # cluster, by the number of a shape
    cdef Buffer clusters, places
    cdef Buffer assigned   # the cluster of each record
    cdef Buffer varying   # by hash: whether the token was seen in a place that varies
    cdef int shift

    def __cinit__(self, Sheet sheet, bytes joiners):
        for byte in range(256):
            self.in_token[byte] = byte >= 0x80 or is_alphanumeric(byte) or byte in joiners
        self.sheet, self.shapes = sheet, IntMap()
        self.newest, self.clusters, self.places = Buffer(), Buffer(), Buffer()
        self.assigned, self.varying = Buffer(), Buffer()
        self.clusters.reset(1, sizeof(LineCluster))
        self.places.reserve(1, sizeof(TokenColumn))
        self.shift = 32 - table_bits(sheet.plan.size, 10, 22)
        self.varying.reset(1 << (32 - self.shift), 1)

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

    cdef inline TokenColumn* places_of(self, uint32_t cluster) noexcept nogil:
        cdef LineCluster* clusters = <LineCluster*>self.clusters.data
        return <TokenColumn*>self.places.data + clusters[cluster].first_place

    cdef inline char* varying_at(self, uint32_t hash) noexcept nogil:
        return self.varying.data + (combine(0, hash) >> self.shift)

    cdef int similarity(self, const TokenColumn* places) noexcept nogil:
        """Words in common, less a weight of those that differ."""
        cdef int similarity = 0
        cdef uint32_t i
        for i in range(self.n_tokens):
            if self.tokens[i].kind == PLAIN and self.tokens[i].hash == places[i].hashes[0]:
                similarity += 2
            elif places[i].count <= FEW_WORDS and (
                self.tokens[i].kind == PLAIN or places[i].is_plain
            ):
                similarity -= 2
        return similarity

    cdef int find_cluster(self) except -1 nogil:
        cdef uint32_t shape = self.shapes.get(self.shape), best = 0
        if shape == 0:
            shape = self.shapes.size + 1
            self.shapes.add(self.shape, shape)
            self.newest.hold(shape + 1, sizeof(uint32_t))
        cdef uint32_t* newest = <uint32_t*>self.newest.data + shape
        cdef uint32_t older = newest[0]
        cdef int most = -1, similarity
        for _ in range(MOST_COMPARED):
            if older == 0:
                break
            if (<LineCluster*>self.clusters.data)[older].n_places == self.n_tokens:
                similarity = self.similarity(self.places_of(older))
                if similarity > most:
                    best, most = older, similarity
            older = (<LineCluster*>self.clusters.data)[older].older
        if best == 0:
            best = self.clusters.size // sizeof(LineCluster)
            (<LineCluster*>self.clusters.extend(1, sizeof(LineCluster)))[0] = LineCluster(
                self.places.size // sizeof(TokenColumn), self.n_tokens, newest[0]
            )
            self.places.extend(self.n_tokens, sizeof(TokenColumn))
            newest[0] = best
        return best

    cdef void count_tokens(self, TokenColumn* places) noexcept nogil:
        cdef uint32_t i, known
        cdef TokenColumn* place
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
                self.varying_at(place.hashes[0])[0] = True
                self.varying_at(self.tokens[i].hash)[0] = True

    cdef int add_cells(self, const TokenColumn* places) except -1 nogil:
        cdef uint32_t key = 0, i
        cdef bint has_stamp = False
        cdef const LogToken* token
        cdef const uint8_t* start
        for i in range(self.n_tokens):
            token = self.tokens + i
            key = combine(key, token.marks)
            if token.kind == STAMP and not has_stamp:  # all lines share one column for their times
                key, has_stamp = STAMP, True
            if token.kind == STAMP or places[i].count > FEW_WORDS or (
                token.kind == NUMBERED and self.varying_at(token.hash)[0]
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
        cdef uint32_t cluster
        while at < self.sheet.end:
            tick(self.sheet.coder)
            at = self.read_record(at)
            cluster = self.find_cluster()
            self.count_tokens(self.places_of(cluster))
            (<uint32_t*>self.assigned.extend(1, sizeof(uint32_t)))[0] = cluster
        at = self.sheet.start
        for cluster in (<uint32_t*>self.assigned.data)[:self.assigned.size // sizeof(uint32_t)]:
            at = self.read_record(at)
            self.add_cells(self.places_of(cluster))
            self.sheet.end_record(at)
        return 0


def split_log(Sheet sheet not None, bytes joiners not None):
    """`joiners` are the marks that a token may hold."""
    cdef LogSplitter splitter = LogSplitter(sheet, joiners)
    sheet.is_log = True
    with nogil:
        splitter.split()
