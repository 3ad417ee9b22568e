"""Decodes sequences of numbers, of which all else in a payload is made.

A sequence is stored as one list for each context. A list needs one table, which stays in the
cache, and its entries do not depend on each other. A second pass merges the lists.
"""

cimport cython
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from ...runtime.hints cimport prefetch, unlikely
from .bits cimport load64, select_below
from .side cimport MOST_BINS, MOST_PRECISION, SIZE, Bin, precision_for, reject

cdef enum:
    RING = 2 * N_RECENT  # more than N_RECENT, since a common literal spoils the oldest place

cdef uint64_t LEAST_STATE = 1ULL << 32


cdef struct DecodingSymbol:
    uint32_t entry  # for the first value of its bin
    uint32_t mask   # of the plain bits
    uint16_t start
    uint16_t frequency
    uint32_t width


cdef struct DecodingTable:
    uint16_t* slots  # the symbol of each
    DecodingSymbol* symbols
    uint32_t precision


@cython.final
cdef class StaticReader:
    def __cinit__(
        self, const uint8_t[::1] payload not None, size_t n_side, size_t block_size,
        Arena arena not None,
    ):
        """The payload's first `n_side` bytes are the side stream."""
        if not n_side + sizeof(self.states) <= <size_t>payload.shape[0]:
            reject(b"it is cut short")
        self.side = SideCoder(False, block_size)
        self.arena = arena
        cdef size_t n_rest = payload.shape[0] - n_side
        cdef uint8_t* side = <uint8_t*>self.arena.zeros(n_side, 1)
        cdef uint8_t* rest = <uint8_t*>self.arena.zeros(n_rest, 1)
        memcpy(side, &payload[0], n_side)
        memcpy(rest, &payload[n_side], n_rest)
        self.side.start(side, n_side)
        cdef int i
        for i in range(N_STATES):
            self.states[i] = load64(rest + 8 * i)
        self.at, self.end = rest + sizeof(self.states), rest + n_rest

    cdef int finish(self) except -1 nogil:
        cdef int i
        for i in range(N_STATES):
            if self.states[i] != LEAST_STATE or self.at != self.end:
                reject(b"its lists do not end with it")
        return 0


cdef inline uint32_t decode_entry(
    DecodingTable table, uint64_t* state, const uint8_t** at
) noexcept nogil:
    cdef uint64_t x = state[0]
    cdef uint32_t slot = x & (1U << table.precision) - 1
    cdef const DecodingSymbol* symbol = table.symbols + table.slots[slot]
    x = symbol.frequency * (x >> table.precision) + (slot - symbol.start)
    cdef uint32_t entry = symbol.entry + ((<uint32_t>x & symbol.mask) << TAG_BITS)
    x >>= symbol.width
    state[0] = select_below(x, 1ULL << 32, x << 32 | <uint32_t>load64(at[0]), x)
    at[0] += 4 * (x < 1ULL << 32)
    return entry


cdef int decode_list(StaticReader reader, DecodingTable table, Sequence out) except -1 nogil:
    cdef uint64_t a = reader.states[0], b = reader.states[1]
    cdef uint64_t c = reader.states[2], d = reader.states[3]
    cdef const uint8_t* at = reader.at
    cdef const uint8_t* end = reader.end
    cdef uint32_t* entry = out.entries
    cdef uint32_t* last = entry + out.count // N_STATES * N_STATES
    cdef uint32_t i
    while entry < last and at <= end:
        entry[0] = decode_entry(table, &a, &at)
        entry[1] = decode_entry(table, &b, &at)
        entry[2] = decode_entry(table, &c, &at)
        entry[3] = decode_entry(table, &d, &at)
        entry += N_STATES
    reader.states[0], reader.states[1], reader.states[2], reader.states[3] = a, b, c, d
    for i in range(out.count % N_STATES):
        last[i] = decode_entry(table, reader.states + i, &at)
    reader.at = at
    return reject(b"it is cut short") if at > end else 0


