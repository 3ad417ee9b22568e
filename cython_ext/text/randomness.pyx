"""A quick test for data that will not shrink, such as data that is already compressed."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from .buffer cimport Buffer
from .hash_tables cimport table_bits

cdef enum:
    LEAST_SIZE = 1024  # less says too little, and costs little to try
    SAMPLE_BITS = 8    # one string in 2^8 is remembered


cdef bint evenly_spread(
    const uint8_t* data, size_t count, int width, Buffer memory
) except -1 nogil:
    """Whether equal strings of `width` bytes are no more common than by chance."""
    cdef uint32_t mask = (1U << 8 * width) - 1, recent = 0
    cdef uint32_t* counts = <uint32_t*>memory.reset(mask + 1, sizeof(uint32_t))
    cdef uint64_t by_chance = <uint64_t>count * count // 2 // (mask + 1)
    cdef uint64_t equal = 0, limit = by_chance + by_chance // 20 + 40
    cdef size_t i
    for i in range(count):
        recent = (recent << 8 | data[i]) & mask
        equal += counts[recent]
        counts[recent] += 1
        if equal > limit:
            return False
    return True


cdef bint has_repeats(const uint8_t* data, size_t count, Buffer memory) except -1 nogil:
    """Whether 1% of the strings of 8 bytes came before."""
    cdef int bits = table_bits(count >> SAMPLE_BITS - 1, 4, 20)
    cdef uint64_t* samples = <uint64_t*>memory.reset(1 << bits, sizeof(uint64_t))
    cdef uint64_t recent = 0, hash
    cdef size_t n_repeats = 0, i
    for i in range(count):
        recent = recent << 8 | data[i]
        hash = recent * 0x9E3779B97F4A7C15ULL
        if hash >> (64 - SAMPLE_BITS) == 0:  # chosen by content, so both copies are sampled
            hash >>= 64 - SAMPLE_BITS - bits
            n_repeats += samples[hash] == recent
            samples[hash] = recent
    return n_repeats > (count >> SAMPLE_BITS) // 100


def looks_random(const uint8_t[::1] data not None):
    cdef size_t count = data.shape[0]
    cdef Buffer memory = Buffer()
    cdef bint random
    with nogil:
        random = (count >= LEAST_SIZE and evenly_spread(&data[0], count, 1, memory)
                  and evenly_spread(&data[0], count, 2, memory)
                  and not has_repeats(&data[0], count, memory))
    return random
