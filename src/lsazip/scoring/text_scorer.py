"""Scores a text under a model that reads the text itself, and shares its bits among the tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

import lsazip
from lsazip.models import registry
from lsazip.ngrams.scores import Scorer
from lsazip.scoring.contenders import Contender, TextModel
from lsazip.scoring.per_byte import Knowledge, Placed, unpaid_bits
from lsazip.scoring.scores import Extras, Rest, RowMaker, Scores, TokenBits, is_among, stretches
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch, join_batches, join_ids
from lsazip.text.offsets import utf8_places
from lsazip.text.pretrained import Pretrained
from lsazip.text.vocabulary import Places

if TYPE_CHECKING:
    from lsazip.ngrams.reading import Reading

Spans = list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class TextScorer:
    """Needs batches that hold their text."""

    contender: Contender
    terms: Terms

    @cached_property
    def _model(self) -> TextModel:
        spec = self.contender.spec
        return cast(TextModel, registry.make(spec) if isinstance(spec, str) else spec)

    def release(self) -> None:
        vars(self).pop("_model", None)

    def score(self, batches: Iterable[Batch], extras: Extras) -> Scores:
        """A unit is charged to the token of its last character. A gap is the last token's."""
        ids, _, text, starts = whole = join_batches(list(batches))
        if text is None or starts is None:
            raise ValueError(
                f"{self.contender.name} reads text, not --tokens {self.terms.tokenizer}"
            )
        spans, own = None, None
        if self.terms.end is not None:
            bounds = np.append(starts[ids == self.terms.end] + 1, len(text)).clip(0, len(text))
            spans = list(pairwise([0, *np.unique(bounds).tolist()]))
        if isinstance(self._model, lsazip.LanguageModel):
            own = self._model.read(text, spans)
        elif extras.rests:
            own = self._own_tokens(text, spans or [(0, len(text))])
        if own and len(own.bits):
            ends, bits = own.ends, own.bits
        else:
            ends, bits = self._units(text, spans, by_byte=bool(extras.rests))
        bits = np.bincount(np.searchsorted(starts[1:], ends), bits, len(ids)).astype(float)

        scores, maker, spent = Scores(), RowMaker(self.terms), 0.0
        marks = {"includes_spelling": True} if getattr(self._model, "spells", True) else {}
        for stretch in stretches([whole], self.terms, extras):
            maker.count(stretch.ids)
            spent += float(bits[stretch.end - len(stretch.ids) : stretch.end].sum())
            if stretch.needs_row:
                scores.add(maker.row(spent, marks), stretch, extras)
        scores.token_bits = TokenBits(ids, bits) if extras.token_bits else None
        rests = extras.rests
        if own and rests:
            cuts = np.append(starts, len(text))[[row["tokens"] for row in scores.rows]]
            rests = tuple(self._with_unpaid(rests, text, cuts, own))
        scores.add_rests(rests)
        return scores

    def _units(
        self, text: str, records: Spans | None, by_byte: bool
    ) -> tuple[Places, NDArray[np.float64]]:
        """Each record is a text of its own, which its line end closes."""
        model, found = self._model, []
        for start, end in records or [(0, len(text))]:
            part = text[start:end]
            if records and isinstance(model, Scorer) and (not by_byte or _is_all_scored(part)):
                found.append((start, *_as_in_score(model, part)))
            else:
                found.append((start, *model.span_bits(part)))
        return (
            np.concatenate([start + np.asarray(ends, np.int64) for start, ends, _ in found]),
            np.concatenate([np.asarray(bits, float) for _, _, bits in found]),
        )

    def _own_tokens(self, text: str, spans: Spans) -> Reading | None:
        """Those of the model's tokenizer, without their bits. None if it pays for all the text."""
        from lsazip.ngrams.reading import Reading

        name, definition = self.contender.name, getattr(self._model, "tokenizer_json", None)
        if definition is None:
            if getattr(self._model, "spells", True):
                return None
            raise ValueError(f"{name} has no bits per byte: it does not say what it leaves unpaid")
        vocabulary = Pretrained(name.removeprefix("hf:"), definition.encode())
        parts = [(start, *vocabulary.split(text[start:end])) for start, end in spans]
        ids = join_ids([ids for _, ids, _ in parts])
        starts = np.concatenate([start + starts for start, _, starts in parts])
        ends = np.append(starts, len(text))[1:]
        return Reading(vocabulary, ids, starts, ends, np.empty(0), ids[:0])

    def _with_unpaid(
        self, rests: Iterable[Rest], text: str, cuts: Places, own: Reading
    ) -> Iterator[Rest]:
        """`cuts` are the characters at which the rows end."""
        model, data = self._model, text.encode("utf-8", "surrogatepass")
        knowledge, shared_bits = Knowledge(own.lacking, names_them=False), 0.0
        if isinstance(model, lsazip.LanguageModel) and len(own.lacking):
            knowledge, shared_bits = knowledge._replace(words=model.words), model.trie.unknown_bits
        places, counts = utf8_places(text, own.starts), np.searchsorted(own.ends, cuts, "right")
        for rest, size, count in zip(rests, utf8_places(text, cuts), counts, strict=True):
            head = Placed(data[:size], own.ids[:count], np.append(places[:count], size))
            spelling, layout = unpaid_bits(head, own.vocabulary, knowledge)
            id_bits = _idle_bits(own.bits[:count], is_among(head.ids, own.lacking), shared_bits)
            yield Rest(rest.size, id_bits, spelling, rest.layout_bits + layout)


def _is_all_scored(record: str) -> bool:
    from lsazip.scoring.english_records import as_scored

    return record.removesuffix("\n") == as_scored(record)


def _as_in_score(model: Scorer, record: str) -> tuple[ArrayLike, ArrayLike]:
    scores, end, ends = model.token_scores(record.removesuffix("\n")), 0, []
    for score in scores[:-1]:
        if (start := record.find(score.token, end)) >= 0:
            end = start + len(score.token)
        ends.append(end)
    return [*ends, len(record)], [score.bits for score in scores]


def _idle_bits(bits: NDArray[np.float64], is_unknown: NDArray[np.bool_], shared: float) -> float:
    """What a stored model spends on picking unknown words. Each has paid `shared` for its share.

    Most such models price one as a single rare word. A flag for each token, which says whether it
    is unknown, is then a cheaper way to announce them. One bit tells which way is taken.
    """
    if not is_unknown.any():
        return 0.0
    flags = lsazip.codelength(is_unknown.view(np.uint8), lsazip.predictor("kt", alphabet=2))
    return max(shared * int(is_unknown.sum()), float(bits[is_unknown].sum()) - flags) - 1
