"""Multinomial samples, drawn in batches and reduced to what a count-based rule can see."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.profile import Floats, Profile

Integers = NDArray[np.int64]


class Draw(NamedTuple):
    """One sample, with the true probabilities that only the target distribution knows."""

    profile: Profile
    masses: Floats  # the true probability of all unseen symbols, then of those with each count
    true_bits: float  # -log2 p(sample)
    entropy: float  # of the target, in bits

    def sequence(self, random: np.random.Generator) -> NDArray[np.uint32]:
        """The tokens in a random order and under random ids."""
        profile = self.profile
        ids = random.choice(profile.known_alphabet, profile.distinct, replace=False)
        tokens = np.repeat(ids.astype(np.uint32), np.repeat(profile.counts, profile.sizes))
        random.shuffle(tokens)
        return tokens


class Sampler:
    """Draws samples of `tokens` tokens in time that grows with the symbols that they reveal.

    A common symbol gets its count in one binomial draw. The rare ones share
    one such draw, and each of their tokens is then looked up.
    """

    def __init__(self, probabilities: Floats, tokens: int) -> None:
        self.tokens, self.alphabet = tokens, probabilities.size
        possible = probabilities[probabilities > 0]
        self.entropy = -float((possible * np.log2(possible)).sum())
        is_common = possible * tokens >= 0.5
        self.common, self.rare = possible[is_common], possible[~is_common]
        self.rare_limits = np.cumsum(self.rare)
        self.rare_limits /= self.rare_limits[-1:]
        # The last share gets what rounding leaves, so it must not be an empty set of rare symbols.
        self.shares = np.append(self.rare.sum(), self.common)
        self.shares /= self.shares.sum()

    def draw(self, trials: int, random: np.random.Generator) -> list[Draw]:
        trial, probability, count = self._seen_symbols(trials, random)
        true_bits = np.bincount(trial, -count * np.log2(probability))
        keys, member_of, sizes = np.unique(
            trial * (self.tokens + 1) + count, return_inverse=True, return_counts=True
        )
        class_trial, counts = np.divmod(keys, self.tokens + 1)
        unseen_mass = np.maximum(1 - np.bincount(trial, probability), 0)
        edges = np.searchsorted(class_trial, np.arange(trials + 1))
        seen_masses = np.bincount(member_of, probability).astype(float, copy=False)
        masses = np.insert(seen_masses, edges[:-1], unseen_mass)
        return [
            Draw(
                Profile(counts[start:stop], sizes[start:stop], self.alphabet),
                masses[start + index : stop + index + 1],
                float(true_bits[index]),
                self.entropy,
            )
            for index, (start, stop) in enumerate(pairwise(edges.tolist()))
        ]

    def _seen_symbols(
        self, trials: int, random: np.random.Generator
    ) -> tuple[Integers, Floats, Integers]:
        """The trial, the probability and the count of every symbol that a trial reveals."""
        drawn = random.multinomial(self.tokens, self.shares, size=trials)
        common_trial, common = np.nonzero(drawn[:, 1:])
        token_trial = np.repeat(np.arange(trials), drawn[:, 0])
        found = np.searchsorted(self.rare_limits, random.random(token_trial.size), side="right")
        keys, rare_counts = np.unique(token_trial * self.alphabet + found, return_counts=True)
        rare_trial, rare = np.divmod(keys, self.alphabet)
        return (
            np.concatenate([common_trial, rare_trial]),
            np.concatenate([self.common[common], self.rare[rare]]),
            np.concatenate([drawn[common_trial, common + 1], rare_counts]),
        )
