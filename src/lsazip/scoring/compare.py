"""Several predictors on one text or on many."""

from __future__ import annotations

import io
import operator
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lsazip.errors import InputError
from lsazip.models.registry import DEFAULT_COMPARISON
from lsazip.models.rule import Rule
from lsazip.scoring import baselines as compressors
from lsazip.scoring import ranking
from lsazip.scoring.conditions import Conditions
from lsazip.scoring.per_token import PerToken, Recording
from lsazip.scoring.prefixes import Row, Scores
from lsazip.system.workers import Progress, no_progress, run_tasks
from lsazip.text.batches import join_ids
from lsazip.text.folders import Text, find_texts
from lsazip.text.reading import NoTextError, open_bytes, source_name
from lsazip.text.tokens import default_tokenizer
from lsazip.text.vocabulary import Ids

CURVE_FILES = 2  # how many files get a curve
_TASK_TOKENS, _TASK_FILES = 1 << 18, 64  # small files share a task
_TASKS_IN_FLIGHT = 128


@dataclass(frozen=True, eq=False)
class Comparison:
    """The result of `compare`. `totals` is empty for one file."""

    rows: list[Row]
    totals: list[Row]
    baselines: list[Row]
    curves: list[list[Row]] = field(repr=False)  # for each of the first files
    posteriors: dict[int, dict[int, float]] = field(repr=False)  # of the first file and LSA
    per_token: PerToken | None = field(repr=False)  # of the first file, by `best`
    best: str  # the predictor that needs the fewest bits, at the longest prefix


class _Loaded(NamedTuple):
    name: str
    ids: Ids
    data: bytes  # only for the baselines
    curve: bool


