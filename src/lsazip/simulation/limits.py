"""How large a simulation may be."""

from __future__ import annotations

from lsazip.errors import LimitError
from lsazip.predictors.settings import in_range

MAX_ALPHABET = 10**7  # a target is held as one probability for each symbol
MAX_DRAWN_NUMBERS = 10**8
MAX_SAMPLE = 10**10
MAX_ORDERED_SAMPLE = 10**8  # for a predictor that has to read the sample token by token
MAX_TRIALS = 10**6
MAX_OUTCOMES = 10**8  # settings x trials x predictors, each held until the end


def check_size(what: str, value: int, most: int) -> int:
    """`value` as a plain int from 1 to `most`. Past that is a LimitError."""
    if value > most:
        raise LimitError(f"{what} is limited to {most:,} in a simulation, not {value:,}")
    return in_range(what, value, 1, most)


def check_seed(seed: int) -> int:
    return in_range("--seed", seed, 0, 2**64 - 1)
