"""Binary decisions over the range coder, in either direction."""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..runtime.portable_math cimport log2
from ..runtime.range_coder cimport TOTAL, Decoder

from lsazip.errors import DamagedError

cdef uint32_t TICKS_PER_CHECKPOINT = 1 << 17


cdef int fail(const char* reason) except -1 nogil:
    with gil:
        raise DamagedError("the coded stream is damaged: " + reason.decode("ascii"))


@cython.final
cdef class BitCoder:
    """Writes to an Encoder, reads from a Decoder, or with None only adds up `bits`.

    Long work calls `checkpoint` many times a second; it may raise to cancel. Writing a code
    tree needs a `planner`, which makes a CodePlan for a number of symbols.
    """

    def __cinit__(self, stream, checkpoint, planner=None):
        self.checkpoint, self.planner = checkpoint, planner
        if stream is None:
            self.direction = MEASURING
        elif isinstance(stream, Decoder):
            self.direction, self.decoder = DECODING, stream
        else:
            self.direction, self.encoder = ENCODING, stream

    cdef int pause(self) except -1 nogil:
        if self.direction == ENCODING:
            self.encoder.make_room(TICKS_PER_PAUSE * STEPS_PER_TICK)
        if self.n_ticks % TICKS_PER_CHECKPOINT == 0:
            with gil:
                self.checkpoint()
                if self.direction == DECODING:
                    self.decoder.check()
        return 0

    cpdef uint32_t code_number(self, uint32_t value) except? 0:
        """Code any 32-bit number, in about five bits more than it has."""
        cdef uint32_t width = 0
        tick(self)
        while width < 32 and value >> width:
            width += 1
        width = self.code_below(width, 32)
        if width <= 1:
            return width
        cdef uint32_t top = 1U << (width - 1)
        return top + self.code_below(value - top, top - 1)

    cdef uint32_t code_below(self, uint32_t value, uint32_t last) noexcept nogil:
        """Code one of 0 to `last`, all equally likely."""
        cdef uint64_t low = 0, size = <uint64_t>last + 1, half
        if self.direction == MEASURING:
            self.bits += log2(<double>size)
            return value
        while size > 1:
            half = size // 2
            if code_bit(self, <uint32_t>(TOTAL * half // size), value >= low + half):
                low, size = low + half, size - half
            else:
                size = half
        return <uint32_t>low

    def code_string(self, bytes string not None):
        """Code some bytes, after their number."""
        cdef uint32_t size = self.code_number(len(string)), i
        coded = bytearray()  # grown as it is read, since `size` may be damaged
        for i in range(size):
            tick(self)
            coded.append(self.code_below(string[i] if i < len(string) else 0, 255))
        return bytes(coded)
