"""What anything that scores records offers, and what it gives back."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from lsazip.ngrams.checks import not_a_record, refuse_table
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
    def _totals(self, texts: list[str]) -> NDArray[np.void]: ...

    @abstractmethod
    def token_scores(self, text: str) -> list[TokenScore]:
        """Each token of one record, with its bits, its n-gram's length, and if it was unseen."""

    def score(self, text: str) -> float:
        """The bits of one record."""
        return float(self._totals([text])["bits"][0])

    def score_many(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """The bits of each record of a list, an array or a pandas Series."""
        return self.totals(texts)["bits"].copy()

    def totals(self, texts: Iterable[str]) -> NDArray[np.void]:
        """The `bits`, `tokens` and `unseen` tokens of each record, as a structured array."""
        import numpy as np

        if isinstance(texts, str | bytes):
            raise TypeError("this takes many records: use score or perplexity for one")
        refuse_table(texts)
        listed = texts.tolist() if hasattr(texts, "tolist") else list(texts)
        totals = bytearray()  # numpy would copy them field by field
        try:
            for start in range(0, len(listed), _CHUNK):
                totals += self._totals(listed[start : start + _CHUNK]).tobytes()
        except TypeError:
            for place, text in enumerate(listed):
                if not isinstance(text, str):
                    raise not_a_record(text, place) from None
            raise
        return np.frombuffer(totals, TOTALS)

    def perplexity(self, text: str) -> float:
        bits, tokens, _ = self._totals([text])[0].item()
        return perplexity(bits, tokens)

    def surprisal(self, text: str) -> Surprisal:
        """Each token of one record with its bits, which add up to `score(text)`."""
        return Surprisal([(each.token, each.bits) for each in self.token_scores(text)])


def perplexity(bits: float, tokens: int) -> float:
    return 2 ** (bits / tokens) if bits < 1024 * tokens else float("inf")
