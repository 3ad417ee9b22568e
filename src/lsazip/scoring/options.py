"""The options that `measure` and `compare` share."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from lsazip.errors import LimitError
from lsazip.text.folders import Text

MAX_PREFIXES = 10_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """Each is the option of that name on the command line."""

    order: int | None = None
    contexts: str | None = None
    alphabet: int | None = None
    tokens: str | None = None
    lowercase: bool = False
    encoding: str | None = None
    prefixes: Iterable[int] | None = None
    coded: bool = False
    train: Text | None = None
    frozen: bool = False

    def __post_init__(self) -> None:
        if self.frozen and self.train is None:
            raise ValueError("--frozen needs a text to learn from: give --train")
        if self.frozen and self.coded:
            raise ValueError("--coded cannot go with --frozen: the coder always adapts")
        if self.lengths and self.lengths[0] < 1:
            raise ValueError(f"--prefixes must be positive, not {self.lengths[0]}")
        if len(self.lengths) > MAX_PREFIXES:
            raise LimitError(f"--prefixes is limited to {MAX_PREFIXES:,} lengths")

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        """The `prefixes` in ascending order, each once."""
        given = () if self.prefixes is None else self.prefixes
        return tuple(sorted(set(map(operator.index, given))))
