"""The one loop from texts to their bits: here, on threads or on a cluster, and always in order."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.models.model import Model
from lsazip.models.spans import Spans
from lsazip.ngrams.checks import first_refused, refusal, warn_of_markers
from lsazip.ngrams.layout import TOTALS
from lsazip.profile import Floats
from lsazip.system.workers import open_sharing, ordered_map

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


class Detail(NamedTuple):
    """What is wanted of each batch, and how the model reads it."""

    spans: bool = False
    per_byte: bool = False
    extra: Callable[[list[str]], Any] | None = None  # a function of the texts, run beside the model
    ended: bool = True  # if not, the texts are no records, and have no totals
    adapt: bool = False


class Scored(NamedTuple, Generic[AnyTexts]):
    batch: AnyTexts
    totals: NDArray[np.void]  # by record
    text_bits: Floats | None = None  # by record: the length of a code for all of it
    spans: Spans | None = None
    unpaid: Floats | None = None  # by token, if both `spans` and `per_byte` are wanted
    extra: Any = None
    fault: InputError | None = None  # of the next record, at which scoring stopped

    @property
    def perplexities(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp2(self.totals["bits"] / self.totals["tokens"]))

    def between(self, above: float | None, below: float | None) -> NDArray[np.bool_]:
        """Whether each record has such a perplexity. A blank one is never below a bound."""
        chosen = self.perplexities > (-np.inf if above is None else above)
        if below is not None:
            is_filled = [bool(text.strip()) for text in self.batch.texts[: len(chosen)]]
            chosen &= (self.perplexities < below) & np.array(is_filled, bool)
        return chosen


def evaluate(
    model: Model,
    batches: Iterable[AnyTexts],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    **detail: Any,
) -> Generator[Scored[AnyTexts], None, None]:
    """`detail` has the fields of `Detail`. `jobs` is a number of threads, or 0 for all the cores.

    An empty batch says that the input has paused, so nothing is then held back.
    """
    waiting: deque[AnyTexts] = deque()
    score = partial(_score_batches, Detail(**detail))

    def tasks() -> Iterator[Callable[[Model], list[Scored[Any]]] | None]:
        for group in _groups(batches, 1 if scheduler is None else _CLUSTER_BATCHES):
            waiting.extend(group)
            yield partial(score, [batch.texts for batch in group])
            if not group[-1].texts:
                yield None

    with open_sharing(model, jobs, scheduler) as (submit, ahead):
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


def _score_batches(detail: Detail, batches: list[list[str]], model: Model) -> list[Scored[Any]]:
    results = []
    for texts in batches:
        try:
            results.append(_score(model, texts, detail))
        except InputError:
            if not (refused := first_refused(texts, model.tokenizer.words)):
                raise
            place, fault = refused
            results.append(_score(model, texts[:place], detail)._replace(fault=fault))
    return results


def _score(model: Model, texts: list[str], detail: Detail) -> Scored[Any]:
    extra = detail.extra(texts) if detail.extra else None
    if not (detail.spans or detail.per_byte):
        return Scored(None, model.totals(texts), extra=extra)
    spans = model.spans(texts, ended=detail.ended, adapt=detail.adapt)
    totals = spans.totals() if detail.ended else np.empty(0, TOTALS)
    unpaid = text_bits = None
    if detail.per_byte:
        idle, spelling, layout = unpaid = model.unpaid(texts, spans)
        text_bits = totals["bits"] + spans.sum_by_record(spelling + layout - idle)
    if not detail.spans:  # they would only have to travel
        return Scored(None, totals, text_bits, extra=extra)
    return Scored(None, totals, text_bits, spans, unpaid, extra)
