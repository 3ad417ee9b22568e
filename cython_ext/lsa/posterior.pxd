# The posterior over depth and u, given a profile with at least one token.

cimport cython
from libc.stdint cimport uint64_t

from ..counting.profiles cimport CountProfile
from ..runtime.buffer cimport Buffer
from .depth_integral cimport DepthIntegral
from .kernel cimport MAX_DEPTH

cdef enum:
    KNOT_BITS = 2


@cython.final
cdef class Posterior:
    cdef DepthIntegral integral
    cdef Buffer coarse_classes
    cdef CountProfile coarse
    cdef int shallowest, deepest
    cdef double log_values[MAX_DEPTH + 1]  # ABSENT where a depth was passed over
    cdef double shares[MAX_DEPTH + 1]      # the depth posterior
    cdef double log_total                  # ln of the sum of the depths' integrals

    cdef int fit_exactly(
        self, const CountProfile* profile, int shallowest, int deepest
    ) except -1 nogil
    # Good to about a per cent in the predictions, and tens of times faster.
    cdef int fit_quickly(
        self, const CountProfile* profile, int shallowest, int deepest
    ) except -1 nogil
    # n times the probability of one symbol with this count. The profile must still exist.
    cdef double weight(self, uint64_t count) except -1 nogil


# Posteriors are kept between calls for their kernel rows. One thread uses one at a time.
cdef Posterior borrow_posterior()
cdef int return_posterior(Posterior posterior) except -1
