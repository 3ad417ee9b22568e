# Least squares by the sweep operator, which takes a regressor in or out in one step.

from libc.math cimport fabs
from libc.stdint cimport uint32_t

cdef enum:
    MOST_POINTS = 512
    MOST_REGRESSORS = 56
    SIDE = MOST_REGRESSORS + 1

ctypedef double MatrixRow[SIDE]


cdef inline double total(const double* x, size_t count) noexcept nogil:
    cdef double[4] sums = [0, 0, 0, 0]
    cdef size_t i, lane
    for i in range(count // 4):
        for lane in range(4):
            sums[lane] += x[4 * i + lane]
    for i in range(count // 4 * 4, count):
        sums[0] += x[i]
    return sums[0] + sums[1] + sums[2] + sums[3]


cdef inline double dot(const double* a, const double* b, size_t count) noexcept nogil:
    cdef double[4] sums = [0, 0, 0, 0]
    cdef size_t i, lane
    for i in range(count // 4):
        for lane in range(4):
            sums[lane] += a[4 * i + lane] * b[4 * i + lane]
    for i in range(count // 4 * 4, count):
        sums[0] += a[i] * b[i]
    return sums[0] + sums[1] + sums[2] + sums[3]


cdef inline void bound_leverage(double* x, double* limits, size_t n_points) noexcept nogil:
    """One far point would have the fit to itself. It shifts x to start at 0, which keeps sums of
    large and close amounts exact."""
    cdef double[MOST_POINTS] distances
    cdef double first = x[0], mean, scale
    cdef size_t i
    for i in range(n_points):
        x[i] -= first
    mean = total(x, n_points) / n_points
    for i in range(n_points):
        distances[i] = fabs(x[i] - mean)
    scale = n_points / (4 * total(distances, n_points) + 1e-300)
    for i in range(n_points):
        limits[i] = max(limits[i], distances[i] * scale)


cdef inline void standardise(
    double* x, const double* point_weights, size_t n_points
) noexcept nogil:
    """Scale each point by its weight, and take away the mean."""
    cdef size_t i
    for i in range(n_points):
        x[i] *= point_weights[i]
    cdef double mean = dot(x, point_weights, n_points) / dot(point_weights, point_weights, n_points)
    for i in range(n_points):
        x[i] -= mean * point_weights[i]


cdef inline void sweep(
    MatrixRow* matrix, size_t size, size_t pivot, const bint* is_live
) noexcept nogil:
    """Its own inverse. ColumnPlan `size - 1` then holds the weights, and its end the squared error.
    Rows that are not live are left stale."""
    cdef double scale = 1 / matrix[pivot][pivot], factor
    cdef size_t i, j
    matrix[pivot][pivot] = 1
    for j in range(size):
        matrix[pivot][j] *= scale
    for i in range(size):
        if i != pivot and is_live[i]:
            factor, matrix[i][pivot] = matrix[i][pivot], 0
            for j in range(size):
                matrix[i][j] -= factor * matrix[pivot][j]


cdef inline void fit_few(
    double* x, uint32_t n_regressors, double* y, const double* point_weights, uint32_t n_points,
    uint32_t most, double least_ratio, double* weights,
) noexcept nogil:
    """Fit y with an intercept. Regressors whose F ratio is below `least_ratio`, and the weakest
    past `most`, get the weight 0. Point i counts by point_weights[i]. This overwrites x and y,
    whose rows have MOST_POINTS places each."""
    cdef MatrixRow[SIDE] matrix
    cdef double* rows[SIDE]
    cdef double[SIDE] norms
    cdef bint[SIDE] is_in
    cdef uint32_t last = n_regressors, n_in = 0, weakest = 0, i, j
    cdef double added_error, least
    cdef double[MOST_POINTS] limits
    for i in range(n_points):
        limits[i] = 1
    for i in range(last):
        bound_leverage(x + i * MOST_POINTS, limits, n_points)
    for i in range(n_points):
        limits[i] = point_weights[i] / (limits[i] * limits[i])
    for i in range(last + 1):
        rows[i] = x + i * MOST_POINTS if i < last else y
        standardise(rows[i], limits, n_points)
        for j in range(i + 1):
            matrix[i][j] = matrix[j][i] = dot(rows[i], rows[j], n_points)
        norms[i] = matrix[i][i]
        is_in[i] = True
    for i in range(last):
        is_in[i] = matrix[i][i] > 1e-10 * norms[i] and 3 * n_in < n_points
        if is_in[i]:
            sweep(matrix, last + 1, i, is_in)
            n_in += 1
    while n_in:
        least = -1
        for i in range(last):
            if is_in[i]:
                added_error = matrix[i][last] * matrix[i][last] / matrix[i][i]
                if least < 0 or added_error < least:
                    weakest, least = i, added_error
        if n_in <= most and least * (n_points - n_in) > least_ratio * max(
            matrix[last][last], 1e-9 * norms[last]
        ):
            break
        sweep(matrix, last + 1, weakest, is_in)
        is_in[weakest], n_in = False, n_in - 1
    for i in range(last):
        weights[i] = matrix[i][last] if is_in[i] else 0
