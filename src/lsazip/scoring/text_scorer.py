"""Scores a text under a model that reads the text itself, and shares its bits among the tokens."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

import lsazip
from lsazip.ngrams.scores import Scorer
from lsazip.predictors import registry
from lsazip.scoring.contenders import Contender, TextModel
from lsazip.scoring.excerpts import Excerpt, Units, excerpts, joined, token_bits
from lsazip.scoring.per_byte import Knowledge, Placed, unpaid_bits
from lsazip.scoring.scores import Extras, Rest, RowMaker, Scores, TokenBits, is_among, stretches
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch
from lsazip.tokenizers.arrays import Places, join_ids, utf8_places
from lsazip.tokenizers.byte_values import Bytes
from lsazip.tokenizers.pretrained import Pretrained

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
        """It holds no more text than the model reads at once, unless figures per byte must."""
        located = map(self._checked, batches)
        if not extras.rests:
            return self._scores(self._token_bits(located, by_byte=False), extras)
        whole = joined(listed := list(located))
        own = self._own_tokens(whole)
        if own and len(own.bits):
            scores = self._scores(token_bits([whole], lambda _: (own.ends, own.bits)), extras)
        else:
            scores = self._scores(self._token_bits(listed, by_byte=True), extras)
        rests = extras.rests
        if own:
            cuts = np.append(whole.starts, len(whole.text))[[row["tokens"] for row in scores.rows]]
            rests = tuple(self._with_unpaid(rests, whole.text, cuts, own))
        scores.add_rests(rests)
        return scores

    def _checked(self, batch: Batch) -> Batch:
        if batch.text is None:
            name, tokenizer = self.contender.name, self.terms.tokenizer
            advice = ": add --per-byte" if tokenizer == Bytes.name else ""
            raise ValueError(f"{name} reads text, not --tokens {tokenizer}{advice}")
        return batch

    def _token_bits(self, batches: Iterable[Batch], by_byte: bool) -> Iterator[TokenBits]:
        parts = excerpts(batches, self._fresh_starts)
        return token_bits(parts, lambda part: self._units(part, by_byte))

    def _scores(self, charged: Iterable[TokenBits], extras: Extras) -> Scores:
        ids, bits = array("I"), array("d")  # each stretch's are dropped, unless they are wanted

        def batches() -> Iterator[Batch]:
            for found in charged:
                bits.frombytes(found.bits.data.cast("B"))
                yield Batch(found.ids)

        scores, maker, spent = Scores(), RowMaker(self.terms), 0.0
        marks = {"includes_spelling": True} if getattr(self._model, "spells", True) else {}
        for stretch in stretches(batches(), self.terms, extras):
            maker.count(stretch.ids)
            own = slice(len(ids), len(ids) + len(stretch.ids))
            spent += float(np.sum(bits[own]))
            if extras.token_bits:
                ids.frombytes(stretch.ids.tobytes())
            else:
                del bits[own]
            if stretch.needs_row:
                scores.add(maker.row(spent, marks), stretch, extras)
        if extras.token_bits:
            scores.token_bits = TokenBits(np.frombuffer(ids, np.uint32), np.frombuffer(bits))
        return scores

    def _fresh_starts(self, part: Excerpt) -> Iterable[int]:
        if records := self._records(part):
            return (end for _, end in records)
        return self._model.fresh_starts(part.text) if hasattr(self._model, "fresh_starts") else ()

    def _records(self, part: Excerpt) -> Spans | None:
        if self.terms.end is None:
            return None
        size = len(part.text)
        bounds = np.append(part.starts[part.ids == self.terms.end] + 1, size).clip(0, size)
        return list(pairwise([0, *np.unique(bounds).tolist()]))

    def _units(self, part: Excerpt, by_byte: bool) -> Units:
        """Each record is a text of its own, which its line end closes."""
        model, records = self._model, self._records(part)
        if isinstance(model, lsazip.LanguageModel):
            reading = model.read(part.text, records)
            return reading.ends, reading.bits
        if not records:
            ends, bits = model.span_bits(part.text)
            return np.asarray(ends, np.int64), np.asarray(bits, float)
        found = []
        for start, end in records:
            record = part.text[start:end]
            if isinstance(model, Scorer) and (not by_byte or _is_all_scored(record)):
                found.append((start, *_as_in_score(model, record)))
            else:
                found.append((start, *model.span_bits(record)))
        return (
            np.concatenate([start + np.asarray(ends, np.int64) for start, ends, _ in found]),
            np.concatenate([np.asarray(bits, float) for _, _, bits in found]),
        )

    def _own_tokens(self, whole: Excerpt) -> Reading | None:
        """Those of the model's tokenizer, with bits if they are an n-gram's.

        None if it pays for all the text.
        """
        from lsazip.ngrams.reading import Reading

        text, records = whole.text, self._records(whole)
        if isinstance(self._model, lsazip.LanguageModel):
            return self._model.read(text, records)
        name, definition = self.contender.name, getattr(self._model, "tokenizer_json", None)
        if definition is None:
            if getattr(self._model, "spells", True):
                return None
            raise ValueError(f"{name} has no bits per byte: it does not say what it leaves unpaid")
        vocabulary = Pretrained(name.removeprefix("hf:"), definition.encode())
        spans = records or [(0, len(text))]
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
