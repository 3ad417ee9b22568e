"""The LSA's kernel, by the trapezoid rule over the density g of ln Y.

    J_r(u) = integral of exp(g(v - u) + r v - e^v) dv

With x = (v - u) / depth, g is a tabulated smooth part less depth * e^x.
"""

from libc.math cimport sqrt

from ..runtime.portable_math cimport exp, expm1, log, log1p
from .polynomial cimport TERMS, differentiate, evaluate

import os
import sys
from array import array

cdef enum:
    LAST_X = 8
    MAX_NODES = 20000  # on each side; the widest integrand needs under 1,000
    RUN = 8  # nodes that are evaluated together, in loops that compilers turn into vectors

cdef double NEGLIGIBLE = 1e-16
cdef double LOG_TWO_PI = 1.8378770664093453
cdef double EULER_GAMMA = 0.5772156649015329


cdef struct Density:
    const double* pieces  # one polynomial for each unit of x, from first_x to LAST_X
    double first_x
    double depth
    double log_depth


cdef struct Integral:
    double log_value
    double log_mean  # ln of the mean of e^v / max(r, 1) under the integrand


cdef Density[MAX_DEPTH + 1] densities


cdef object load_densities():
    """Point `densities` into the table that scripts/make_density_table.py made."""
    with open(os.path.join(os.path.dirname(__file__), "density.bin"), "rb") as file:
        table = array("d", file.read())
    if sys.byteorder == "big":
        table.byteswap()
    cdef const double* start = <const double*><size_t>table.buffer_info()[0]
    cdef int depth, first_x, used = 0
    for depth in range(1, MAX_DEPTH + 1):
        first_x = -min(64, 5 + 200 // depth)
        densities[depth] = Density(start + used, first_x, depth, log(depth))
        used += TERMS * (LAST_X - first_x)
    if used != len(table):
        raise ImportError("lsazip's density table is damaged: install the package again")
    return table


cdef object density_table = load_densities()


cdef inline double smooth_part(const Density* density, double x) noexcept nogil:
    cdef double along = x - density.first_x, depth = density.depth, decay
    cdef int piece
    if x >= LAST_X:
        decay = exp(-x)
        return ((depth - 1) * LOG_TWO_PI - density.log_depth + (depth + 1) * x) / 2 + (
            (depth * depth - 1) * decay / (24 * depth) * (decay / (2 * depth) - 1))
    if not along >= 0:
        # No mass that matters lies here. A tangent keeps the integrand finite and log-concave.
        return (evaluate(density.pieces, -1)
                + 2 * along * differentiate(density.pieces, -1).slope)
    piece = min(<int>along, <int>(LAST_X - 1 - density.first_x))
    return evaluate(density.pieces + TERMS * piece, 2 * (x - (density.first_x + piece)) - 1)


cdef inline void smooth_parts(
    const Density* density, const double* xs, double* parts
) noexcept nogil:
    """At a RUN of points in a row, which mostly share one polynomial."""
    cdef double low = min(xs[0], xs[RUN - 1]) - density.first_x
    cdef double high = max(xs[0], xs[RUN - 1]) - density.first_x
    cdef int i
    if not (low >= 0 and high < LAST_X - density.first_x and <int>low == <int>high):
        for i in range(RUN):
            parts[i] = smooth_part(density, xs[i])
        return
    cdef const double* piece = density.pieces + TERMS * <int>low
    for i in range(RUN):
        parts[i] = evaluate(piece, 2 * (xs[i] - (density.first_x + <int>low)) - 1)


cdef double rough_mode(double depth, double count, double u) noexcept nogil:
    """The v near which the integrand peaks: the smooth part's slope is always about 3/4."""
    cdef double pull = count + 0.75, log_pull = log(pull), outer, inner, curvature, excess
    cdef double v = min(log_pull, u + depth * log_pull)
    for _ in range(50):
        outer, inner = exp(v), exp((v - u) / depth)
        excess, curvature = outer + inner - pull, outer + inner / depth
        v -= excess / curvature
        if excess * excess < 0.1 * curvature:
            break
    return v


cdef inline double hit_share(double rate) noexcept nogil:
    """(1 - e^-rate) / rate."""
    return -expm1(-rate) / rate if rate > 1e-17 else 1.0


cdef inline Integral integrate(int depth, double count, double u, bint complement) noexcept nogil:
    """J_count or, with `complement` and a count of 1, 1 - J_0 on the scale of J_1.

    Every exponent is taken relative to the mode, so large counts do not cancel.
    """
    cdef const Density* density = &densities[depth]
    cdef double v = rough_mode(depth, count, u), x = (v - u) / depth
    cdef double outer = exp(v), inner = depth * exp(x), smooth = smooth_part(density, x)
    cdef double step = 0.6 / sqrt(outer + inner / (depth * depth) + 5)
    cdef double cutoff = 0 if complement else outer
    cdef double total = hit_share(outer) if complement else 1, tilted = total
    cdef double offset, x_step, outer_step, inner_step, outer_growth, inner_growth, term
    cdef double[RUN] xs, rests, rates, terms
    cdef int side, node, i
    for side in range(2):
        offset = step if side else -step
        x_step = offset / depth
        outer_step, inner_step = expm1(offset), expm1(x_step)
        outer_growth = inner_growth = 0  # expm1 of the distance gone in v, and in x
        for node in range(1, MAX_NODES):
            if (node - 1) % RUN == 0:
                for i in range(RUN):
                    outer_growth += (1 + outer_growth) * outer_step
                    inner_growth += (1 + inner_growth) * inner_step
                    xs[i], rates[i] = x + (node + i) * x_step, 1 + outer_growth
                    rests[i] = (count * ((node + i) * offset) - inner * inner_growth
                                - cutoff * outer_growth)
                smooth_parts(density, xs, terms)
                for i in range(RUN):
                    terms[i] = exp(terms[i] - smooth + rests[i])
            i = (node - 1) % RUN
            term = terms[i] * hit_share(outer * rates[i]) if complement else terms[i]
            total += term
            tilted += term * rates[i]
            if term < NEGLIGIBLE * total and (complement or term * rates[i] < NEGLIGIBLE * tilted):
                break
    cdef double y = v - log(max(count, 1.0))
    cdef double at_mode = y + 1 if complement else count * (y - expm1(y)) if count else -outer
    return Integral(smooth - inner + at_mode + log(total * step), y + log(tilted / total))


cdef Kernel kernel_at(int depth, double count, double u) noexcept nogil:
    cdef Integral first = integrate(depth, max(count, 1.0), u, False)
    if count:
        return Kernel(first.log_value, first.log_mean)
    cdef double level, log_hit, hit
    if u > EULER_GAMMA * (depth - 1):  # J_0 is below about a half
        level = log(-integrate(depth, 0, u, False).log_value)
    else:
        log_hit = integrate(depth, 1, u, True).log_value - 1
        hit = exp(log_hit)
        level = log_hit + log(-log1p(-hit) / hit)
    return Kernel(level, first.log_value - 1 + exp(level))


def log_kernel(int depth, double count, double u):
    """ln J_count(u)."""
    if not (1 <= depth <= MAX_DEPTH and 0 <= count < 1e18 and -1e3 < u < 1e4):
        raise ValueError("the kernel is not defined there")
    cdef double level = kernel_at(depth, count, u).level
    return level + count * (log(count) - 1) if count else -exp(level)
