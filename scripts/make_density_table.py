"""Make src/lsazip/_core/lsa/density.bin, the log density of the LSA's log weights.

With Y the product of L unit exponentials and g(z) the log density of ln Y, the
table holds g(Lx) + L exp(x) as one polynomial for each unit of x.

The shipped file is part of the archive format. Another build of scipy may round
differently, so by default this script only measures how far the two are apart.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import optimize, special

TABLE = Path(__file__).resolve().parents[1] / "src" / "lsazip" / "_core" / "lsa" / "density.bin"
MAX_DEPTH = 200
TERMS = 16
LAST_X = 8


def smooth_part(x: float, depth: int) -> float:
    """g(Lx) + L exp(x), by inverting the Mellin transform along a line through its saddle."""
    if depth == 1:
        return x
    z = depth * x
    saddle = optimize.brentq(lambda a: special.digamma(a) - x, 1e-3, 1e4)
    step = min(0.45 / math.sqrt(depth * special.polygamma(1, saddle)), saddle / 8)
    at_saddle = special.gammaln(saddle)
    reach = step
    while depth * (special.loggamma(saddle + 1j * reach).real - at_saddle) > -40:
        reach *= 1.5
    heights = np.arange(step, reach, step)
    exponents = depth * (special.loggamma(saddle + 1j * heights) - at_saddle) - 1j * heights * z
    integral = step * (0.5 + np.exp(exponents).real.sum()) / math.pi
    return depth * at_saddle - (saddle - 1) * z + math.log(integral) + depth * math.exp(x)


def piece(depth: int, left: int) -> np.ndarray:
    """Coefficients in t, which runs from -1 to 1 as x runs from `left` to `left + 1`."""
    series = Chebyshev.interpolate(
        lambda points: np.array([smooth_part(left + (t + 1) / 2, depth) for t in points]), TERMS - 1
    )
    coefficients = series.convert(kind=Polynomial).coef
    return np.pad(coefficients, (0, TERMS - coefficients.size))


def first_x(depth: int) -> int:
    return -min(64, 5 + 200 // depth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped table")
    write = parser.parse_args().write
    table = np.array(
        [
            piece(depth, x)
            for depth in range(1, MAX_DEPTH + 1)
            for x in range(first_x(depth), LAST_X)
        ]
    )
    if write:
        table.astype("<f8").tofile(TABLE)
    shipped = np.fromfile(TABLE, "<f8").reshape(-1, TERMS)
    gap = np.polynomial.polynomial.polyval(np.linspace(-1, 1, 33), (table - shipped).T)
    print(f"{shipped.nbytes:,} bytes; the largest difference in g is {np.abs(gap).max():.1e}")


if __name__ == "__main__":
    main()
