"""Scores records under a prior: the shipped English one, or a user's own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lsazip._core.codecs.english.spans import spans
from lsazip.codecs.english.predictor import measuring, pieces, span_bits
from lsazip.codecs.english.prior import knowledge_of
from lsazip.ngrams.layout import END
from lsazip.ngrams.scores import TOTALS, Scorer, TokenScore, check_texts
from lsazip.priors.prior import Prior

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from lsazip._core.codecs.english.text import Text


class PriorScorer(Scorer):
    """A token's bits include the white space before it, its case and, if unseen, its spelling.

    A record is a paragraph of its own: white space around it is free, and its end is paid for.
    """

    def __init__(self, prior: Prior, name: str) -> None:
        self.prior, self.name, self._knowledge = prior, name, knowledge_of(prior)

    def __repr__(self) -> str:
        return f"<lsazip prior {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return PriorScorer, (self.prior, self.name)

    def totals(self, texts: list[str]) -> NDArray[np.void]:
        import numpy as np

        check_texts(texts)
        return np.array(list(map(self._total, texts)), TOTALS)

    def token_scores(self, text: str) -> list[TokenScore]:
        check_texts([text])
        scores = []
        for piece in list(pieces(text.strip())) or [""]:
            parsed, costs = self._measure(piece)
            ends, bits, unknown = spans(parsed, costs, 0)
            edges, paid = memoryview(ends).cast("q"), memoryview(bits).cast("d")
            scores += [
                TokenScore(piece[start:end], before + own, None, bool(unseen))
                for start, end, before, own, unseen in zip(
                    edges[::2], edges[1::2], paid[::2], paid[1::2], unknown, strict=True
                )
            ]
            scores.append(TokenScore(END, costs[-1], None, False))
        return scores

    def span_bits(self, text: str) -> tuple[ArrayLike, ArrayLike]:
        """For `measure`, which takes the text as a whole."""
        return span_bits(text, self._knowledge)

    def _total(self, text: str) -> tuple[float, int, int]:
        bits, tokens, unseen = 0.0, 0, 0
        for piece in list(pieces(text.strip())) or [""]:
            parsed, costs = self._measure(piece)
            unknown = spans(parsed, costs, 0)[2]
            bits += sum(costs)
            tokens += len(unknown) + 1
            unseen += unknown.count(1)
        return bits, tokens, unseen

    def _measure(self, piece: str) -> tuple[Text, memoryview[float]]:
        data = piece.encode("utf-8", "surrogatepass")
        block, parsed = measuring(data, self._knowledge, ended=True)
        return parsed, block.measure()
