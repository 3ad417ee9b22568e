"""The distributions that simulations draw from: named families, and the user's own."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lsazip.errors import InputError
from lsazip.predictors.frozen.lsa_options import MAX_DEPTH
from lsazip.predictors.settings import in_range
from lsazip.profile import Floats
from lsazip.simulation.limits import MAX_ALPHABET, MAX_DRAWN_NUMBERS, check_seed, check_size
from lsazip.text.count_files import read_weights
from lsazip.text.count_tables.options import NO_OPTIONS, SUM_TOLERANCE, TableOptions
from lsazip.text.reading import source_name


def _ranks(alphabet: int) -> Floats:
    return np.arange(1.0, alphabet + 1)


def _from_logs(logs: Floats) -> Floats:
    weights: Floats = np.exp(logs - logs.max())
    return weights / float(weights.sum())


def _dirichlet(alphabet: int, shape: float, random: np.random.Generator) -> Floats:
    # A small shape underflows, so use Gamma(a) = Gamma(a + 1) U^(1/a), in logs.
    logs = np.log(random.standard_gamma(shape + 1, alphabet))
    return _from_logs(logs - random.standard_exponential(alphabet) / shape)


def _layered(alphabet: int, depth: float, random: np.random.Generator) -> Floats:
    logs = np.zeros(alphabet)
    for _ in range(int(depth)):
        logs += np.log(random.standard_exponential(alphabet))
    return _from_logs(logs)


class Family(NamedTuple):
    """`weights(alphabet, parameter, random)`, and the name and range of the parameter."""

    weights: Callable[[int, float, np.random.Generator], Floats]
    parameter: str | None = None
    least: float = 0
    most: float = 0
    default: float | None = None
    redrawn: bool = False


FAMILIES = {
    "uniform": Family(lambda d, *_: np.ones(d)),
    "step": Family(lambda d, *_: np.where(np.arange(d) < d // 2, 1.0, 3.0)),
    "zipf": Family(lambda d, alpha, _: _ranks(d) ** -alpha, "alpha", 0, 100, default=1),
    "geometric": Family(lambda d, ratio, _: ratio ** (_ranks(d) - 1), "ratio", 0, 1, default=0.998),
    "dirichlet": Family(_dirichlet, "alpha", 1e-9, 1e9, default=1, redrawn=True),
    "lsa": Family(_layered, "depth", 0, MAX_DEPTH, redrawn=True),
}
TARGET_FORMS = "uniform, step, zipf:ALPHA, geometric:RATIO, dirichlet:ALPHA or lsa:DEPTH"


@dataclass(frozen=True, eq=False)
class Target:
    """A named family with its parameter, or one fixed distribution. Use the class methods."""

    name: str
    family: str | None = None
    parameter: float = 0
    given: Floats | None = None

    @classmethod
    def parse(cls, text: str) -> Target:
        """From text such as "uniform", "zipf:1.5" or "zipf:alpha=1.5"."""
        name, colon, option = (part.strip() for part in text.lower().partition(":"))
        if name not in FAMILIES:
            raise ValueError(
                f"a target must be {TARGET_FORMS}, not {text!r}; "
                "for your own, give --distribution FILE"
            )
        family = FAMILIES[name]
        if family.parameter is None:
            if colon:
                raise ValueError(f"the target {name} takes no parameter")
            return cls(name, name)
        value = _number(option.removeprefix(f"{family.parameter}=")) if colon else family.default
        whole = family.parameter == "depth"
        if value is None or not family.least <= value <= family.most or (whole and value % 1):
            raise ValueError(
                f"in the target {text!r}, {family.parameter} must be a {'whole ' * whole}number "
                f"from {family.least:g} to {family.most:g}"
            )
        return cls(f"{name}:{value + 0.0:.12g}", name, value)

    @classmethod
    def from_numbers(cls, numbers: ArrayLike, name: str = "custom") -> Target:
        """From probabilities that add up to 1, or from whole counts."""
        values = np.asarray(numbers)
        if values.ndim != 1 or not values.size or values.dtype.kind not in "iuf":
            raise InputError(f"{name} is not a distribution: it must be a flat list of numbers")
        check_size("the size of a distribution", values.size, MAX_ALPHABET)
        values = values.astype(float)
        if (wrong := np.flatnonzero(~np.isfinite(values) | (values < 0))).size:
            raise InputError(
                f"{name} is not a distribution: entry {wrong[0] + 1:,} is {values[wrong[0]]:g}"
            )
        values = np.sort(values)[::-1]  # no predictor can tell the order, so no result should
        with np.errstate(over="ignore"):
            total = values.sum()
        are_counts = 0 < total < math.inf and (values == np.floor(values)).all()
        if not are_counts and abs(total - 1) > SUM_TOLERANCE:
            raise InputError(
                f"{name} is not a distribution: it adds up to {total:.6g}. "
                "Give probabilities that add up to 1, or whole counts"
            )
        return cls(name, given=values / total)

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        columns: str | None = None,
        encoding: str | None = None,
        table_options: TableOptions = NO_OPTIONS,
    ) -> Target:
        """From a table of probabilities or counts. `columns` is as in "word,probability"."""
        weights = read_weights(path, columns, encoding, table_options).weights
        return cls.from_numbers(weights, source_name(path))

    @property
    def redrawn(self) -> bool:
        """Whether each trial has a distribution of its own."""
        return self.family is not None and FAMILIES[self.family].redrawn

    def probabilities(self, alphabet: int, random: np.random.Generator) -> Floats:
        """One for each symbol. A given distribution is filled up with symbols that never occur."""
        if self.given is not None:
            return np.pad(self.given, (0, alphabet - self.given.size))
        weights = FAMILIES[self.family or ""].weights(alphabet, self.parameter, random)
        return weights / float(weights.sum())


def _number(text: str) -> float | None:
    numerator, slash, denominator = text.partition("/")
    try:
        return float(numerator) / (float(denominator) if slash else 1)
    except (ValueError, ZeroDivisionError):
        return None


def draw_prior(alphabet: int, depth: int, draws: int = 1, *, seed: int = 0) -> Floats:
    """Distributions drawn from the LSA prior of one depth, one in each row."""
    alphabet = check_size("--alphabet", alphabet, MAX_ALPHABET)
    depth = in_range("--depth", depth, 0, MAX_DEPTH)
    draws = check_size("--draws, at this alphabet,", draws, MAX_DRAWN_NUMBERS // alphabet)
    random = np.random.default_rng(check_seed(seed))
    drawn = np.empty((draws, alphabet))
    for row in drawn:
        row[:] = _layered(alphabet, depth, random)
    return drawn
