# A rule too costly to ask at every token. It gives weights at the knots when a table has
# grown by a set share; between knots they are linear in the count.

from libc.stdint cimport uint8_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap
from .profiles cimport CountProfile
from .rule cimport CountRule
from .tables cimport Table


cdef struct Snapshot:
    uint64_t room       # knots that fit; 0 if tables with equal profiles share it
    uint64_t max_count  # the last knot
    double escape_step  # what each new symbol adds to the unseen mass
    double notes[3]     # for the rule's own use
    double weights[1]   # one for each knot


cdef class RefreshedRule(CountRule):
    cdef Buffer snapshots  # in units of a double
    cdef IntMap by_profile
    cdef uint8_t generation  # in the keys of `by_profile`, which a journal could not unclear
    cdef int knot_bits
    cdef int refresh_shift

    cdef inline Snapshot* snapshot(self, const Table* table) noexcept nogil:
        return <Snapshot*>(<double*>self.snapshots.data + table.weights)

    # Stop sharing the snapshots so far, since the rule's parameters have changed.
    cdef int end_generation(self) except -1 nogil
    # Fill in the weights at the first `n_knots` knots, and the escape step.
    cdef int weigh_knots(
        self, const CountProfile* profile, int order, Snapshot* snapshot, size_t n_knots
    ) except -1 nogil
