"""Counts as callers hold them, checked once and given one shape."""

from __future__ import annotations

import operator
import reprlib
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.errors import InputError
from lsazip.profile import MAX_TOKENS, Floats, Profile, whole_numbers

if TYPE_CHECKING:
    from lsazip.text.tokens import TokenCounts

BySymbol: TypeAlias = Mapping[Any, float] | ArrayLike
LAW_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Sample:
    """A profile and, where they are known, each symbol's count and its word."""

    profile: Profile
    counts: NDArray[np.int64] | None = None
    words: Collection[Hashable] | None = None

    @classmethod
    def of(cls, data: Counts, alphabet: int | None = None) -> Sample:
        """From an array of counts, a mapping or Series of words to counts, or a profile."""
        if alphabet is not None:
            alphabet = operator.index(alphabet)
            if not 1 <= alphabet <= MAX_TOKENS:
                raise ValueError(f"the alphabet must be from 1 to 2^53, not {alphabet}")
        if isinstance(data, Sample | Profile):
            sample = data if isinstance(data, Sample) else cls(data)
            if alphabet is not None:
                sample = replace(sample, profile=replace(sample.profile, alphabet=alphabet))
        else:
            words, values = _words_and_values(data)
            counts = whole_numbers(values)
            sample = cls(Profile.from_counts(counts, alphabet), counts, words)
        if not sample.profile.tokens:
            raise InputError("the sample is empty: no symbol has a count above 0")
        return sample

    @property
    def symbol_counts(self) -> NDArray[np.int64]:
        if self.counts is None:
            raise InputError("this needs each symbol's own count, not a table of r and n_r")
        return self.counts

    @cached_property
    def count_of(self) -> dict[Hashable, int]:
        """Each word's count. The symbols of a plain array are its positions."""
        counts = self.symbol_counts.tolist()
        words = range(len(counts)) if self.words is None else self.words
        return dict(zip(words, counts, strict=True))

    def beside(self, law: BySymbol) -> tuple[NDArray[np.int64], Floats]:
        """The counts, and the probability that `law` gives to each of the same symbols."""
        words, values = _words_and_values(law)
        probabilities = checked_law(values)
        counts = self.symbol_counts
        if words is None:
            if self.words is not None:
                raise InputError("the counts have words, so the law must have words too")
            if probabilities.size != counts.size:
                raise InputError(
                    f"the law lists {probabilities.size:,} symbols and the counts {counts.size:,}"
                )
            return counts, probabilities
        listed = dict(zip(words, probabilities.tolist(), strict=True))
        for word, count in self.count_of.items():
            if count and word not in listed:
                raise InputError(f"the law must list every symbol seen, but lacks {word!r:.60}")
        return counts, np.array([listed.get(word, 0.0) for word in self.count_of])


Counts: TypeAlias = Sample | Profile | BySymbol


def given_counts(
    function: str, counts: Counts | None, text: object, tokens: str | None, lowercase: bool
) -> Counts:
    """The `counts` that a function was given, or those of its `text` in memory."""
    if (counts is None) == (text is None):
        raise TypeError(f"{function} takes counts or text=, and only one of them")
    if isinstance(counts, str | bytes):
        call = f"lsazip.{function}(text={reprlib.repr(counts)})"
        raise TypeError(f"give counts, not text. For the text itself, write {call}")
    if counts is not None:
        if tokens is not None or lowercase:
            raise TypeError("tokens= and lowercase= go with text=, not with counts")
        return counts
    from lsazip.text.in_memory import held
    from lsazip.text.tokens import count_tokens

    return text_sample(count_tokens(held(text, "(text)"), tokens, lowercase=lowercase))


def text_sample(found: TokenCounts, with_words: bool = True) -> Sample:
    spell, ids = found.vocabulary.text, found.ids.tolist()
    words = None
    if with_words:
        numbered = found.vocabulary.has_homographs
        words = [f"{id}:{spell(id)}" if numbered else spell(id) for id in ids]
    return Sample(Profile.from_counts(found.counts), found.counts, words)


def _words_and_values(data: Any) -> tuple[Collection[Hashable] | None, ArrayLike]:
    if isinstance(data, Mapping):
        return list(data), list(data.values())
    if hasattr(data, "to_numpy") and hasattr(data, "index"):  # a Series, without importing pandas
        if not data.index.is_unique:
            raise InputError(f"{data.index[data.index.duplicated()][0]!r:.60} is listed twice")
        return data.index, data.infer_objects().to_numpy()
    if isinstance(data, str | bytes):
        raise TypeError("give counts, not text: for the tokens of a text, write text=...")
    return None, data if hasattr(data, "__array__") else list(data)


def checked_law(values: ArrayLike) -> Floats:
    law = np.asarray(values)
    if law.ndim != 1 or not law.size or law.dtype.kind not in "iuf":
        raise InputError("a law must be a flat list of probabilities")
    law = law.astype(np.float64, copy=False)
    if not (law.min() >= 0 and law.max() <= 1 + LAW_TOLERANCE):
        raise InputError("a law's probabilities must be numbers from 0 to 1")
    total = float(law.sum())
    if abs(total - 1) > LAW_TOLERANCE:
        raise InputError(f"a law must sum to 1 within 1e-9, but this one sums to {total:.12g}")
    return law
