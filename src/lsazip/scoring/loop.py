"""The one loop from texts to their bits: here, on threads or on a cluster, and always in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import chain, compress
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.models.model import Model
from lsazip.models.spans import Spans
from lsazip.ngrams.checks import first_refused, refusal, warn_of_markers
from lsazip.ngrams.layout import TOTALS
from lsazip.profile import Floats
from lsazip.system.workers import open_sharing, ordered_map
from lsazip.tokenizers.arrays import lengths, starts_of
from lsazip.tokenizers.scanned import is_blank

LONGEST_PIECE = 1 << 20  # of a record whose tokens are held at once, only for its bits per byte
_CLUSTER_BATCHES = 8  # in one task, which must be worth sending


class Texts(Protocol):
    """A batch of records, or a passage of a text that is being measured."""

    @property
    def texts(self) -> list[str]: ...

    @property
    def numbers(self) -> Any: ...

    @property
    def file(self) -> Any: ...


AnyTexts = TypeVar("AnyTexts", bound=Texts)
Models: TypeAlias = tuple[Model, Model | None]  # the second only gives its bits


class Detail(NamedTuple):
    """What is wanted of each batch, and how the model reads it."""

    spans: bool = False
    per_byte: bool = False
    by_line: bool = False  # whether a record is the sum of its lines that are not blank
    ended: bool = True  # if not, the texts are no records, and have no totals
    adapt: bool = False


class Scored(NamedTuple, Generic[AnyTexts]):
    batch: AnyTexts
    totals: NDArray[np.void]  # by record
    text_bits: Floats | None = None  # by record: the length of a code for all of it
    spans: Spans | None = None
    unpaid: Floats | None = None  # by token, if both `spans` and `per_byte` are wanted
    capped_bits: Floats | None = None  # by record: see `Model.most_token_bits`
    minus_bits: Floats | None = None  # by record, under the second model
    fault: InputError | None = None  # of the next record, at which scoring stopped

    @property
    def perplexities(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp2(self.totals["bits"] / self.totals["tokens"]))

    @property
    def costs(self) -> Floats:
        """The mean of the capped bits of each record's tokens."""
        assert self.capped_bits is not None
        return np.asarray(self.capped_bits / self.totals["tokens"])

    def between(self, above: float | None, below: float | None) -> NDArray[np.bool_]:
        """Whether each record has such a perplexity. A blank one is never below a bound."""
        chosen = self.perplexities > (-np.inf if above is None else above)
        if below is not None:
            chosen &= self.perplexities < below
            texts = compress(self.batch.texts, chosen.tolist())
            chosen[np.flatnonzero(chosen)] = ~np.fromiter(map(is_blank, texts), bool)
        return chosen


def evaluate(
    model: Model,
    batches: Iterable[AnyTexts],
    *,
    minus: Model | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    **detail: Any,
) -> Generator[Scored[AnyTexts], None, None]:
    """`detail` has the fields of `Detail`. `jobs` is a number of threads, or 0 for all the cores.

    An empty batch says that the input has paused, so nothing is then held back.
    """
    waiting: deque[AnyTexts] = deque()
    score = partial(_score_batches, Detail(**detail))

    def tasks() -> Iterator[Callable[[Models], list[Scored[Any]]] | None]:
        for group in _groups(batches, 1 if scheduler is None else _CLUSTER_BATCHES):
            waiting.extend(group)
            yield partial(score, [batch.texts for batch in group])
            if not group[-1].texts:
                yield None

    with open_sharing((model, minus), jobs, scheduler) as (submit, ahead):
        for results in ordered_map(submit, tasks(), ahead):
            for scored in results:
                batch = waiting.popleft()
                warn_of_markers(batch.texts)
                yield scored._replace(batch=batch)
                if scored.fault:
                    raise refusal(batch.file.name, batch.numbers[len(scored.totals)], scored.fault)


def _groups(batches: Iterable[AnyTexts], size: int) -> Iterator[list[AnyTexts]]:
    """One ends early at a pause, or before an error in reading."""
    group: list[AnyTexts] = []
    try:
        for batch in batches:
            group.append(batch)
            if len(group) == size or not batch.texts:
                yield group
                group = []
    except Exception:
        if group:
            yield group
        raise
    if group:
        yield group


