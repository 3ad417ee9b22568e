# What the contexts of one order learn together.
#
# A rule sees only its own table, so it takes every repeat for the context's doing. In a chain
# many repeats are merely words that the shorter context favours, and which it predicts anyway.
# So each table hands part of its seen weight down to the shorter context. The parts are learned
# by expectation-maximisation: one for each order, size of table, and count of 1, 2 or more.

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t

from ..counting.profiles cimport CountProfile, knot_count
from ..counting.refreshed_rule cimport Snapshot
from ..counting.schemes cimport MAX_ORDER
from ..runtime.portable_math cimport floor_log2

cdef enum:
    KINDS = 3  # counts of 1, of 2, and above
    SIZES = 4  # tables of 1 token, of 2 or 3, of 4 to 7, and larger
    PARTS = (MAX_ORDER + 1) * SIZES * KINDS


cdef struct Part:
    double odds    # of handing a weight down, against keeping it
    double handed  # the credit that handed-down weight has earned in this round
    double kept    # and that kept weight has earned


cdef inline Part* parts_for(Part* parts, int order, uint64_t tokens) noexcept nogil:
    return parts + KINDS * (SIZES * order + min(floor_log2(tokens), SIZES - 1))


cdef inline int kind_of(uint64_t count) noexcept nogil:
    return <int>min(count, <uint64_t>KINDS) - 1


cdef inline double stake(uint64_t count) noexcept nogil:
    """How much of a count's weight is in question, in units of that of its kind's least count."""
    return sqrt(<int64_t>count / <double>KINDS) if count > KINDS else 1


cdef inline void hand_down(
    const Part* parts, const CountProfile* profile, Snapshot* snapshot, size_t n_knots,
    int knot_bits,
) noexcept nogil:
    """Leaves in the snapshot's notes the mean weight that a symbol of each kind gave up."""
    cdef double* weights = &snapshot.weights[0]
    cdef double[KINDS] given
    cdef double total = 0, frequent = 0, frequent_total = 0, part
    cdef uint64_t count
    cdef size_t i
    for i in range(KINDS):
        given[i] = snapshot.notes[i] = weights[i + 1] * parts[i].odds / (1 + parts[i].odds)
    for i in range(1, n_knots):
        count = knot_count(i, knot_bits)
        weights[i] = max(weights[i] - given[kind_of(count)] * stake(count), weights[i] / 16)
    for i in range(profile.n_classes):
        count = profile.classes[i].count
        part = profile.classes[i].size * given[kind_of(count)] * stake(count)
        total += part
        if count >= KINDS:
            frequent += profile.classes[i].size
            frequent_total += part
    if frequent:
        snapshot.notes[KINDS - 1] = frequent_total / frequent
    weights[0] += total / profile.unseen
    snapshot.escape_step += given[0]


cdef inline void start_parts(Part* parts) noexcept nogil:
    cdef int i
    for i in range(PARTS):
        parts[i] = Part(0.1, 0, 0)


cdef inline void end_round(Part* parts) noexcept nogil:
    cdef double change
    cdef int i
    for i in range(PARTS):
        # Ten tokens' worth of the old odds steadies a part that was seldom used.
        change = (parts[i].handed / parts[i].odds + 10) / (parts[i].kept + 10)
        # The plain step is slow, since the two explanations overlap so much: take it twice.
        parts[i] = Part(min(max(parts[i].odds * change * change, 0.01), 10.0), 0, 0)
