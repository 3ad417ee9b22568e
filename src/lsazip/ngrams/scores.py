"""What anything that scores records offers, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from lsazip.shown import Shown

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TOTALS = [("bits", "f8"), ("tokens", "i8"), ("unseen", "i8")]  # of a record, as a numpy type
_CHUNK = 4096  # records between chances for Ctrl-C


class TokenScore(NamedTuple):
    token: str
    bits: float
    ngram: int | None  # the length of the longest n-gram that matched, this token included
    unseen: bool


class Surprisal(list[tuple[str, float]], Shown):
    """Tokens with their bits, which a notebook shows as shaded text."""


class Scorer(ABC):
    """Every record starts afresh, and ends with the token "</s>", which is paid for and counted."""

    name: str
    records, field = "lines", "text"  # how its training files were read

    @abstractmethod
    def totals(self, texts: list[str]) -> NDArray[np.void]:
        """The `bits`, `tokens` and `unseen` tokens of each text, as a structured array."""

    @abstractmethod
    def token_scores(self, text: str) -> list[TokenScore]:
        """Each token of one record, with its bits, its n-gram's length, and if it was unseen."""

    def score(self, text: str) -> float:
        """The bits of one record."""
        return float(self.totals([text])["bits"][0])

    def score_many(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """The bits of each record of a list, an array or a pandas Series."""
        import numpy as np

        if isinstance(texts, str | bytes):
            raise TypeError("score_many takes many records: use score for one")
        refuse_table(texts)
        listed = texts.tolist() if hasattr(texts, "tolist") else list(texts)
        bits = np.empty(len(listed))
        try:
            for start in range(0, len(listed), _CHUNK):
                bits[start : start + _CHUNK] = self.totals(listed[start : start + _CHUNK])["bits"]
        except TypeError as error:  # most often a missing value of a Series
            for place, text in enumerate(listed):
                if not isinstance(text, str):
                    raise TypeError(f"{error}: item {place:,} is {text!r:.40}") from None
            raise
        return bits

    def perplexity(self, text: str) -> float:
        bits, tokens, _ = self.totals([text])[0].item()
        return perplexity(bits, tokens)

    def surprisal(self, text: str) -> Surprisal:
        """Each token of one record with its bits, which add up to `score(text)`."""
        return Surprisal([(each.token, each.bits) for each in self.token_scores(text)])


def perplexity(bits: float, tokens: int) -> float:
    return 2 ** (bits / tokens) if bits < 1024 * tokens else float("inf")


def refuse_table(texts: object) -> None:
    """Iterating over a DataFrame or a mapping gives strings too, but not its texts."""
    if isinstance(texts, Mapping) or hasattr(type(texts), "columns"):
        raise TypeError(
            f"a {type(texts).__name__} would give only its names as records: "
            'pass the texts, as in table["text"]'
        )


def check_texts(texts: list[str]) -> None:
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"a record is a str, not {type(text).__name__}")
