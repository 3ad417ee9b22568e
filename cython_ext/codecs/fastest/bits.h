/* Little-endian words at any address, and scans for set bits. */
#ifndef LSAZIP_FASTEST_BITS_H
#define LSAZIP_FASTEST_BITS_H

#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define little_endian(word) __builtin_bswap64(word)
#else
#define little_endian(word) (word)
#endif

static const uint64_t POWERS_OF_TEN[19] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
    100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
    10000000000000000, 100000000000000000, 1000000000000000000};

static inline uint64_t load64(const void *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return little_endian(word);
}

static inline void store64(void *at, uint64_t word) {
    word = little_endian(word);
    memcpy(at, &word, sizeof word);
}

/* Half `half` of a mask for the first `count` of 16 bytes. */
static inline uint64_t first_bytes(size_t count, size_t half) {
    static const uint8_t ramp[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                     255, 255, 255, 255, 255, 255, 255, 255};
    return load64(ramp + 16 - count + 8 * half);
}

/* Neither scan takes zero. */
#if defined(__GNUC__)
static inline unsigned lowest_bit(uint64_t word) { return __builtin_ctzll(word); }
static inline unsigned highest_bit(uint64_t word) { return 63 ^ __builtin_clzll(word); }
#elif defined(_MSC_VER) && defined(_WIN64)
#include <intrin.h>
static inline unsigned lowest_bit(uint64_t word) {
    unsigned long place;
    _BitScanForward64(&place, word);
    return place;
}
static inline unsigned highest_bit(uint64_t word) {
    unsigned long place;
    _BitScanReverse64(&place, word);
    return place;
}
#else
static inline unsigned highest_bit(uint64_t word) {
    unsigned place = 0;
    for (unsigned step = 32; step; step /= 2) place += word >> place >> step ? step : 0;
    return place;
}
static inline unsigned lowest_bit(uint64_t word) { return highest_bit(word & (0 - word)); }
#endif

/* `yes` if `a < b`, else `no`. A compiler would choose a branch, which is mispredicted often. */
static inline uint64_t select_below(uint64_t a, uint64_t b, uint64_t yes, uint64_t no) {
#if defined(__GNUC__) && defined(__x86_64__) && !defined(LSAZIP_NO_SIMD)
    __asm__("cmp %2, %1\n\tcmovb %3, %0" : "+r"(no) : "r"(a), "r"(b), "r"(yes) : "cc");
    return no;
#else
    return a < b ? yes : no;
#endif
}

#endif
