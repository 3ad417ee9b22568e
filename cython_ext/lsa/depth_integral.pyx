"""Find the one peak of the concave Psi, and integrate around it.

Positions are measured in cells: the whole part names the cell.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from ..counting.profiles cimport CountProfile
from ..runtime.buffer cimport Buffer
from ..runtime.portable_math cimport exp, log
from ..runtime.vectors cimport add_scaled
from .kernel_rows cimport CELL_OF_ZERO, CELLS, KernelRow, KernelRows, cell_width
from .polynomial cimport TERMS, Derivatives, differentiate, evaluate

cdef double EULER_GAMMA = 0.5772156649015329
cdef double TWO_PI = 6.283185307179586
cdef int MAX_NEWTON_STEPS = 200
cdef int MAX_NODES = 10000  # on each side


cdef struct Peak:
    double position
    double height
    double curvature


@cython.final
cdef class DepthIntegral:
    def __init__(self):
        self.rows, self.nodes = KernelRows(), Buffer()

    cdef void start(self, const CountProfile* profile) noexcept nogil:
        self.profile, self.depth, self.nodes.size = profile, 0, 0
        # At the peak, about as many weights are large as symbols were seen.
        self.standard_peak = -sqrt(log(1 + profile.unseen / profile.distinct))

    cdef int integrate(self, int depth, Quadrature quadrature, double* log_value) except -1 nogil:
        cdef double width = cell_width(depth), centre = EULER_GAMMA * depth
        cdef double spread = 1.3 * sqrt(depth)
        cdef Peak peak
        find_peak(self, depth, CELL_OF_ZERO + (centre + spread * self.standard_peak) / width, &peak)
        self.standard_peak = ((peak.position - CELL_OF_ZERO) * width - centre) / spread
        if quadrature == PEAK:
            add_node(self, depth, peak.position, 1)
            log_value[0] = peak.height + log(width * sqrt(TWO_PI / peak.curvature))
            return 0
        # Beside a wide plateau there can be a sharp edge, so the exact step has a ceiling.
        cdef double step = (0.6 / sqrt(peak.curvature + 5 * width * width) if quadrature == EXACT
                            else 1.1 / sqrt(peak.curvature))
        cdef double total = sum_nodes(self, depth, &peak, step, 37 if quadrature == EXACT else 4)
        log_value[0] = peak.height + log(total * step * width)
        return 0

    cdef double mean_ratio(self, uint64_t count) except -1 nogil:
        cdef const QuadratureNode* nodes = <QuadratureNode*>self.nodes.data
        cdef const KernelRow* row = NULL
        cdef double total = 0
        cdef size_t i
        for i in range(self.nodes.size // sizeof(QuadratureNode)):
            if i == 0 or nodes[i].cell != nodes[i - 1].cell or nodes[i].depth != nodes[i - 1].depth:
                row = self.rows.get(nodes[i].depth, nodes[i].cell, count)
            total += nodes[i].share * exp(evaluate(row.log_ratio, nodes[i].t))
        return total * count if count else total


cdef inline double inside(double position) noexcept nogil:
    return min(position, CELLS - 1e-9) if position > 0 else 0.0


cdef inline double place_in_cell(double position) noexcept nogil:
    return 2 * (position - <int>position) - 1


cdef inline int add_node(
    DepthIntegral self, int depth, double position, double share
) except -1 nogil:
    (<QuadratureNode*>self.nodes.extend(1, sizeof(QuadratureNode)))[0] = QuadratureNode(
        depth, <int>position, place_in_cell(position), share)
    return 0


cdef int load_cell(DepthIntegral self, int depth, int cell) except -1 nogil:
    if depth == self.depth and cell == self.cell:
        return 0
    cdef double[TERMS] seen
    cdef const KernelRow* row
    cdef size_t i, power
    for power in range(TERMS):
        seen[power] = 0
    for i in range(self.profile.n_classes):
        row = self.rows.get(depth, cell, self.profile.classes[i].count)
        add_scaled(seen, &row.level[0], self.profile.classes[i].size)
    row = self.rows.get(depth, cell, 0)
    memcpy(self.unseen, row.level, sizeof(seen))
    memcpy(self.seen, seen, sizeof(seen))
    self.depth, self.cell = depth, cell
    return 0


cdef int find_peak(DepthIntegral self, int depth, double position, Peak* peak) except -1 nogil:
    """Newton's method inside a bracket, moving at most one cell at a time."""
    cdef double low = 0, high = CELLS, cost, slope = 0, move = 0
    cdef Derivatives seen, unseen
    for _ in range(MAX_NEWTON_STEPS):
        position = inside(position)
        load_cell(self, depth, <int>position)
        seen = differentiate(self.seen, place_in_cell(position))
        unseen = differentiate(self.unseen, place_in_cell(position))
        cost = self.profile.unseen * exp(unseen.value)
        slope = 2 * (seen.slope - cost * unseen.slope)
        peak.height = seen.value - cost
        peak.curvature = max(
            4 * (cost * (unseen.curvature + unseen.slope * unseen.slope) - seen.curvature), 1e-9)
        move = slope / peak.curvature
        if slope * move < 0.04 and fabs(move) < 0.5:
            peak.height += slope * move / 2
            position += move
            break
        if slope > 0:
            low = position
        else:
            high = position
        if seen.slope > 1e-9 and cost * unseen.slope > 1e-200:
            # The unseen symbols' pull grows exponentially, so balance the logarithms.
            move = log(seen.slope / (cost * unseen.slope)) / (
                2 * (unseen.slope + unseen.curvature / unseen.slope - seen.curvature / seen.slope))
        position += max(-1.0, min(move, 1.0))
        if not low < position < high:
            position = (low + high) / 2
    peak.position = inside(position)
    return 0


cdef double sum_nodes(
    DepthIntegral self, int depth, const Peak* peak, double step, double drop
) except -1 nogil:
    """The trapezoid rule, out to `drop` nats below the peak. Appends the nodes."""
    cdef size_t first = self.nodes.size // sizeof(QuadratureNode), i
    cdef double total = 0, position, t, height, share
    cdef int side, node
    for side in range(2):
        for node in range(side, MAX_NODES):
            position = peak.position + (-node if side else node) * step
            if position != inside(position):
                break
            load_cell(self, depth, <int>position)
            t = place_in_cell(position)
            height = (evaluate(self.seen, t) - peak.height
                      - self.profile.unseen * exp(evaluate(self.unseen, t)))
            share = exp(height)
            add_node(self, depth, position, share)
            total += share
            if not height > -drop:
                break
    for i in range(first, self.nodes.size // sizeof(QuadratureNode)):
        (<QuadratureNode*>self.nodes.data)[i].share /= total
    return total
