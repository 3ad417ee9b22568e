"""`lsazip.filter`: the same choice of records, among those that a program holds."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from lsazip.filtering.judge import Judge
from lsazip.filtering.ranking import check_share, find_cutoff
from lsazip.filtering.thresholds import FIGURES, Figures, FilterThresholds
from lsazip.loading import load
from lsazip.models.model import Model
from lsazip.ngrams.checks import not_a_record
from lsazip.text.records import RecordOptions, read_records
from lsazip.text.records.base import BATCH_CHARS, field_choices, follow_path

_NO_FILE = SimpleNamespace(name="")


class _Items(NamedTuple):
    texts: list[str]
    numbers: range
    items: list[Any]
    file: Any = _NO_FILE


def filter(
    records: Any,
    model: Model | str | os.PathLike[str] = "english",
    *,
    field: str | None = None,
    like: Any = None,
    minus: Model | str | os.PathLike[str] | None = None,
    keep_best: float | None = None,
    keep_all: bool = False,
    annotate: str | None = None,
    by_line: bool = False,
    max_cost: float | None = None,
    max_perplexity: float | None = None,
    max_difference: float | None = None,
    max_repetition: float | None = None,
    min_words: float | None = None,
    max_fragments: float | None = None,
    jobs: int = 1,
) -> Any:
    """The records that are good prose, in their order. The options are those of `lsazip filter`.

    `records` is a DataFrame or a Series, which gives another, or an iterable of strings or of
    mappings. A list gives a list, and any other iterable gives an iterator that reads it lazily.
    `like` is records of the same sorts, or the path of a file.
    """
    if isinstance(records, str | bytes | os.PathLike | Mapping):
        raise TypeError(f"filter takes many records, not a {type(records).__name__}")
    if keep_best is not None:
        check_share(keep_best)
    scorer = _loaded(model)
    field = scorer.field if field is None else field
    given = FilterThresholds(
        max_repetition, min_words, max_fragments, max_cost, max_perplexity, max_difference
    )
    rival = None if minus is None else _loaded(minus)
    judge = Judge(scorer, rival, given, by_line, scores_all=annotate is not None)
    sample: Any = None
    if isinstance(like, str | os.PathLike):
        options = RecordOptions(usual_kind=scorer.records, usual_field=field)
        sample = read_records([like], options)
    elif like is not None:
        sample = _batches(like, field)
    judge = judge.with_defaults(sample, "like", not keep_all, keep_best is not None)

    judged: Iterable[tuple[_Items, Figures]] = judge.judge(_batches(records, field), jobs)
    if keep_best is not None:
        judged = held = list(judged)
        cutoff = find_cutoff(lambda: (figures for _, figures in held), judge.rank_figure, keep_best)
        for _, figures in held:
            cutoff = cutoff.mark(figures)
    if hasattr(records, "iloc"):
        figures = np.concatenate([np.empty(0, FIGURES), *(figures for _, figures in judged)])
        return _kept_rows(records, judge, figures, keep_all, annotate, field)
    kept = _kept_items(judged, judge, keep_all, annotate, field)
    return list(kept) if isinstance(records, Sequence) else kept


def _loaded(model: Model | str | os.PathLike[str]) -> Model:
    return model if isinstance(model, Model) else load(model)


def _batches(records: Any, field: str) -> Iterator[_Items]:
    if hasattr(records, "iloc") and records.ndim == 2:
        column = field if field in records.columns else field.partition(".")[0]
        if column not in records.columns:
            raise ValueError(
                f"no column is named {field!r}: {field_choices(map(str, records.columns))}"
            )
        if records[column].ndim > 1:
            raise ValueError(f"several columns are named {column!r}")
        records = ({column: value} for value in records[column])
    items: list[Any] = []
    texts, size, first = [], 0, 1
    for item in records:
        texts.append(text := _text_of(item, field, first + len(items) - 1))
        items.append(item)
        if (size := size + len(text) + 1) >= BATCH_CHARS:
            yield _Items(texts, range(first, first + len(texts)), items)
            texts, items, size, first = [], [], 0, first + len(texts)
    if texts:
        yield _Items(texts, range(first, first + len(texts)), items)


def _text_of(item: object, field: str, place: int) -> str:
    if isinstance(item, Mapping):
        try:
            item = item[field] if field in item else follow_path(dict(item), field)
        except LookupError:
            raise ValueError(f"item {place:,} has no field {field!r}") from None
    if not isinstance(item, str):
        raise not_a_record(item, place)
    return item


def _kept_items(
    judged: Iterable[tuple[_Items, Figures]],
    judge: Judge,
    keep_all: bool,
    key: str | None,
    field: str,
) -> Iterator[Any]:
    """To take its figures, a string becomes a dict. A mapping is copied."""
    for batch, figures in judged:
        keep = (figures["reason"] == 0) | keep_all
        items = compress(batch.items, keep.tolist())
        if key is None:
            yield from items
            continue
        notes = judge.notes(key, figures[keep])
        for item, note in zip(items, notes.objects(), strict=True):
            row = dict(item) if isinstance(item, Mapping) else {field: item}
            if key in row:
                notes.refuse_key("a record")
            yield row | {key: note}


def _kept_rows(
    table: Any, judge: Judge, figures: Figures, keep_all: bool, key: str | None, field: str
) -> Any:
    """To take its figures, as columns such as "KEY.perplexity", a Series becomes a DataFrame."""
    keep = (figures["reason"] == 0) | keep_all
    kept = table.iloc[np.flatnonzero(keep)]
    if key is None:
        return kept
    kept, notes = kept if kept.ndim == 2 else kept.to_frame(field), judge.notes(key, figures[keep])
    if any(name in kept.columns for name in notes.flat_names()):
        notes.refuse_key("the table")
    return kept.assign(**dict(zip(notes.flat_names(), notes.columns.values(), strict=True)))