cdef void fill_table(
    DecodingTable table, Alphabet alphabet, const uint16_t* frequencies
) noexcept nogil:
    cdef uint32_t start = 0, n_symbols = 0, i
    cdef uint64_t four
    cdef uint16_t* slot
    cdef Bin bin
    for i in range(alphabet.count):
        if frequencies[i]:
            bin = alphabet.bins[i]
            table.symbols[n_symbols] = DecodingSymbol(
                bin.first << TAG_BITS | bin.tag, (1U << bin.width) - 1, start, frequencies[i],
                bin.width,
            )
            slot, four = table.slots + start, n_symbols * 0x0001000100010001ULL
            start += frequencies[i]
            while slot < table.slots + start:
                memcpy(slot, &four, 8)
                memcpy(slot + 4, &four, 8)
                slot += 8
            n_symbols += 1


cdef int read_alphabet(StaticReader reader, Alphabet* alphabet) except -1 nogil:
    alphabet.count = reader.side.code_number(SIZE, 0, MOST_BINS)
    alphabet.bins = <Bin*>reader.arena.zeros(alphabet.count, sizeof(Bin))
    return reader.side.code_widths(alphabet.bins, alphabet.count)


cdef inline Bin* put_tagged(Bin* out, Alphabet alphabet, uint8_t tag) noexcept nogil:
    cdef size_t i
    for i in range(alphabet.count):
        out[i] = Bin(alphabet.bins[i].first, alphabet.bins[i].width, tag)
    return out + alphabet.count


cdef int join_alphabets(
    Arena arena, Alphabet literals, Alphabet ages, Alphabet lengths, Alphabet* whole
) except -1 nogil:
    whole.count = literals.count + ages.count + N_COPY_TAGS * lengths.count
    if whole.count > MOST_BINS:
        reject(b"an alphabet is too large")
    whole.bins = <Bin*>arena.take(whole.count, sizeof(Bin))
    memcpy(whole.bins, literals.bins, literals.count * sizeof(Bin))
    cdef Bin* bin = put_tagged(whole.bins + literals.count, ages, RECENT)
    put_tagged(put_tagged(bin, lengths, AT_NEW_DISTANCE), lengths, AT_LAST_DISTANCE)
    return 0


cdef int read_lists(
    StaticReader reader, Alphabet alphabet, Sequence* lists, uint32_t n_lists
) except -1 nogil:
    cdef size_t total = 0, i
    for i in range(n_lists):
        lists[i].count = reader.side.code_number(SIZE, 0, MOST_ELEMENTS)
        reader.side.spend(lists[i].count + 1)
        total += lists[i].count + 1
    cdef uint32_t* entries = <uint32_t*>reader.arena.take(total, sizeof(uint32_t))
    cdef uint64_t top = reader.arena.top
    cdef uint64_t* totals = <uint64_t*>reader.arena.zeros(alphabet.count + 1, sizeof(uint64_t))
    cdef uint16_t* frequencies = <uint16_t*>reader.arena.take(alphabet.count, sizeof(uint16_t))
    cdef DecodingTable table
    table.slots = <uint16_t*>reader.arena.take(1 << MOST_PRECISION, sizeof(uint16_t))
    table.symbols = <DecodingSymbol*>reader.arena.take(alphabet.count, sizeof(DecodingSymbol))
    for i in range(n_lists):
        lists[i].entries = entries
        entries += lists[i].count + 1
        lists[i].entries[lists[i].count] = PAST_END
        if lists[i].count:
            reader.side.code_table(alphabet, lists[i].count, frequencies, totals)
            table.precision = precision_for(lists[i].count)
            fill_table(table, alphabet, frequencies)
            decode_list(reader, table, lists[i])
    return reader.arena.release(top)


cdef inline void copy_entries(uint32_t* to, size_t distance, size_t length) noexcept nogil:
    cdef size_t i = 0
    if unlikely(distance < 4):  # after some steps, a multiple of it will do
        for i in range(12):
            to[i] = (to - distance)[i]
        i, distance = 12, 12
    while True:
        memcpy(to + i, to + i - distance, 16)
        memcpy(to + i + 4, to + i + 4 - distance, 16)
        memcpy(to + i + 8, to + i + 8 - distance, 16)
        memcpy(to + i + 12, to + i + 12 - distance, 16)
        i += 16
        if i >= length:
            return


