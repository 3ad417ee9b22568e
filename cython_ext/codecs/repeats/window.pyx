"""A block from its literals and its copies of earlier data. See docs/internals/format.md."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy, memset

from ...runtime.buffer cimport Buffer

from lsazip.errors import DamagedError

cdef enum:
    MOST_NUMBER_BITS = 42


cdef struct Cursor:
    const uint8_t* at
    const uint8_t* end


cdef int64_t take_number(Cursor* cursor) noexcept nogil:
    """A varint, or -1 if it is cut or too long."""
    cdef int64_t number = 0, byte
    cdef int shift = 0
    while cursor.at < cursor.end and shift < MOST_NUMBER_BITS:
        byte = cursor.at[0]
        number |= (byte & 0x7F) << shift
        shift += 7
        cursor.at += 1
        if byte < 0x80:
            return number
    return -1


@cython.final
cdef class Window:
    def __cinit__(self, int64_t capacity):
        if capacity < 1:
            raise ValueError("a window holds at least one byte")
        self.capacity = capacity
        self.ring = Buffer()

    def append(self, bytes data not None):
        self.put(data, len(data))

    def skip_to(self, int64_t position):
        """Take zeros for data that is lost."""
        self.make_room(position)
        self.end = max(self.end, position - self.capacity)
        cdef int64_t count
        while self.end < position:
            count = self.unbroken(self.end, position - self.end)
            memset(self.at(self.end), 0, count)
            self.end += count

    def expand(self, bytes copies not None, bytes literals not None, int64_t size):
        """The `size` bytes that come next. They are not yet appended."""
        cdef bytes block = PyBytes_FromStringAndSize(NULL, size)
        cdef const uint8_t* numbers = copies
        cdef const uint8_t* rest = literals
        cdef Cursor listed = Cursor(numbers, numbers + len(copies))
        cdef Cursor unused = Cursor(rest, rest + len(literals))
        if not fill(self, <uint8_t*><char*>block, size, listed, unused):
            raise DamagedError("damaged: a block's copies do not fit its data")
        return block

    cdef int make_room(self, int64_t position) except -1 nogil:
        """The ring grows until it wraps, by steps that double and end at its capacity."""
        cdef int64_t size = self.capacity
        while size // 2 >= max(position, 1):
            size //= 2
        if <size_t>size > self.ring.size:
            self.ring.reserve(size - self.ring.size, 1)
            self.ring.size = size
        return 0

    cdef int put(self, const uint8_t* data, int64_t count) except -1 nogil:
        cdef int64_t piece
        self.make_room(self.end + count)
        while count:
            piece = self.unbroken(self.end, count)
            memcpy(self.at(self.end), data, piece)
            self.end, data, count = self.end + piece, data + piece, count - piece
        return 0


cdef bint fill(
    Window window, uint8_t* block, int64_t size, Cursor copies, Cursor literals
) noexcept nogil:
    cdef int64_t filled = 0, distance = 0, n_literals, length, change
    while copies.at < copies.end:
        n_literals = take_number(&copies)
        change = take_number(&copies)
        length = take_number(&copies)
        if min(n_literals, change) < 0 or length < 1 or n_literals + length > size - filled:
            return False
        distance += change >> 1 ^ -(change & 1)
        if n_literals > literals.end - literals.at:
            return False
        memcpy(block + filled, literals.at, n_literals)
        literals.at += n_literals
        filled += n_literals
        if not 0 < distance <= min(window.capacity, window.end + filled):
            return False
        copy(window, block, filled, distance, length)
        filled += length
    if literals.end - literals.at != size - filled:
        return False
    memcpy(block + filled, literals.at, size - filled)
    return True


cdef void copy(
    Window window, uint8_t* block, int64_t target, int64_t distance, int64_t length
) noexcept nogil:
    cdef int64_t source = target - distance, stop = target + length, piece
    while target < stop:
        if source < 0:
            piece = window.unbroken(window.end + source, min(stop - target, -source))
            memcpy(block + target, window.at(window.end + source), piece)
            source += piece
        else:  # a copy that overlaps itself is periodic, so its source stays and its pieces double
            piece = min(stop - target, target - source)
            memcpy(block + target, block + source, piece)
        target += piece
