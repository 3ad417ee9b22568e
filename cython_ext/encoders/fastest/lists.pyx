"""Writes lists of codes, each with a static table, by rANS."""

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.math cimport sqrt
from libc.string cimport memcpy

from ...codecs.fastest.bits cimport highest_bit, select_below, store64
from ...codecs.fastest.sequence cimport MOST_ELEMENTS
from ...codecs.fastest.side cimport (
    MOST_BINS, MOST_WIDTH, N_STATES, SIZE, Bin, precision_for, reject,
)

from lsazip.varint import pack_varint

cdef double LEVEL_SCALE = 0.6  # finer levels cost more than they save. A count of 1 must give 1


cdef struct EncodingSymbol:
    uint64_t most      # the largest state that can take it without writing a word
    uint16_t frequency
    uint16_t start
    uint16_t others    # the slots of all other symbols
    uint16_t width


@cython.final
cdef class StaticWriter:
    def __cinit__(self, size_t block_size, Arena arena not None, Arena queue not None):
        self.side, self.arena = SideCoder(True, block_size), arena
        self.queue = queue
        cdef size_t room = block_size // 4 + (1 << 16)
        self.side_stream = <uint8_t*>arena.take(room, 1)
        self.side.start(self.side_stream, room)

    cdef bytes finish(self):
        """The payload."""
        cdef uint8_t* side_end = self.side.finish()
        if side_end == NULL:
            reject(b"its tables are too long")
        cdef uint8_t* start
        cdef uint8_t* end
        with nogil:
            start = encode_lists(self, &end)
        side = self.side_stream[:side_end - self.side_stream]
        lists = PyMemoryView_FromMemory(<char*>start, end - start, PyBUF_READ)
        return b"".join([pack_varint(len(side)), side, lists])


cdef inline uint64_t encode_entry(
    const EncodingSymbol* symbols, uint32_t code, uint64_t x, uint8_t** at
) noexcept nogil:
    cdef const EncodingSymbol* symbol = symbols + (code >> MOST_WIDTH)
    store64(at[0] - 8, x << 32)
    at[0] -= 4 * (symbol.most < x)
    x = select_below(symbol.most, x, x >> 32, x) << symbol.width | code % (1U << MOST_WIDTH)
    return x + x // symbol.frequency * symbol.others + symbol.start


cdef uint8_t* encode_list(
    const QueuedList* queued, EncodingSymbol* symbols, uint64_t* states, uint8_t* at
) noexcept nogil:
    cdef uint32_t precision = precision_for(queued.count), start = 0, width, i
    cdef uint64_t frequency
    for i in range(queued.alphabet.count):
        frequency, width = queued.frequencies[i], queued.alphabet.bins[i].width
        symbols[i] = EncodingSymbol(
            (frequency << 64 - precision - width) - 1, frequency, start,
            (1U << precision) - frequency, width,
        )
        start += frequency
    cdef const uint32_t* first = queued.codes
    cdef const uint32_t* code = first + queued.count // N_STATES * N_STATES
    for i in reversed(range(queued.count % N_STATES)):
        states[i] = encode_entry(symbols, code[i], states[i], &at)
    cdef uint64_t a = states[0], b = states[1], c = states[2], d = states[3]
    while code > first:
        code -= N_STATES
        d = encode_entry(symbols, code[3], d, &at)
        c = encode_entry(symbols, code[2], c, &at)
        b = encode_entry(symbols, code[1], b, &at)
        a = encode_entry(symbols, code[0], a, &at)
    states[0], states[1], states[2], states[3] = a, b, c, d
    return at


cdef uint8_t* encode_lists(StaticWriter writer, uint8_t** end) except NULL nogil:
    cdef uint64_t states[N_STATES]
    cdef size_t room = 2 * sizeof(states) + writer.most_bits // 8, i
    cdef const QueuedList* queued = writer.latest
    cdef EncodingSymbol* symbols = <EncodingSymbol*>writer.arena.take(
        MOST_BINS, sizeof(EncodingSymbol)
    )
    cdef uint8_t* at = <uint8_t*>writer.arena.take(room, 1) + room
    end[0] = at
    for i in range(N_STATES):
        states[i] = 1ULL << 32
    while queued:
        if queued.stored:
            at = <uint8_t*>memcpy(at - queued.count, queued.stored, queued.count)
        else:
            at = encode_list(queued, symbols, states, at)
        queued = queued.earlier
    at -= sizeof(states)
    for i in range(N_STATES):
        store64(at + 8 * i, states[i])
    return at


cdef int queue_stored(StaticWriter writer, const uint8_t* stored, uint32_t count) except -1 nogil:
    cdef QueuedList* queued = <QueuedList*>writer.queue.zeros(1, sizeof(QueuedList))
    queued.earlier, queued.stored, queued.count = writer.latest, stored, count
    writer.latest = queued
    writer.most_bits += 8 * count
    return 0


cdef int write_alphabet(StaticWriter writer, Alphabet alphabet) except -1 nogil:
    writer.side.code_number(SIZE, alphabet.count, MOST_BINS)
    return writer.side.code_widths(alphabet.bins, alphabet.count)


cdef uint64_t most_bits_of(const QueuedList* queued, const uint32_t* counts) noexcept nogil:
    """An entry takes the bits of its share of the slots, its plain bits, and under two more."""
    cdef uint64_t bits = <uint64_t>queued.count * (precision_for(queued.count) + 2)
    cdef size_t i
    for i in range(queued.alphabet.count):
        bits += <uint64_t>counts[i] * queued.alphabet.bins[i].width
        bits -= <uint64_t>counts[i] * highest_bit(queued.frequencies[i] | 1)
    return bits


cdef int queue_lists(
    StaticWriter writer, Alphabet alphabet, const uint32_t* histogram, uint32_t n_lists,
    uint32_t** cursors,
) except -1 nogil:
    cdef uint32_t n_bins = alphabet.count, count, i, j
    cdef uint64_t* totals = <uint64_t*>writer.arena.zeros(n_bins + 1, sizeof(uint64_t))
    cdef QueuedList* lists = <QueuedList*>writer.queue.take(n_lists, sizeof(QueuedList))
    alphabet.bins = <Bin*>memcpy(
        writer.queue.take(n_bins, sizeof(Bin)), alphabet.bins, n_bins * sizeof(Bin)
    )
    for i in range(n_lists):
        count = 0
        for j in range(n_bins):
            count += histogram[i * n_bins + j]
        lists[i].count = writer.side.code_number(SIZE, count, MOST_ELEMENTS)
        writer.side.spend(count + 1)
    for i in range(n_lists):
        count = lists[i].count
        cursors[i] = <uint32_t*>writer.queue.take(count, sizeof(uint32_t))
        if count:
            lists[i] = QueuedList(
                writer.latest, cursors[i], count, alphabet,
                <uint16_t*>writer.queue.take(n_bins, sizeof(uint16_t)), NULL,
            )
            writer.latest = lists + i
            for j in range(n_bins):
                lists[i].frequencies[j] = <int>(LEVEL_SCALE * sqrt(histogram[i * n_bins + j]) + 0.5)
            writer.side.code_table(alphabet, count, lists[i].frequencies, totals)
            writer.most_bits += most_bits_of(lists + i, histogram + i * n_bins)
    return 0
