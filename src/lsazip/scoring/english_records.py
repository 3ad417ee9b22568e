"""Scores records under a prior: the shipped English one, or a user's own."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from lsazip._core.codecs.english.prior_weights import PriorWeights
from lsazip._core.codecs.english.spans import spans
from lsazip._core.codecs.english.text import EnglishText
from lsazip.codecs.codec import BLOCK_SIZE
from lsazip.codecs.english.predictor import measuring, pieces, span_bits
from lsazip.codecs.english.prior import KIND, shipped, shipped_weights, weights_of
from lsazip.ngrams.checks import check_texts
from lsazip.ngrams.layout import END
from lsazip.ngrams.scores import TOTALS, Scorer, TokenScore
from lsazip.priors.prior import Prior

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

# The prior takes digits, Han and marks one at a time, and each costs less than an English word.
# Counted so, a hex dump would have a lower perplexity than prose, and pass any filter.
_RUN = re.compile(r"(?<![^\W_])[A-Za-z]*+[^\W_][^\W_]*|(?:[^\w\s]|_){4,}")
_MAY_HAVE_RUN = re.compile(r"[^A-Za-z \n](?:(?<=\w)|[^A-Za-z \n]{3})")  # ten times as quick


class PriorScorer(Scorer):
    """A token's bits include the white space before it, its case and, if unseen, its spelling.

    A record is a paragraph of its own: white space around it is free, and its end is paid for.
    """

    def __init__(self, prior: Prior, name: str, weights: PriorWeights | None = None) -> None:
        self.prior, self.name, self._weights = prior, name, weights or weights_of(prior)

    def __repr__(self) -> str:
        return f"<lsazip prior {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return PriorScorer, (self.prior, self.name)

    def score(self, text: str) -> float:
        check_texts([text])
        return sum(sum(self._measured(piece)[1]) for piece in _pieces(text))

    def _totals(self, texts: list[str]) -> NDArray[np.void]:
        import numpy as np

        check_texts(texts)
        return np.array(list(map(self._total, texts)), TOTALS)

    def token_scores(self, text: str) -> list[TokenScore]:
        check_texts([text])
        scores = []
        for piece in _pieces(text):
            parsed, costs = self._measured(piece)
            found, bits, unknown = spans(parsed, costs, 0)
            edges, paid = memoryview(found).cast("q"), memoryview(bits).cast("d")
            starts, ends, stop = edges[::2], edges[1::2], dict(_runs(piece, found))
            first = 0
            while first < len(unknown):
                last = stop.get(first, first + 1)
                token, cost = piece[starts[first] : ends[last - 1]], sum(paid[2 * first : 2 * last])
                scores.append(TokenScore(token, cost, None, 1 in unknown[first:last]))
                first = last
            scores.append(TokenScore(END, costs[-1], None, False))
        return scores

    def span_bits(self, text: str) -> tuple[ArrayLike, ArrayLike]:
        """For `measure`, which takes the text as a whole."""
        return span_bits(text, self._weights)

    def fresh_starts(self, text: str) -> Iterable[int]:
        return accumulate(map(len, pieces(text)))

    def _total(self, text: str) -> tuple[float, int, int]:
        bits, tokens, unseen = 0.0, 0, 0
        for piece in _pieces(text):
            parsed, costs = self._measured(piece)
            edges, _, unknown = spans(parsed, costs, 0)
            bits += sum(costs)
            tokens += len(unknown) + 1
            unseen += unknown.count(1)
            for first, last in _runs(piece, edges):
                tokens -= last - first - 1
                unseen -= max(unknown.count(1, first, last) - 1, 0)
        return bits, tokens, unseen

    def _measured(self, piece: str) -> tuple[EnglishText, memoryview[float]]:
        data = piece.encode("utf-8", "surrogatepass")
        block, parsed = measuring(data, self._weights, ended=True)
        return parsed, block.measure()


def english(effort: str = "full", prior: str | None = None) -> PriorScorer:
    """The predictor `english`: a shipped prior, or the file `prior`."""
    if prior:
        return PriorScorer(Prior.load(prior, KIND), prior)
    name = "english" if effort == "full" else f"english:effort={effort}"
    return PriorScorer(shipped(effort), name, shipped_weights(effort))


def as_scored(record: str) -> str:
    """What `score` pays for: the record in NFC, without the white space around it."""
    if record.isascii():
        return record.strip()
    from lsazip.tokenizers.cleaning import composed

    return composed(record.strip())


def _pieces(record: str) -> Iterable[str]:
    text = as_scored(record)
    return (text,) if len(text) <= BLOCK_SIZE else pieces(text)


def _runs(piece: str, edges: bytes) -> list[tuple[int, int]]:
    """The ranges of the prior's tokens that count as one. `edges` are those from `spans`."""
    if not _MAY_HAVE_RUN.search(piece):
        return []
    place = partial(bisect_left, memoryview(edges).cast("q")[::2])
    ranges = ((place(run.start()), place(run.end())) for run in _RUN.finditer(piece))
    return [(first, last) for first, last in ranges if last - first > 1]