cdef int merge_lists(
    const Sequence* lists, uint32_t n_lists, Sequence* distances, size_t first_rare, Sequence out
) except -1 nogil:
    """Each list's next entry is fetched ahead, so that a step waits for only one load."""
    cdef const uint32_t* cursors[MOST_CONTEXTS]
    cdef uint32_t heads[MOST_CONTEXTS]
    cdef uint32_t recent[RING]
    cdef const uint32_t* cursor
    cdef uint32_t** source
    cdef size_t i, context = 0, entry, length, distance = 1, n_rare = 0
    cdef bint is_new
    memset(recent, 0, sizeof(recent))
    for i in range(n_lists):
        heads[i], cursors[i] = lists[i].entries[0], lists[i].entries + 1
    i = 0
    while i < out.count:
        entry, cursor = heads[context], cursors[context]
        heads[context], cursors[context] = cursor[0], cursor + 1
        prefetch(cursor + 32)
        context = <uint8_t>entry
        if context < MOST_CONTEXTS:
            out.entries[i] = recent[n_rare % RING] = entry
            i, n_rare = i + 1, n_rare + (entry >= first_rare << TAG_BITS)
            continue
        if context == RECENT:
            entry = recent[(n_rare - 1 - (entry >> TAG_BITS)) % RING]
            out.entries[i] = recent[n_rare % RING] = entry
            i, n_rare, context = i + 1, n_rare + 1, <uint8_t>entry
            continue
        length, is_new = (entry >> TAG_BITS) + 1, context == AT_NEW_DISTANCE
        source = &distances[length_class(length)].entries
        if unlikely((context == PAST_END) | is_new & (<uint8_t>source[0][0] == PAST_END)):
            reject(b"a list runs out")
        distance = select_below(0, is_new, (source[0][0] >> TAG_BITS) + 1, distance)
        source[0] += is_new
        if unlikely((distance > i) | (length > out.count - i)):
            reject(b"a copy reaches outside its sequence")
        copy_entries(out.entries + i, distance, length)
        i += length
        context = <uint8_t>out.entries[i - 1 - distance]  # this need not wait for the copy
    return 0


cdef int read_sequence(StaticReader reader, Sequence* sequence) except -1 nogil:
    cdef Sequence lists[MOST_CONTEXTS]
    cdef Sequence distances[N_LENGTH_CLASSES]
    cdef Alphabet literals, ages, lengths, whole
    cdef uint32_t end = PAST_END, i
    for i in range(N_LENGTH_CLASSES):
        distances[i].entries = &end
    sequence.count = reader.side.code_number(SIZE, 0, MOST_ELEMENTS)
    reader.side.spend(sequence.count + SEQUENCE_WORK)
    sequence.entries = <uint32_t*>reader.arena.take(sequence.count + 1, sizeof(uint32_t))
    cdef uint64_t top = reader.arena.top
    cdef uint32_t n_contexts = reader.side.code_number(SIZE, 0, MOST_CONTEXTS - 1) + 1
    read_alphabet(reader, &literals)
    reader.side.code_tags(literals, n_contexts)
    read_alphabet(reader, &ages)
    cdef uint32_t first_rare = reader.side.code_number(SIZE, 0, MOST_ELEMENTS) if ages.count else 0
    read_alphabet(reader, &lengths)
    join_alphabets(reader.arena, literals, ages, lengths, &whole)
    read_lists(reader, whole, lists, n_contexts)
    if lengths.count:
        read_alphabet(reader, &whole)
        read_lists(reader, whole, distances, N_LENGTH_CLASSES)
    merge_lists(lists, n_contexts, distances, first_rare, sequence[0])
    sequence.entries[sequence.count] = PAST_END
    return reader.arena.release(top)
