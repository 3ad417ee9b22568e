"""The options that `measure` and `compare` share."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from lsazip.errors import LimitError
from lsazip.text.folders import Text
from lsazip.text.in_memory import InMemory, check_source, held

MAX_PREFIXES = 10_000
MAX_TRAIN_SIZES = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """Each is the option of that name on the command line. `train_text` is `train`, in memory."""

    order: int | Iterable[int] | None = None
    contexts: str | None = None
    alphabet: int | None = None
    tokens: str | Iterable[str] | None = None
    lowercase: bool = False
    encoding: str | None = None
    records: str | None = None
    field: str | None = None
    prefixes: Iterable[int] | None = None
    coded: bool = False
    per_byte: bool = False
    train: Text | list[Text] | tuple[Text, ...] | None = None
    train_text: InMemory | Mapping[str, InMemory] | None = None
    train_sizes: Iterable[int] | None = None
    frozen: bool = False

    def __post_init__(self) -> None:
        for option, is_given in [("--frozen", self.frozen), ("--train-sizes", self.sizes)]:
            if is_given and not self.trainings:
                raise ValueError(f"{option} needs a text to learn from: give --train")
        if self.frozen and self.coded:
            raise ValueError("--coded cannot go with --frozen: the coder always adapts")
        for option, lengths, most in [
            ("--prefixes", self.lengths, MAX_PREFIXES),
            ("--train-sizes", self.sizes, MAX_TRAIN_SIZES),
        ]:
            if lengths and lengths[0] < 1:
                raise ValueError(f"{option} must be positive, not {lengths[0]}")
            if len(lengths) > most:
                raise LimitError(f"{option} is limited to {most:,} lengths")
        if self.lengths and len(self.tokenizers) > 1:
            raise ValueError("--prefixes counts tokens, so it takes only one --tokens")

    @cached_property
    def orders(self) -> tuple[int, ...]:
        return _ascending(self.order)

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        """Of the `prefixes`."""
        return _ascending(self.prefixes)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Of the training text."""
        return _ascending(self.train_sizes)

    @cached_property
    def tokenizers(self) -> list[str]:
        given = [self.tokens] if isinstance(self.tokens, str) else list(self.tokens or ())
        return list(dict.fromkeys(name if ":" in name else name.lower() for name in given if name))

    @property
    def by_byte(self) -> bool:
        """Nothing else can rank rows under different tokenizers."""
        return self.per_byte or len(self.tokenizers) > 1

    @cached_property
    def trainings(self) -> list[Text]:
        files = self.train if isinstance(self.train, list | tuple) else [self.train]
        once = {file if isinstance(file, str) else id(file): file for file in files}
        found = [file for file in once.values() if file is not None]
        for file in found:
            check_source("compare", file, "train_text")
        return found + held_texts(self.train_text, "(training text)")


def held_texts(given: InMemory | Mapping[str, InMemory] | None, name: str) -> list[Text]:
    """A text in memory, or each of a mapping from names to texts."""
    named = given if isinstance(given, Mapping) else {} if given is None else {name: given}
    return [held(text, str(key)) for key, text in named.items()]


def _ascending(given: int | Iterable[int] | None) -> tuple[int, ...]:
    """Each once."""
    is_many = isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0
    numbers = given if is_many else () if given is None else [given]
    return tuple(sorted(set(map(operator.index, numbers))))  # type: ignore[arg-type]
