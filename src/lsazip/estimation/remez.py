"""The best uniform polynomial approximation of -x ln x on [0, 1], by Remez exchange.

In the Chebyshev basis the problem is well conditioned, so doubles are enough.
The coefficients of the powers of x alternate and grow as 6^degree, so those
are formed, and must be summed, in decimal.
"""

from __future__ import annotations

from decimal import Context, Decimal, localcontext
from functools import cache

import numpy as np

from lsazip.profile import Floats

DIGITS = 100
_EXCHANGES = 7  # the convergence is quadratic, and complete after five
_GRID_PER_EXTREMUM = 16


@cache
def best_polynomial(degree: int) -> tuple[Decimal, ...]:
    """The coefficients of 1, x, ..., x^degree. The first is also the largest error."""
    powers = [Decimal(0)] * (degree + 1)
    previous, current = [-1, 2], [1]  # T_-1 = T_1, and T_0, in powers of x on [0, 1]
    with localcontext(Context(prec=DIGITS)):
        for weight in _chebyshev_series(degree).tolist():
            for power, factor in enumerate(current):
                powers[power] += Decimal(weight) * factor
            shifted = zip([0, *current], [*current, 0], [*previous, 0, 0], strict=False)
            previous, current = current, [4 * a - 2 * b - c for a, b, c in shifted]
    return tuple(powers)


def _chebyshev_series(degree: int) -> Floats:
    """With x = sin^2(angle / 2), the shifted polynomial T_j is (-1)^j cos(j angle)."""
    orders = np.arange(degree + 1)
    signs = (-1.0) ** np.arange(degree + 2)
    angles = np.linspace(0, np.pi, degree + 2)
    for _ in range(_EXCHANGES):
        x = np.sin(angles[1:] / 2) ** 2
        system = np.column_stack([np.cos(np.outer(angles, orders)), signs])
        cosines = np.linalg.solve(system, np.append(0, -x * np.log(x)))[:-1]
        angles[1:-1] = _extrema(cosines)
    series: Floats = cosines * signs[:-1]
    return series


def _extrema(cosines: Floats) -> Floats:
    """The angles where the error turns. There are exactly as many as the degree."""
    orders = np.arange(cosines.size)

    def slope(angles: Floats) -> Floats:
        target = -(2 * np.log(np.sin(angles / 2)) + 1) * np.sin(angles) / 2
        slopes: Floats = target + np.sin(np.outer(angles, orders)) @ (orders * cosines)
        return slopes

    grid, step = np.linspace(0, np.pi, _GRID_PER_EXTREMUM * cosines.size, retstep=True)
    rising = slope(grid[1:-1]) > 0
    turns = np.flatnonzero(rising[:-1] != rising[1:])
    middle, reach = grid[turns + 1] + step / 2, step / 2
    for _ in range(3):  # secants across a shrinking bracket
        left, right = slope(middle - reach), slope(middle + reach)
        middle = middle - reach * (right + left) / (right - left)
        reach /= 30
    return middle
