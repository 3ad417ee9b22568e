# Some rows of the target column, and what terms add up to there.

from libc.stdint cimport uint32_t

from ...codecs.fields.plan cimport NOTHING, Term, ValueRef
from ...codecs.fields.values cimport N_AGES, SEASON, SMOOTHED
from .regression cimport MOST_POINTS
from .sample cimport SampleCell, TargetColumn

cdef enum:
    MOST_KEPT = 128  # sources


cdef struct FitPoints:
    uint32_t count
    uint32_t rows[MOST_POINTS]
    uint32_t cells[MOST_POINTS]
    # Most formulas share their sources, so each is read once. Set `n_kept` to 0 with new rows.
    uint32_t n_kept
    uint32_t kept[MOST_KEPT]
    double* amounts  # of each kept source in turn, with room for MOST_KEPT * MOST_POINTS


cdef inline void read_amounts(
    TargetColumn target, const FitPoints* points, ValueRef source, double* amounts
) noexcept nogil:
    cdef uint32_t[MOST_POINTS] found
    cdef const SampleCell* cell
    cdef uint32_t i
    if source.age == N_AGES:
        for i in range(points.count):
            amounts[i] = target.states[points.rows[i]].amount
        return
    target.sample.locate(ValueRef(source.track, source.age * (source.age < N_AGES), 0),
                         points.cells, points.count, found)
    for i in range(points.count):
        cell = target.sample.cell(found[i])
        amounts[i] = (
            cell.seasonal[source.age - SEASON] if source.age >= SEASON
            else cell.average if source.age == SMOOTHED else cell.past.amount
        )


cdef inline const double* amounts_of(
    TargetColumn target, FitPoints* points, ValueRef source, uint32_t otherwise
) noexcept nogil:
    """`otherwise` is what NOTHING stands for: 0 or 1."""
    cdef uint32_t name = otherwise if source.track == NOTHING else source.track << 4 | source.age
    cdef uint32_t place = 0, i
    while place < points.n_kept and points.kept[place] != name:
        place += 1
    cdef double* amounts = points.amounts + place * points.count
    if place < points.n_kept and source.age != N_AGES:  # whose amounts change with the key
        return amounts
    points.kept[place], points.n_kept = name, max(points.n_kept, place + 1)
    if source.track == NOTHING:
        for i in range(points.count):
            amounts[i] = otherwise
    else:
        read_amounts(target, points, source, amounts)
    return amounts


cdef inline void add_up(
    TargetColumn target, FitPoints* points, const Term* terms, uint32_t n_terms, double* sums
) noexcept nogil:
    cdef const double* plus
    cdef const double* minus
    cdef const double* times
    cdef const double* over
    cdef size_t count = points.count, i
    cdef Term term
    for i in range(count):
        sums[i] = 0
    for term in terms[:n_terms]:
        if points.n_kept + 4 > MOST_KEPT:
            points.n_kept = 0
        plus = amounts_of(target, points, term.plus, 1)
        minus = amounts_of(target, points, term.minus, 0)
        if term.times.track == term.over.track == NOTHING:
            for i in range(count):
                sums[i] += term.weight * (plus[i] - minus[i])
            continue
        times = amounts_of(target, points, term.times, 1)
        over = amounts_of(target, points, term.over, 1)
        for i in range(count):
            if over[i] != 0:
                sums[i] += term.weight * (plus[i] - minus[i]) * times[i] / over[i]