def _score_batches(detail: Detail, batches: list[list[str]], models: Models) -> list[Scored[Any]]:
    score = partial(_score_lines if detail.by_line else _score, models, detail)
    results = []
    for texts in batches:
        try:
            results.append(score(texts))
        except InputError:
            if not (refused := first_refused(texts, models[0].tokenizer.words)):
                raise
            place, fault = refused
            results.append(score(texts[:place])._replace(fault=fault))
    return results


def _score(models: Models, detail: Detail, texts: list[str]) -> Scored[Any]:
    model, minus = models
    minus_bits = None if minus is None else minus.score_many(texts)
    if detail.per_byte and not detail.spans and (quick := model.quick_text_bits(texts)):
        totals, bits = quick
        if left := np.flatnonzero(np.isnan(bits)).tolist():
            bits[left] = _score_tokens(model, detail, [texts[place] for place in left]).text_bits
        return Scored(None, totals, bits, None, None, totals["bits"], minus_bits)
    return _score_tokens(model, detail, texts)._replace(minus_bits=minus_bits)


def _score_tokens(model: Model, detail: Detail, texts: list[str]) -> Scored[Any]:
    is_huge = detail.per_byte and not model.spells and lengths(texts).max(initial=0) > LONGEST_PIECE
    if not detail.spans and (is_huge or not detail.per_byte):
        (totals, capped), text_bits = model.capped_totals(texts), None
        if is_huge:
            text_bits = totals["bits"] + [_unpaid_bits(model, text) for text in texts]
        return Scored(None, totals, text_bits, None, None, capped)
    spans = model.spans(texts, ended=detail.ended, adapt=detail.adapt)
    totals = spans.totals() if detail.ended else np.empty(0, TOTALS)
    capped, unpaid, text_bits = totals["bits"], None, None
    if detail.ended and model.most_token_bits:
        capped = spans.sum_by_record(np.minimum(spans.paid(), model.most_token_bits))
    if detail.per_byte:
        idle, spelling, layout = unpaid = model.unpaid(texts, spans)
        text_bits = totals["bits"] + spans.sum_by_record(spelling + layout - idle)
    if not detail.spans:  # they would only have to travel
        return Scored(None, totals, text_bits, None, None, capped)
    return Scored(None, totals, text_bits, spans, unpaid, capped)


def _score_lines(models: Models, detail: Detail, texts: list[str]) -> Scored[Any]:
    split = [list(filter(str.strip, text.split("\n"))) or [""] for text in texts]
    scored = _score(models, detail, lines := list(chain.from_iterable(split)))
    firsts = starts_of(lengths(split))[:-1]

    def summed(column: Any) -> Any:
        return None if column is None else np.add.reduceat(column, firsts)

    totals = np.zeros(len(texts), TOTALS)
    for name in ("bits", "tokens", "unseen"):
        totals[name] = summed(scored.totals[name])
    if (text_bits := summed(scored.text_bits)) is not None:  # blank lines pay a byte a character
        text_bits += 8 * (lengths(texts) + 1 - summed(lengths(lines) + 1))
    capped, minus = summed(scored.capped_bits), summed(scored.minus_bits)
    return scored._replace(totals=totals, text_bits=text_bits, capped_bits=capped, minus_bits=minus)


def _pieces(text: str) -> Iterator[str]:
    """Each but the last ends at a space or a line end if it can, for which its own end stands."""
    start = 0
    while len(text) - start > LONGEST_PIECE:
        cut = max(text.rfind(gap, start, start + LONGEST_PIECE) for gap in " \n")
        yield text[start : cut if cut >= 0 else start + LONGEST_PIECE]
        start = cut + 1 if cut >= 0 else start + LONGEST_PIECE
    yield text[start:]


def _unpaid_bits(model: Model, text: str) -> float:
    parts = (model.unpaid([piece], model.spans([piece])).sum(axis=1) for piece in _pieces(text))
    idle, spelling, layout = np.sum(list(parts), axis=0)
    return float(spelling + layout - idle)
