"""Gives each record its figures, and the reason for which it is dropped."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import compress
from typing import Any, Generic, NamedTuple

import numpy as np

from lsazip.filtering.thresholds import (
    FIGURES,
    PROSE,
    REASONS,
    Figures,
    FilterThresholds,
    thresholds_like,
)
from lsazip.models.model import Model
from lsazip.scoring.loop import AnyTexts, Texts, evaluate
from lsazip.text.records.base import RecordNotes
from lsazip.text.signals import SIGNALS, signals
from lsazip.tokenizers.arrays import lengths
from lsazip.tokenizers.scanned import is_blank

_MOST_LIKE_CHARS = 1 << 26  # of a sample, after which more would change nothing
_DIGITS = 6  # of a figure in a note


class _Candidates(NamedTuple, Generic[AnyTexts]):
    """Those records of a batch that are worth the model's time."""

    texts: list[str]
    numbers: Sequence[int]
    file: Any
    batch: AnyTexts
    figures: Figures
    chosen: Any


class Judge(NamedTuple):
    """Unless it `scores_all`, it works out no more of a record's figures than its reason needs."""

    model: Model
    minus: Model | None = None
    thresholds: FilterThresholds = FilterThresholds()
    by_line: bool = False
    scores_all: bool = True

    @property
    def rank_figure(self) -> str:
        return "perplexity" if self.minus is None else "difference"

    def with_defaults(
        self, like: Iterable[Texts] | None, like_name: str, needs_cost: bool, ranks: bool
    ) -> Judge:
        """Choose the thresholds that the user has not: from a sample, or as for any prose."""
        given = self.thresholds
        given.check()
        if given.max_difference is not None and self.minus is None:
            raise ValueError("--max-difference goes with --minus")
        usual = PROSE._replace(
            max_cost=self.model.prose_cost,
            max_difference=None if self.minus is None or ranks else 0.0,
        )
        usual = usual if like is None else self._like(like, like_name)
        if given.max_perplexity is not None:
            usual = usual._replace(max_cost=None)
        chosen = given.filled_from(usual)
        bounds = chosen.max_cost, chosen.max_perplexity, chosen.max_difference
        if needs_cost and not ranks and bounds == (None, None, None):
            raise ValueError(
                f"{self.model.name} has no threshold of its own: give a sample of good text with "
                "--like FILE, or give --max-perplexity or --keep-best"
            )
        needs_figures = self.scores_all or ranks or self.by_line or bounds[1:] != (None, None)
        if needs_figures or chosen.max_cost is None:
            return self._replace(thresholds=chosen)
        return self._replace(model=self.model.for_threshold(chosen.max_cost), thresholds=chosen)

    def judge(
        self, batches: Iterable[AnyTexts], jobs: int = 1, scheduler: str | None = None
    ) -> Generator[tuple[AnyTexts, Figures], None, None]:
        results = evaluate(
            self.model,
            map(self._candidates, batches),
            minus=self.minus,
            by_line=self.by_line,
            jobs=jobs,
            scheduler=scheduler,
        )
        with closing(results):
            for scored in results:
                if scored.fault:
                    continue  # the loop raises it next
                figures, chosen, totals = scored.batch.figures, scored.batch.chosen, scored.totals
                figures["perplexity"][chosen] = scored.perplexities
                figures["cost"][chosen] = scored.costs
                if scored.minus_bits is not None:
                    gained = totals["bits"] - scored.minus_bits
                    figures["difference"][chosen] = gained / totals["tokens"]
                self.thresholds.mark(figures)
                yield scored.batch.batch, figures

    def notes(self, key: str, figures: Figures) -> RecordNotes:
        names = ["perplexity", "cost", *["difference"] * (self.minus is not None), *SIGNALS]
        columns: dict[str, list[Any]] = {name: _plain_numbers(figures[name]) for name in names}
        columns["reason"] = [REASONS[reason] for reason in figures["reason"].tolist()]
        return RecordNotes(key, columns, dict.fromkeys(names, float) | {"reason": str})

    def _candidates(self, batch: AnyTexts) -> _Candidates[AnyTexts]:
        figures = np.zeros(len(batch.texts), FIGURES)
        figures["perplexity"] = figures["cost"] = figures["difference"] = np.nan
        if self.scores_all or self.thresholds.tests_signals:
            for name, column in signals(batch.texts).items():
                figures[name] = column
        figures["reason"] = REASONS.index("blank") * np.fromiter(map(is_blank, batch.texts), bool)
        self.thresholds.mark(figures)
        chosen = (figures["reason"] == 0) | self.scores_all
        flags = chosen.tolist()
        texts, numbers = list(compress(batch.texts, flags)), list(compress(batch.numbers, flags))
        return _Candidates(texts, numbers, batch.file, batch, figures, chosen)

    def _like(self, sample: Iterable[Texts], name: str) -> FilterThresholds:
        figures, sizes = [np.empty(0, FIGURES)], [np.empty(0, np.int64)]
        everything = self._replace(thresholds=FilterThresholds(), scores_all=True)
        for batch, found in everything.judge(_start_of(sample)):
            figures.append(found)
            sizes.append(lengths(batch.texts))
        return thresholds_like(np.concatenate(figures), np.concatenate(sizes), name)


def _start_of(batches: Iterable[Texts]) -> Iterator[Texts]:
    size = 0
    for batch in batches:
        yield batch
        if (size := size + sum(map(len, batch.texts))) >= _MOST_LIKE_CHARS:
            return


def _plain_numbers(column: Any) -> list[float | None]:
    """JSON has no infinity."""
    values = column.astype(object)
    is_exact = np.abs(column) < 1e9
    values[is_exact] = column[is_exact].round(_DIGITS)
    values[~np.isfinite(column)] = None
    return list(values.tolist())
