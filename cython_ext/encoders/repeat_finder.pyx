"""Finds long repeats, and splits a block into copies of earlier data and the literals between.

A rolling hash picks anchors by content, and a table holds the latest place of each. That finds the
first copy of a stretch. An edit ends it, so the source just ahead is indexed densely, to pick the
stretch up again with copies that would be too short to look for anywhere else.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from ..codecs.repeats.window cimport Window
from ..mixing.hashing cimport table_bits
from ..runtime.buffer cimport Buffer

cdef enum:
    # A copy costs several bytes, and leaves a hole in what the model sees. It must be longer than
    # the repeats within a log or a table, and longer still if the model would have seen its source.
    LEAST_FAR = 1024
    LEAST_IN_BLOCK = 4096
    LEAST_RESUMED = 48
    AHEAD = 8192  # the most that an edit may add or remove, for short copies to follow it
    # Short copies live on the credit that long ones have earned.
    PRICE = 256
    MOST_CREDIT = 16384

    ANCHOR_BITS = 7     # one position in 2^7 is an anchor
    POSITION_BITS = 40  # of an entry of the table, whose other bits are more of the hash
    GRAM = 16           # bytes that the dense index hashes
    DENSE_BITS = 16

cdef uint64_t POSITION_MASK = (1ULL << POSITION_BITS) - 1
cdef uint64_t ODD = 0x9E3779B97F4A7C15ULL
cdef uint64_t[256] GEARS


cdef void make_gears() noexcept:
    cdef uint64_t mixed
    cdef int byte
    for byte in range(256):
        mixed = (byte + 1) * ODD
        mixed = (mixed ^ mixed >> 29) * ODD
        GEARS[byte] = mixed ^ mixed >> 32


make_gears()


cdef inline size_t dense_slot(const uint8_t* gram) noexcept nogil:
    """Alike on every machine, whichever end of a word comes first."""
    cdef uint64_t first = 0, second = 0
    cdef int i
    for i in range(GRAM // 2):
        first |= <uint64_t>gram[i] << 8 * i
        second |= <uint64_t>gram[GRAM // 2 + i] << 8 * i
    return ((first * ODD >> 7) + second) * ODD >> 64 - DENSE_BITS


cdef int anchor_bits(int64_t reach) noexcept nogil:
    return table_bits(max(reach - 1, 0) >> ANCHOR_BITS, 0, 30)


@cython.final
cdef class RepeatFinder:
    cdef Window window
    cdef int64_t reach, least_in_block
    cdef Buffer anchors, dense, copies, literals
    cdef int slot_bits
    cdef int64_t indexed_from, indexed_to  # the part of the source that `dense` has
    cdef int64_t credit, resume_until
    # The block that is being split, its place in the stream, and how much of it is in the output.
    cdef const uint8_t* block
    cdef int64_t size, start, done
    cdef int64_t distance  # of its latest copy

    def __cinit__(self, int64_t reach, int64_t largest_block, int64_t least=LEAST_IN_BLOCK):
        """`least` is the shortest copy to look for within a block."""
        self.least_in_block = least
        if reach < 1024:
            raise ValueError("the reach is too short")
        self.window, self.reach = Window(reach + largest_block), reach
        self.anchors, self.dense = Buffer(), Buffer()
        self.copies, self.literals = Buffer(), Buffer()
        self.anchors.reset(1, sizeof(uint64_t))
        self.dense.reset(1 << DENSE_BITS, sizeof(int64_t))

    @staticmethod
    def memory(int64_t reach, int64_t largest_block):
        return reach + 3 * largest_block + (8LL << anchor_bits(reach)) + (8 << DENSE_BITS)

    def split(self, bytes block not None):
        """The list of copies and the literals of the stream's next block."""
        if len(block) > self.window.capacity - self.reach:
            raise ValueError("the block is larger than was announced")
        self.block, self.size, self.start = block, len(block), self.window.end
        self.done = self.distance = self.copies.size = self.literals.size = 0
        with nogil:
            self.window.put(self.block, self.size)
            self.grow_table()
            self.scan()
        if not self.done:
            return b"", block
        self.put_literals(self.size)
        return bytes(self.copies), bytes(self.literals)

    cdef int grow_table(self) except -1 nogil:
        """Keep it in proportion to the data. An entry goes to each slot that it may belong in."""
        cdef int more = anchor_bits(min(self.window.end + 1024, self.reach)) - self.slot_bits
        cdef uint64_t* table
        cdef int64_t slot
        if more:
            self.slot_bits += more
            self.anchors.hold(1ULL << self.slot_bits, sizeof(uint64_t))
            table = <uint64_t*>self.anchors.data
            for slot in reversed(range(1LL << self.slot_bits)):
                table[slot] = table[slot >> more]
        return 0

    cdef int scan(self) except -1 nogil:
        cdef uint64_t* table = <uint64_t*>self.anchors.data
        cdef const uint8_t* block = self.block
        cdef uint64_t rolling = 0, hash, entry, tag
        cdef int64_t at, compared_to = 0
        cdef int64_t resume_from = 0, resume_until = self.resume_until - self.start
        for at in range(self.size):
            if resume_from <= at < resume_until:
                self.resume(at)
                resume_from, resume_until = self.done, self.resume_until - self.start
            rolling = (rolling << 2) + GEARS[block[at]]  # of the latest 32 bytes
            if rolling >> 64 - ANCHOR_BITS:
                continue
            hash = rolling * ODD
            hash ^= hash >> 31
            tag = hash << POSITION_BITS
            hash = hash * ODD >> 64 - self.slot_bits
            entry, table[hash] = table[hash], tag | (self.start + at) & POSITION_MASK
            if (entry ^ tag) >> POSITION_BITS == 0 and at >= max(self.done, compared_to):
                compared_to = self.try_far(at, (self.start + at - entry) & POSITION_MASK)
                resume_from, resume_until = self.done, self.resume_until - self.start
        return 0

    cdef int64_t try_far(self, int64_t at, int64_t distance) except -1 nogil:
        return self.try_copy(at, distance, self.least_in_block if distance <= at else LEAST_FAR)

    cdef int resume(self, int64_t at) except -1 nogil:
        if at + GRAM > self.size:
            return 0
        cdef int64_t source = (<int64_t*>self.dense.data)[dense_slot(self.block + at)]
        self.try_copy(at, self.start + at - source, LEAST_RESUMED)
        return 0

    cdef int64_t try_copy(self, int64_t at, int64_t distance, int64_t least) except -1 nogil:
        """Take the repeat around `at` if it has `least` bytes. Return where it ends."""
        cdef int64_t source = self.start + at - distance
        if not 0 < distance <= self.reach or source < 0:
            return at
        cdef int64_t stop = at + self.n_equal(source, self.block + at, self.size - at)
        if stop == at:
            return at
        while at > self.done and source > 0 and self.window.at(source - 1)[0] == self.block[at - 1]:
            at, source = at - 1, source - 1
        if stop - at >= least:
            self.put_copy(at, distance, stop - at)
        return stop

    cdef int64_t n_equal(self, int64_t source, const uint8_t* data, int64_t most) noexcept nogil:
        cdef int64_t count = 0, piece, i
        cdef const uint8_t* earlier
        while count < most:
            earlier = self.window.at(source + count)
            piece, i = self.window.unbroken(source + count, most - count), 0
            while i + 8 <= piece and memcmp(earlier + i, data + count + i, 8) == 0:
                i += 8
            while i < piece and earlier[i] == data[count + i]:
                i += 1
            count += i
            if i < piece:
                break
        return count

    cdef int put_copy(self, int64_t at, int64_t distance, int64_t length) except -1 nogil:
        cdef int64_t change = distance - self.distance
        self.put_number(at - self.done)
        self.put_number(2 * change if change >= 0 else -2 * change - 1)
        self.put_number(length)
        self.put_literals(at)
        self.done = at + length
        self.distance = distance
        self.credit = min(max(self.credit + length - PRICE, 0), MOST_CREDIT)
        self.resume_until = self.start + self.done + (AHEAD if self.credit else 0)
        self.index_ahead(self.start + self.done - distance)
        return 0

    cdef void index_ahead(self, int64_t source) noexcept nogil:
        cdef int64_t* dense = <int64_t*>self.dense.data
        cdef int64_t stop = min(source + AHEAD, self.window.end - GRAM), position
        cdef size_t slot
        if not self.indexed_from <= source <= self.indexed_to:
            self.indexed_from = self.indexed_to = source
        for position in range(self.indexed_to, stop):
            if self.window.unbroken(position, GRAM) == GRAM:
                slot = dense_slot(self.window.at(position))
                if not source <= dense[slot] < position:  # the nearest is the likeliest
                    dense[slot] = position
        self.indexed_to = max(self.indexed_to, stop)

    cdef int put_literals(self, int64_t stop) except -1 nogil:
        memcpy(self.literals.extend(stop - self.done, 1), self.block + self.done, stop - self.done)
        return 0

    cdef int put_number(self, uint64_t number) except -1 nogil:
        while number >= 0x80:
            (<uint8_t*>self.copies.extend(1, 1))[0] = number & 0x7F | 0x80
            number >>= 7
        (<uint8_t*>self.copies.extend(1, 1))[0] = number
        return 0
