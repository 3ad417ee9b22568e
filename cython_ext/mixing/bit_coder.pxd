# One interface to encoding, decoding and measuring, so that each model is written once.
# A function named code_* takes the value to write, which a decoder ignores, and returns the
# value written or read.

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..runtime.portable_math cimport log2
from ..runtime.range_coder cimport (
    PRECISION,
    TOTAL,
    Decoder,
    DecoderState,
    Encoder,
    encode_step,
    read_word,
)

cdef enum Direction:
    ENCODING
    DECODING
    MEASURING


cdef struct BitCounts:
    # A learnt probability for one kind of decision. All zeros is the starting state.
    uint32_t zeros
    uint32_t ones


@cython.final
cdef class BitCoder:
    cdef Direction direction
    cdef Encoder encoder
    cdef Decoder decoder
    cdef public double bits  # spent so far, when measuring
    cdef object checkpoint
    cdef object planner
    cdef uint32_t n_ticks

    cdef int pause(self) except -1 nogil
    cpdef uint32_t code_number(self, uint32_t value) except? 0
    cdef uint32_t code_below(self, uint32_t value, uint32_t last) noexcept nogil


# Raise DamagedError.
cdef int fail(const char* reason) except -1 nogil


cdef enum:
    TICKS_PER_PAUSE = 256
    STEPS_PER_TICK = 256


cdef inline int tick(BitCoder coder) except -1 nogil:
    """Call before every STEPS_PER_TICK decisions, and throughout any long loop."""
    if coder.n_ticks % TICKS_PER_PAUSE == 0:
        coder.pause()
    coder.n_ticks += 1
    return 0


cdef inline void write_bit(BitCoder coder, uint32_t p0, bint bit) noexcept nogil:
    """code_bit for a coder that is not decoding, with no branch on the bit."""
    cdef uint32_t ones = -<uint32_t>bit
    cdef uint32_t size = p0 + ((TOTAL - 2 * p0) & ones)
    if coder.direction == ENCODING:
        encode_step(&coder.encoder.state, p0 & ones, size)
    else:
        coder.bits -= log2(size / <double>TOTAL)


cdef inline bint read_bit(BitCoder coder, uint32_t p0) noexcept nogil:
    """code_bit for a decoder, with no branch on the bit."""
    cdef DecoderState* state = &coder.decoder.state
    cdef uint64_t unit = state.width >> PRECISION, split = unit * p0
    cdef uint64_t bit = state.gap >= split
    state.gap -= split & -bit
    state.width = split + (((unit << PRECISION) - 2 * split) & -bit)
    if state.width >> 32 == 0:
        state.gap = state.gap << 32 | read_word(state)
        state.width <<= 32
    return bit


cdef inline bint code_bit(BitCoder coder, uint32_t p0, bint bit) noexcept nogil:
    """Code a bit that is 0 with probability p0 / TOTAL."""
    if coder.direction == DECODING:
        return read_bit(coder, p0)
    write_bit(coder, p0, bit)
    return bit


cdef inline int32_t code_with_error(
    BitCoder coder, bint decoding, int32_t p0, uint32_t* bit
) noexcept nogil:
    """Code the bit, and return it minus its probability of being 1, times TOTAL."""
    if decoding:
        bit[0] = read_bit(coder, p0)
    else:
        write_bit(coder, p0, bit[0])
    return p0 - <int32_t>(TOTAL & (bit[0] - 1))


cdef inline bint code_counted(BitCoder coder, BitCounts* counts, bint bit) noexcept nogil:
    """Code a bit by the Krichevsky-Trofimov rule, with counts that fade."""
    cdef uint32_t total = counts.zeros + counts.ones
    bit = code_bit(coder, (2 * counts.zeros + 1) * (TOTAL // (2 * total + 2)), bit)
    counts.zeros += not bit
    counts.ones += bit
    if total >= 1023:
        counts.zeros >>= 1
        counts.ones >>= 1
    return bit


cdef inline uint32_t code_small(
    BitCoder coder, BitCounts* counts, int width, uint32_t value
) noexcept nogil:
    """Code a number of `width` bits, with 2^width counts."""
    cdef uint32_t path = 1
    cdef int shift
    for shift in reversed(range(width)):
        path = 2 * path + code_counted(coder, counts + path, value >> shift & 1)
    return path - (1U << width)
