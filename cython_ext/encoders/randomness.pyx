"""Quick measures of how much a model would find in some data: nothing, if it is compressed."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..mixing.hashing cimport table_bits
from ..runtime.buffer cimport Buffer

cdef enum:
    LEAST_SIZE = 1024  # less says too little, and costs little to try
    SAMPLE_BITS = 8    # one string in 2^8 is remembered
    SAMPLE = 1 << 14   # bytes
    LATEST_BITS = 14

cdef uint64_t ODD = 0x9E3779B97F4A7C15ULL


cdef double equal_rate(
    const uint8_t* data, size_t count, int width, double limit, Buffer memory
) except -1 nogil:
    """The chance that two strings of `width` bytes are equal, or 1 if clearly over `limit`."""
    cdef uint32_t mask = (1U << 8 * width) - 1, recent = 0
    cdef uint32_t* counts = <uint32_t*>memory.reset(mask + 1, sizeof(uint32_t))
    cdef double pairs = 0.5 * count * count
    cdef uint64_t equal = 0, most = <uint64_t>(1.05 * limit * pairs) + 40
    cdef size_t i
    for i in range(count):
        recent = (recent << 8 | data[i]) & mask
        equal += counts[recent]
        counts[recent] += 1
        if equal > most:
            return 1
    return equal / pairs


cdef bint is_independent(
    const uint8_t* data, size_t count, double limit, Buffer memory
) except -1 nogil:
    """Whether bytes are equal at a rate of at most `limit`, and one says nothing of the next."""
    cdef double rate = equal_rate(data, count, 1, limit, memory)
    return rate < 1 and equal_rate(data, count, 2, rate * rate, memory) < 1


cdef bint may_be_independent(
    const uint8_t* data, size_t count, double limit, Buffer memory
) except -1 nogil:
    """Two samples spare a long text the whole test."""
    return (count < 8 * SAMPLE or is_independent(data + count // 3, SAMPLE, limit, memory)
            or is_independent(data + 2 * count // 3, SAMPLE, limit, memory))


cdef bint has_repeats(const uint8_t* data, size_t count, Buffer memory) except -1 nogil:
    """Whether 1% of the strings of 8 bytes came before."""
    cdef int bits = table_bits(count >> (SAMPLE_BITS - 1), 4, 20)
    cdef uint64_t* samples = <uint64_t*>memory.reset(1 << bits, sizeof(uint64_t))
    cdef uint64_t recent = 0, hash
    cdef size_t n_repeats = 0, i
    for i in range(count):
        recent = recent << 8 | data[i]
        hash = recent * ODD
        if hash >> (64 - SAMPLE_BITS) == 0:  # chosen by content, so both copies are sampled
            hash >>= 64 - SAMPLE_BITS - bits
            n_repeats += samples[hash] == recent
            samples[hash] = recent
    return n_repeats > (count >> SAMPLE_BITS) // 100


def looks_random(const uint8_t[::1] data not None, int n_values):
    """Whether `data` looks like independent draws from `n_values` or more byte values."""
    cdef size_t count = data.shape[0]
    cdef Buffer memory = Buffer()
    cdef double limit = 1.0 / n_values
    cdef bint random
    with nogil:
        random = (count >= LEAST_SIZE and may_be_independent(&data[0], count, limit, memory)
                  and is_independent(&data[0], count, limit, memory)
                  and not has_repeats(&data[0], count, memory))
    return random


def sampled_strings(const uint8_t[::1] data not None, int sample_bits):
    """One in 2^sample_bits of the distinct strings of 8 bytes in `data`, as a set of numbers.

    Its size tells how much the data has to say, and two such sets how much they have in common.
    """
    cdef Buffer found = Buffer(), memory = Buffer()
    cdef uint64_t* latest = <uint64_t*>memory.reset(1 << LATEST_BITS, sizeof(uint64_t))
    cdef uint64_t recent = 0, hash
    cdef Py_ssize_t i
    with nogil:
        for i in range(data.shape[0]):
            recent = recent << 8 | data[i]
            hash = recent * ODD
            if hash >> (64 - sample_bits) == 0:
                hash >>= 64 - sample_bits - LATEST_BITS
                if latest[hash] != recent:  # this spares the set most of the repeats
                    (<uint64_t*>found.extend(1, sizeof(uint64_t)))[0] = latest[hash] = recent
    return set(memoryview(bytes(found)).cast("Q"))
