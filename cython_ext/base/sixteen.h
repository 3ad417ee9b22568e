/* Arithmetic on 16 doubles, which compilers do not vectorise reliably by themselves.
   Lanes never meet, so the vector and the plain form give the same bits. */
#ifndef LSAZIP_SIXTEEN_H
#define LSAZIP_SIXTEEN_H

static const double RAMP[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
                                1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

static inline void add_scaled(double *sums, const double *values, double scale) {
#if defined(__GNUC__) && !defined(LSAZIP_NO_SIMD)
    typedef double pair __attribute__((vector_size(16), aligned(8)));
    for (int j = 0; j < 8; j++) ((pair *)sums)[j] += ((const pair *)values)[j] * scale;
#else
    for (int j = 0; j < 16; j++) sums[j] += values[j] * scale;
#endif
}

#endif
