"""Properties of a law that are a sum of one term for each symbol. Entropy is in nats."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

import numpy as np

from lsazip.profile import Floats, Profile


@dataclass(frozen=True)
class Property(ABC):
    """`offset` plus the sum of f(p) over the symbols with p > 0."""

    offset: ClassVar[float] = 0.0
    # (a, b, c): amplification's defaults are t = a (ln n)^b + 1 and s0 = c (ln n)^0.2.
    default_tuning: ClassVar[tuple[float, float, float]]

    @abstractmethod
    def terms(self, p: Floats) -> Floats:
        """f at each of `p`."""

    @abstractmethod
    def exact_term(self, p: Decimal) -> Decimal:
        """f(p), to the precision of the current decimal context."""

    def of_law(self, p: Floats, multiplicities: Floats) -> float:
        """The value for the law with `multiplicities[i]` symbols of probability `p[i]` > 0."""
        return self.offset + float((multiplicities * self.terms(p)).sum())

    def plug_in(self, profile: Profile) -> float:
        """The value for the observed frequencies."""
        return self.of_law(profile.counts / profile.tokens, profile.sizes.astype(float))


@dataclass(frozen=True)
class Entropy(Property):
    default_tuning = (2, 0.8, 16)

    def terms(self, p: Floats) -> Floats:
        return -p * np.log(p)

    def exact_term(self, p: Decimal) -> Decimal:
        return -p * p.ln()


@dataclass(frozen=True)
class Support(Property):
    default_tuning = (1, 0.7, 16)

    def terms(self, p: Floats) -> Floats:
        return np.ones_like(p)

    def exact_term(self, p: Decimal) -> Decimal:
        return Decimal(1)


@dataclass(frozen=True)
class ExpectedTypes(Property):
    """The mean number of different symbols in a Poisson(`draws`) number of draws."""

    draws: float
    default_tuning = (1, 0.8, 8)

    def terms(self, p: Floats) -> Floats:
        return -np.expm1(-self.draws * p)

    def exact_term(self, p: Decimal) -> Decimal:
        return 1 - (-Decimal(self.draws) * p).exp()


@dataclass(frozen=True)
class PowerSum(Property):
    power: float
    default_tuning = (1, 1, 4)

    def terms(self, p: Floats) -> Floats:
        return p**self.power

    def exact_term(self, p: Decimal) -> Decimal:
        return p ** Decimal(self.power)


@dataclass(frozen=True)
class Uniformity(Property):
    """The L1 distance, not halved, to the law that gives every symbol `share`."""

    share: float
    offset = 1.0
    default_tuning = (1, 0.7, 4)

    def terms(self, p: Floats) -> Floats:
        return np.abs(p - self.share) - self.share

    def exact_term(self, p: Decimal) -> Decimal:
        return abs(p - Decimal(self.share)) - Decimal(self.share)
