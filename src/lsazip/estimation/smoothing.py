"""`smooth`, by a classical method or any predictor."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from lsazip.errors import InputError
from lsazip.estimation.good_turing import GOOD_TURING, averaged_sizes, good_turing
from lsazip.estimation.sample import Counts, Sample, given_counts
from lsazip.estimation.species import warn_if_filtered
from lsazip.predictors import registry
from lsazip.predictors.rule import Rule
from lsazip.profile import Floats, Profile
from lsazip.rows import Row
from lsazip.shown import Shown

if TYPE_CHECKING:
    from lsazip.text.in_memory import InMemory

ADDITIVE = ("ele", "add-tiny")
METHODS = (*GOOD_TURING, *ADDITIVE, *registry.names_with("from_counts"))
NEED_ALPHABET = (*ADDITIVE, "lsa", "empirical-bayes")
DEFAULT_Z = 1.65


@dataclass(frozen=True, eq=False)
class Smoothed(Shown):
    """A law in which one symbol seen `profile.counts[i]` times has `probabilities[i]`.

    With `unseen_mass`, which belongs to all unseen symbols together, it sums to 1.
    `details` holds what the method found on the way, such as the fitted slope.
    """

    method: str
    sample: Sample = field(repr=False)
    probabilities: Floats = field(repr=False)
    unseen_mass: float
    details: dict[str, float] = field(default_factory=dict)

    @property
    def profile(self) -> Profile:
        return self.sample.profile

    @property
    def class_masses(self) -> Floats:
        """The total probability of the unseen symbols, then of those with each count."""
        return np.append(self.unseen_mass, self.profile.sizes * self.probabilities)

    def prob_of_count(self, count: int) -> float:
        """The probability of one symbol seen `count` times. A count of 0 needs the alphabet."""
        if count == 0:
            return self.unseen_mass / max(self.profile.unseen, 1)
        if not self.profile.size(count):
            raise ValueError(f"no symbol was seen {count} times")
        return float(self.probabilities[np.searchsorted(self.profile.counts, count)])

    def prob(self, word: Hashable) -> float:
        """The probability of one word, or of one position in an array of counts."""
        return self.prob_of_count(self.sample.count_of.get(word, 0))

    def by_word(self) -> dict[Hashable, float]:
        """The probability of each word seen."""
        of_count = dict(zip(self.profile.counts.tolist(), self.probabilities.tolist(), strict=True))
        return {word: of_count[count] for word, count in self.sample.count_of.items() if count}

    def count_rows(self) -> list[Row]:
        """One for each count in the sample, and first for the unseen symbols."""
        profile, known = self.profile, self.profile.alphabet is not None
        columns = zip(
            [0, *profile.counts.tolist()],
            [profile.unseen if known else None, *profile.sizes.tolist()],
            [None, *averaged_sizes(profile).tolist()],
            [self.prob_of_count(0) if known else None, *self.probabilities.tolist()],
            self.class_masses.tolist(),
            strict=True,
        )
        return [
            {
                "method": self.method,
                "r": count,
                "n_r": size,
                "z_r": averaged,
                "smoothed_r": None if probability is None else probability * profile.tokens,
                "probability": probability,
                "mass": mass,
            }
            for count, size, averaged, probability, mass in columns
        ]

    def word_rows(self) -> list[Row]:
        """One for each word seen, the most frequent first."""
        count_of, probabilities = self.sample.count_of, self.by_word()
        return [
            {
                "method": self.method,
                "word": word,
                "count": count_of[word],
                "probability": probability,
            }
            for word, probability in sorted(probabilities.items(), key=lambda x: -count_of[x[0]])
        ]


def smooth(
    counts: Counts | None = None,
    method: str | Rule = GOOD_TURING[0],
    *,
    text: InMemory | None = None,
    tokens: str | None = None,
    lowercase: bool = False,
    alphabet: int | None = None,
    z: float = DEFAULT_Z,
) -> Smoothed:
    """The probability of each symbol, seen or not, of the source behind `counts`.

    `counts` and `text` are as for `estimate`. The methods are simple-good-turing, turing,
    piecewise-linear and local-parabola, and with an `alphabet` also ele, add-tiny
    and any count-based predictor, such as lsa or your own `Rule`. Simple Good-Turing
    keeps Turing's estimates while they are more than `z` standard deviations from its fitted line.

    >>> smooth({"to": 2, "be": 2, "or": 1, "not": 1}, "ele", alphabet=8).prob("be")
    0.25
    """
    if not isinstance(method, Rule):
        check_method(method)
    name = method.name if isinstance(method, Rule) else method
    if not 0 <= z < math.inf:
        raise ValueError(f"z must be a number from 0 up, not {z}")
    sample = Sample.of(given_counts("smooth", counts, text, tokens, lowercase), alphabet)
    if method not in GOOD_TURING and sample.profile.alphabet is None:
        raise InputError(f"{name} needs the size of the alphabet: give --alphabet")
    warn_if_filtered(sample.profile)
    if method in GOOD_TURING:
        return Smoothed(name, sample, *good_turing(sample.profile, name, z))
    if method in ADDITIVE:
        return Smoothed(name, sample, *_additive(sample.profile, name))
    from lsazip.predictors.from_profile import probabilities

    unseen = sample.profile.unseen
    found = probabilities(method, sample.profile)
    return Smoothed(name, sample, found[1:], unseen * float(found[0]))


def check_method(method: str) -> None:
    """Raise ValueError, with the choices, unless `method` can smooth counts."""
    if method in GOOD_TURING + ADDITIVE:
        return
    entry = registry.find(method)
    if entry is None or not entry.from_counts:
        raise ValueError(f"{method!r} does not smooth counts: choose from {', '.join(METHODS)}")
    entry.values(method)  # which checks its options


def _additive(profile: Profile, method: str) -> tuple[Floats, float]:
    """The probability of one symbol with each count, and the unseen mass."""
    added = 0.5 if method == "ele" else 1 / profile.known_alphabet
    total = profile.tokens + profile.known_alphabet * added
    return (profile.counts + added) / total, profile.unseen * added / total
