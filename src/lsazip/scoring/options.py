"""The options that `measure` and `compare` share."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, cast

from lsazip.errors import LimitError
from lsazip.text.folders import Text
from lsazip.text.in_memory import InMemory, check_source, held

MAX_PREFIXES = 10_000
MAX_TRAIN_SIZES = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyOptions:
    """Each is the option of that name on the command line. `train_text` is `train`, in memory."""

    order: int | Iterable[int] | None = None
    contexts: str | None = None
    alphabet: int | Literal["train"] | None = None
    tokens: str | Iterable[str] | None = None
    lowercase: bool = False
    encoding: str | None = None
    records: str | None = None
    field: str | None = None
    skip_bad: bool = False
    prefixes: Iterable[int] | None = None
    coded: bool = False
    per_byte: bool = False
    train: Text | list[Text] | tuple[Text, ...] | None = None
    train_text: InMemory | Mapping[str, InMemory] | None = None
    train_sizes: Iterable[int] | None = None
    frozen: bool = False

    @classmethod
    def given_to(cls, function: str, keywords: dict[str, Any]) -> StudyOptions:
        """With errors that name the user's own call."""
        known = [each.name for each in fields(cls)]
        if unknown := [name for name in keywords if name not in known]:
            from difflib import get_close_matches

            also = "predictor" if function == "measure" else "predictors"
            close = get_close_matches(unknown[0], [*known, also], 1)
            advice = f"did you mean {close[0]}?" if close else f"it takes {', '.join(known)}"
            raise TypeError(f"{function} has no option {unknown[0]!r}: {advice}")
        options = cls(**keywords)
        for file in options._training_files:
            check_source(function, file, "train_text")
        return options

    def __post_init__(self) -> None:
        is_closed = self.alphabet == "train"
        for option, is_given in [("--alphabet train", is_closed), ("--train-sizes", self.sizes)]:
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
        return _ascending("order", self.order)

    @cached_property
    def lengths(self) -> tuple[int, ...]:
        """Of the `prefixes`."""
        return _ascending("prefixes", self.prefixes)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Of the training text."""
        return _ascending("train_sizes", self.train_sizes)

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
        return self._training_files + held_texts(self.train_text, "(training text)")

    @property
    def _training_files(self) -> list[Text]:
        files = self.train if isinstance(self.train, list | tuple) else [self.train]
        once = {file if isinstance(file, str) else id(file): file for file in files}
        return [file for file in once.values() if file is not None]


def held_texts(given: InMemory | Mapping[str, InMemory] | None, name: str) -> list[Text]:
    """A text in memory, or each of a mapping from names to texts."""
    named = given if isinstance(given, Mapping) else {} if given is None else {name: given}
    return [held(text, str(key)) for key, text in named.items()]


def _ascending(option: str, given: int | Iterable[int] | None) -> tuple[int, ...]:
    """Each once. A float such as 1e3 will do, as on the command line."""
    is_many = isinstance(given, Iterable) and getattr(given, "ndim", not isinstance(given, str))
    numbers: set[int] = set()
    for number in cast(Any, given if is_many else () if given is None else [given]):
        if isinstance(number, float) and number.is_integer():
            numbers.add(int(number))
        elif hasattr(number, "__index__"):
            numbers.add(operator.index(number))
        else:
            raise TypeError(f"{option} takes a whole number or a list of them, not {number!r}")
    return tuple(sorted(numbers))
