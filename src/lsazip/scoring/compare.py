"""Several predictors on one text or on many."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from lsazip.errors import InputError
from lsazip.models.registry import DEFAULT_COMPARISON
from lsazip.rows import Row
from lsazip.scoring import baselines as compressors
from lsazip.scoring.contenders import Spec, choose_contenders
from lsazip.scoring.documents import Documents
from lsazip.scoring.loading import Loaded, Loader
from lsazip.scoring.options import Options
from lsazip.scoring.per_token import PerToken
from lsazip.scoring.ranking import ranked_rows, total_rows
from lsazip.scoring.scorers import Scorer, new_scorer
from lsazip.scoring.scores import Extras, Scores
from lsazip.system.workers import Progress, no_progress, run_tasks
from lsazip.text.batches import Batch
from lsazip.text.folders import Text, find_texts

CURVE_FILES = 2  # how many files get a curve
_TASKS_IN_FLIGHT = 128

Task = Callable[[], list[Any]]  # a result for each text of a group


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
    unreadable: dict[str, str]  # the files that are left out, and why


def compare(
    texts: Text | Iterable[Text],
    predictors: Spec | Iterable[Spec] | None = None,
    *,
    baselines: bool = False,
    per_token: bool = False,
    curve: bool = False,
    executor: Executor | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Comparison:
    """Score every predictor on every text, each text from the same start.

    A text is a path, folder, corpus, binary stream or array of ids, and the `options`
    are those of `lsazip compare`. Texts are read here, and `executor` is sent their ids.
    """
    asked, found = Options(**options), find_texts(texts)
    documents = Documents([text for text, _ in found], asked)
    contenders = choose_contenders(_listed(predictors), asked, documents.alphabet)
    terms = documents.read_terms()

    needs_text = any(contender.needs_text for contender in contenders)
    loader = Loader(documents, terms, text=needs_text, data=baselines, record=per_token)
    scorers = {contender.name: new_scorer(contender, terms) for contender in contenders}
    jobs = [partial(_scoring_task, scorer, curve) for scorer in scorers.values()]
    jobs += [partial(_compressing_task, name) for name in compressors.COMPRESSORS if baselines]
    with progress("Comparing", len(found) * len(jobs)) as step:
        results = _run(jobs, loader.groups([in_folder for _, in_folder in found]), executor, step)
    if not loader.files:
        raise InputError("none of the files has any text to compare")
    scores, sizes = results[: len(scorers)], results[len(scorers) :]

    rows, curves = ranked_rows(terms, contenders, loader.files, scores)
    totals = total_rows(terms, contenders, scores) if len(loader.files) > 1 else []
    best = min((totals or rows)[-len(scorers) :], key=lambda row: row["rank"])["predictor"]
    costs = None
    if loader.recorded:
        recording, tokens = loader.recorded
        costs = recording.with_bits(scorers[best].score([tokens], Extras(token_bits=True)))
    return Comparison(
        rows,
        totals,
        [*chain(*zip(*sizes, strict=True)), *map(compressors.total, sizes if totals else [])],
        curves,
        max((by_file[0].posteriors for by_file in scores), key=_depths),
        costs,
        best,
        loader.unreadable,
    )


def _listed(predictors: Spec | Iterable[Spec] | None) -> list[Spec]:
    if isinstance(predictors, Iterable) and not isinstance(predictors, str):
        return list(predictors) or list(DEFAULT_COMPARISON)
    return list(DEFAULT_COMPARISON) if predictors is None else [predictors]


def _scoring_task(scorer: Scorer, curve: bool, group: list[Loaded]) -> Task:
    texts = [
        (
            text.tokens if scorer.contender.needs_text else Batch(text.tokens.ids),
            Extras(curve=curve and text.number < CURVE_FILES),
        )
        for text in group
    ]
    return partial(_score_each, scorer, texts)


def _score_each(scorer: Scorer, texts: list[tuple[Batch, Extras]]) -> list[Scores]:
    return [scorer.score([tokens], extras) for tokens, extras in texts]


def _compressing_task(name: str, group: list[Loaded]) -> Task:
    return partial(compressors.compress_files, name, [(text.name, text.data) for text in group])


def _run(
    jobs: list[partial[Task]],
    groups: Iterable[list[Loaded]],
    executor: Executor | None,
    step: Callable[[], object],
) -> list[list[Any]]:
    """The results by job, and then by text. A group is read only when its tasks are wanted."""
    waiting: deque[int] = deque()  # the number of texts in each unfinished task

    def tasks() -> Iterator[Task]:
        for group in groups:
            for job in jobs:
                waiting.append(len(group))
                yield job(group)

    def advance() -> None:
        for _ in range(waiting.popleft()):
            step()

    results = run_tasks(operator.call, tasks(), executor, advance, _TASKS_IN_FLIGHT)
    return [list(chain(*results[index :: len(jobs)])) for index in range(len(jobs))]


def _depths(posteriors: dict[int, dict[int, float]]) -> int:
    return max(map(len, posteriors.values()), default=0)
