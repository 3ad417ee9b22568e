cimport cython
from libc.stdint cimport uint32_t

from ...codecs.fields.plan cimport ValueRef
from ...runtime.buffer cimport Buffer
from .sample cimport TargetColumn

cdef enum:
    MOST_CANDIDATES = 192


cdef struct ScoredSource:
    ValueRef source
    float gain  # on its own


@cython.final
cdef class ContextSearch:
    """Chooses keys and contexts greedily, each from up to three sources."""
    cdef TargetColumn target
    cdef ScoredSource sources[MOST_CANDIDATES]
    cdef uint32_t n_candidates
    cdef bint for_keys
    cdef Buffer memory, count_memory
    # By row:
    cdef int* tallies      # three arrays, for `try_context`
    cdef float* ratios     # likewise
    cdef uint32_t* views   # of each candidate source in turn
    cdef uint32_t* chosen  # the hashes of the context being built
    cdef uint32_t* tried
    cdef uint32_t* guesses  # the first key's; 0 if none has one
    cdef float* probabilities     # of the symbol, by the contexts so far
    cdef float* savings     # what a right guess would still save, in bits

    cdef int start(self) except -1 nogil
    # Add to the target's recipe, until it has `most` or no more would pay.
    cdef int find_keys(self, uint32_t most) except -1 nogil
    cdef int find_contexts(self, uint32_t most) except -1 nogil