def compare(
    texts: Text | Iterable[Text],
    predictors: str | Rule | Iterable[str | Rule] | None = None,
    *,
    order: int | None = None,
    contexts: str | None = None,
    alphabet: int | None = None,
    tokens: str | None = None,
    lowercase: bool = False,
    encoding: str | None = None,
    prefixes: Iterable[int] | None = None,
    coded: bool = False,
    train: Text | None = None,
    frozen: bool = False,
    baselines: bool = False,
    per_token: bool = False,
    curve: bool = False,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    """Score every predictor on every text, each text from the same start.

    A text is a path, folder, corpus, binary stream or array of ids, and the options
    are those of `lsazip compare`. Texts are read here, and `executor` is sent their ids.
    """
    found = find_texts(texts)
    recipes = {default_tokenizer(text) for text, _ in found}
    conditions = Conditions(
        [predictors] if isinstance(predictors, str | Rule) else predictors or DEFAULT_COMPARISON,
        order=order,
        contexts=contexts,
        alphabet=alphabet,
        tokens=tokens or (recipes.pop() if len(recipes) == 1 else "words"),
        lowercase=lowercase,
        encoding=encoding,
        prefixes=prefixes,
        coded=coded,
        train=train,
        frozen=frozen,
    )
    run = _Run(conditions, baselines, per_token, curve)
    run.score(found, executor, progress)
    return run.result()


class _Run:
    """Reads the texts as tasks are wanted, and gathers what the tasks return."""

    def __init__(
        self, conditions: Conditions, baselines: bool, per_token: bool, curve: bool
    ) -> None:
        self.conditions, self.per_token, self.curve = conditions, per_token, curve
        self.compressors = list(compressors.COMPRESSORS) if baselines else []
        self.files: list[tuple[str, str | None]] = []  # each name and encoding
        self.recording: Recording | None = None
        self.scores: dict[str, list[Scores]] = defaultdict(list)  # by predictor, then file
        self.sizes: dict[str, list[Row]] = defaultdict(list)  # by compressor, then file

    def score(
        self, found: list[tuple[Text, bool]], executor: Executor | None, progress: Progress
    ) -> None:
        destinations: list[list[Any]] = []
        waiting: deque[int] = deque()  # the number of files in each unfinished task

        def tasks() -> Iterator[Callable[[], list[Any]]]:
            for group in self._groups(found):
                for destination, task in self._tasks(group):
                    destinations.append(destination)
                    waiting.append(len(group))
                    yield task

        steps = len(found) * (len(self.conditions.scorers) + len(self.compressors))
        with progress("Comparing", steps) as step:
            results = run_tasks(
                operator.call,
                tasks(),
                executor,
                lambda: [step() for _ in range(waiting.popleft())],
                _TASKS_IN_FLIGHT,
            )
        if not self.files:
            raise InputError("none of the files has any text to compare")
        for destination, result in zip(destinations, results, strict=True):
            destination.extend(result)

    def _tasks(self, group: list[_Loaded]) -> Iterator[tuple[list[Any], Callable[[], list[Any]]]]:
        texts = [(text.ids, text.curve) for text in group]
        for name, scorer in self.conditions.scorers.items():
            yield self.scores[name], partial(scorer.score_each, texts)
        files = [(text.name, text.data) for text in group]
        for name in self.compressors:
            yield self.sizes[name], partial(compressors.compress_files, name, files)

    def _groups(self, found: list[tuple[Text, bool]]) -> Iterator[list[_Loaded]]:
        group: list[_Loaded] = []
        for text, in_folder in found:
            try:
                group.append(self._load(text))
            except NoTextError as error:
                if not in_folder:
                    raise
                warnings.warn(f"skipped {error}", stacklevel=2)
            if len(group) == _TASK_FILES or sum(len(text.ids) for text in group) >= _TASK_TOKENS:
                yield group
                group = []
        if group:
            yield group

    def _load(self, text: Text) -> _Loaded:
        data = b""
        if self.compressors:
            if isinstance(text, np.ndarray):
                raise ValueError("baselines compress files, and an array of ids is not one")
            with open_bytes(text) as stream:  # once, as standard input allows no more
                data, name = stream.read(), source_name(text)
            text = io.BytesIO(data)
            text.name = name
        records = self.per_token and not self.files
        reader = self.conditions.reader(text, locate=records)
        recording = Recording(reader, self.conditions.limit) if records else None
        ids = join_ids(list(self.conditions.ids(recording or reader, reader.name)))
        self.conditions.warn_if_short(reader.name, len(ids))
        self.recording = self.recording or recording
        self.files.append((reader.name, reader.encoding))
        return _Loaded(reader.name, ids, data, self.curve and len(self.files) <= CURVE_FILES)

    def result(self) -> Comparison:
        rows: list[Row] = []
        curves = []
        for index, (file, encoding) in enumerate(self.files):
            own = {name: scores[index] for name, scores in self.scores.items()}
            label = partial(self.conditions.label, file=file, encoding=encoding)
            by_predictor = [label(scores.rows, predictor=name) for name, scores in own.items()]
            for same_prefix in zip(*by_predictor, strict=True):
                ranking.rank(same_prefix)
                rows.extend(same_prefix)
            if curve := [row for name in own for row in label(own[name].curve, predictor=name)]:
                curves.append(curve)
        totals = self._totals() if len(self.files) > 1 else []
        best = min((totals or rows)[-len(self.scores) :], key=lambda row: row["rank"])["predictor"]
        sizes = [row for same_file in zip(*self.sizes.values(), strict=True) for row in same_file]
        if totals:
            sizes += map(compressors.total, self.sizes.values())
        posteriors = max((scores[0].posteriors for scores in self.scores.values()), key=_depths)
        costs = self.recording.costs(self.conditions.scorers[best]) if self.recording else None
        return Comparison(rows, totals, sizes, curves, posteriors, costs, best)

    def _totals(self) -> list[Row]:
        totals = []
        for index, prefix in enumerate(self.conditions.prefixes or [None]):
            # A file that is shorter than the prefix counts whole.
            at_prefix = [
                [scores.rows[min(index, len(scores.rows) - 1)] for scores in by_file]
                for by_file in self.scores.values()
            ]
            for name, total in zip(self.scores, ranking.totals(at_prefix), strict=True):
                row = {"prefix": prefix, **total} if prefix else total
                totals += self.conditions.label([row], ranking.TOTAL, None, name)
        return totals


def _depths(posteriors: dict[int, dict[int, float]]) -> int:
    return max(map(len, posteriors.values()), default=0)
