"""Scores a text under a model that reads the text itself, and shares its bits among the tokens."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray

from lsazip.models import registry
from lsazip.scoring.contenders import Contender, TextModel
from lsazip.scoring.scores import Extras, RowMaker, Scores, TokenBits, stretches
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch, join_batches


@dataclass(frozen=True, eq=False)
class TextScorer:
    """Needs batches that hold their text."""

    contender: Contender
    terms: Terms

    @cached_property
    def _model(self) -> TextModel:
        spec = self.contender.spec
        return cast(TextModel, registry.make(spec) if isinstance(spec, str) else spec)

    def score(self, batches: Iterable[Batch], extras: Extras) -> Scores:
        whole = join_batches(list(batches))
        bits = self._token_bits(whole)
        scores, maker, spent = Scores(), RowMaker(self.terms), 0.0
        marks = {"includes_spelling": True} if getattr(self._model, "spells", True) else {}
        for stretch in stretches([whole], self.terms, extras):
            maker.count(stretch.ids)
            spent += float(bits[stretch.end - len(stretch.ids) : stretch.end].sum())
            if stretch.needs_row:
                scores.add(maker.row(spent, marks), stretch, extras)
        scores.token_bits = TokenBits(whole.ids, bits) if extras.token_bits else None
        return scores

    def _token_bits(self, whole: Batch) -> NDArray[np.float64]:
        """A unit is charged to the token of its last character. A gap is the last token's."""
        if whole.text is None or whole.starts is None:
            raise ValueError(
                f"{self.contender.name} reads text, not --tokens {self.terms.tokenizer}"
            )
        ends, bits = self._model.span_bits(whole.text)
        tokens = np.searchsorted(whole.starts[1:], np.asarray(ends))
        return np.bincount(tokens, np.asarray(bits, float), len(whole.ids)).astype(float)
