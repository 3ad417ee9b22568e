"""Several predictors on one text or on many."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from lsazip.errors import InputError
from lsazip.predictors.registry import DEFAULT_COMPARISON
from lsazip.rows import Row
from lsazip.scoring import baselines as compressors
from lsazip.scoring.contenders import Spec
from lsazip.scoring.loading import Loaded, Loader
from lsazip.scoring.options import Options, held_texts
from lsazip.scoring.per_token import PerToken
from lsazip.scoring.ranking import last_rivals, ranked_rows, total_rows
from lsazip.scoring.scorers import TrialScorer, new_scorer
from lsazip.scoring.scores import Extras, Scores
from lsazip.scoring.study import Study
from lsazip.shown import Shown
from lsazip.system.workers import Progress, no_progress, run_tasks
from lsazip.text.batches import Batch
from lsazip.text.folders import Text, find_texts, listed
from lsazip.text.in_memory import InMemory, NoSuchFileError, check_source

CURVE_FILES = 2  # how many files get a curve
_TASKS_IN_FLIGHT = 128
_SEVERAL_STRINGS = (
    "Strings here are paths. For texts in memory, write lsazip.compare(text={name: text, ...}), "
    "or lsazip.compare(text=series) for the documents of a pandas Series"
)

Task = Callable[[], list[Any]]  # a result for each text of a group


@dataclass(frozen=True, eq=False)
class Comparison(Shown):
    """The result of `compare`. `totals` is empty for one file."""

    rows: list[Row]
    totals: list[Row]
    baselines: list[Row]
    curves: list[list[Row]] = field(repr=False)  # for each of the first files
    posteriors: dict[int, dict[int, float]] = field(repr=False)  # of the first file and LSA
    per_token: PerToken | None = field(repr=False)  # of the first file, by `best`
    best: str  # the predictor of the first of `ranking`
    unreadable: dict[str, str]  # the files that are left out, and why
    # Best first: over all the files, at the longest prefix, and after the most training.
    ranking: list[Row] = field(repr=False)


def compare(
    texts: Text | Iterable[Text] | None = None,
    predictors: Spec | Iterable[Spec] | None = None,
    *,
    text: InMemory | Mapping[str, InMemory] | None = None,
    baselines: bool = False,
    per_token: bool = False,
    curve: bool = False,
    executor: Executor | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Comparison:
    """Score every predictor on every text, each text from the same start.

    Each of `texts` is a path, folder, corpus, binary stream or array of ids. `text` is in memory:
    a string, a list of tokens, a pandas Series of documents, or a mapping from names to those.
    The `options` are those of `lsazip compare`, and lists for `order`, `tokens` and `train`
    sweep. Texts are read here, and `executor` is sent their ids.
    """
    if (texts is None) == (text is None):
        raise TypeError("compare takes files or text=, and only one of them")
    asked, sources = Options.given_to("compare", options), held_texts(text, "(text)")
    for source in () if texts is None else listed(texts):
        try:
            check_source("compare", source)
        except NoSuchFileError as error:
            if source is not texts:  # the advice would drop the others
                error.advice = _SEVERAL_STRINGS
            raise
        sources.append(source)
    found = find_texts(sources)
    study = Study([text for text, _ in found], _listed(predictors), asked)
    in_folder = [is_found for _, is_found in found]
    return run_study(study, in_folder, baselines, per_token, curve, executor, progress)


def run_study(
    study: Study,
    in_folder: list[bool],
    baselines: bool = False,
    per_token: bool = False,
    curve: bool = False,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    """A sweep is plotted against what it varies, so it gets no `curve`."""
    trials, loader = study.trials, Loader(study, keep_data=baselines, keep_first=per_token)
    scorers = [new_scorer(contender, setting.terms) for setting, contender in trials]
    extras = Extras(curve=curve and not study.is_sweep)
    jobs = [partial(_scoring_task, *numbered, extras) for numbered in enumerate(scorers)]
    jobs += [partial(_compressing_task, name) for name in compressors.COMPRESSORS if baselines]
    with progress("Comparing", len(in_folder) * len(jobs)) as step:
        results = _run(jobs, loader.groups(in_folder), executor, step)
    if not loader.files:
        raise InputError("none of the files has any text to compare")
    scores, sizes = results[: len(scorers)], results[len(scorers) :]

    rows, curves = ranked_rows(trials, loader.files, scores)
    totals = total_rows(trials, scores) if len(loader.files) > 1 else []
    last = (totals or rows)[-len(trials) :]
    places = sorted(range(len(trials))[last_rivals(trials)], key=lambda n: last[n]["rank"])
    costs = None
    if loader.first:
        tokens, (tokenizer, terms, _) = loader.first.inputs[places[0]].tokens, trials[places[0]][0]
        of_best = scorers[places[0]].score([tokens], Extras(token_bits=True))
        costs = loader.recordings[tokenizer].with_bits(of_best, terms)
    return Comparison(
        rows,
        totals,
        [*chain(*zip(*sizes, strict=True)), *map(compressors.total, sizes if totals else [])],
        curves,
        max((by_file[0].posteriors for by_file in scores), key=_depths),
        costs,
        last[places[0]]["predictor"],
        loader.unreadable,
        [last[place] for place in places],
    )


def _listed(predictors: Spec | Iterable[Spec] | None) -> list[Spec]:
    if isinstance(predictors, Iterable) and not isinstance(predictors, str):
        return list(predictors) or list(DEFAULT_COMPARISON)
    return list(DEFAULT_COMPARISON) if predictors is None else [predictors]


def _scoring_task(
    trial: int, scorer: TrialScorer, extras: Extras, group: list[Loaded], is_last: bool
) -> Task:
    texts = []
    for text in group:
        (tokens, rests), has_curve = text.inputs[trial], extras.curve and text.number < CURVE_FILES
        texts.append((tokens, Extras(curve=has_curve, rests=rests)))
    return partial(_score_each, scorer, texts, is_last)


def _score_each(
    scorer: TrialScorer, texts: list[tuple[Batch, Extras]], is_last: bool
) -> list[Scores]:
    scores = [scorer.score([tokens], extras) for tokens, extras in texts]
    if is_last:  # or a sweep would hold all its trained models at once
        scorer.release()
    return scores


def _compressing_task(name: str, group: list[Loaded], _is_last: bool) -> Task:
    return partial(compressors.compress_files, name, [(text.name, text.data) for text in group])


def _run(
    jobs: Sequence[Callable[[list[Loaded], bool], Task]],
    groups: Iterable[tuple[list[Loaded], bool]],
    executor: Executor | None,
    step: Callable[[], object],
) -> list[list[Any]]:
    """The results by job, and then by text. A group is read only when its tasks are wanted."""
    waiting: deque[int] = deque()  # the number of texts in each unfinished task

    def tasks() -> Iterator[Task]:
        for group, is_last in groups:
            for job in jobs:
                waiting.append(len(group))
                yield job(group, is_last)

    def advance() -> None:
        for _ in range(waiting.popleft()):
            step()

    results = run_tasks(operator.call, tasks(), executor, advance, _TASKS_IN_FLIGHT)
    return [list(chain(*results[index :: len(jobs)])) for index in range(len(jobs))]


def _depths(posteriors: dict[int, dict[int, float]]) -> int:
    return max(map(len, posteriors.values()), default=0)
