"""Several predictors on one text or on many."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from operator import call
from typing import Any, NamedTuple

from lsazip.errors import InputError, LsazipError
from lsazip.predictors.registry import DEFAULT_COMPARISON
from lsazip.rows import Row
from lsazip.scoring import baselines as compressors
from lsazip.scoring.documents import AlphabetError, Document
from lsazip.scoring.inputs import trial_input
from lsazip.scoring.options import StudyOptions, held_texts
from lsazip.scoring.per_token import PerToken, run_in_detail
from lsazip.scoring.ranking import last_rivals, ranked_rows, total_rows
from lsazip.scoring.study import Spec, Study
from lsazip.scoring.trial import Extras, ModelTrial, TrialInput, TrialResult, run_trial
from lsazip.shown import Shown
from lsazip.system.workers import Progress, no_progress, run_tasks
from lsazip.text.batches import text_name
from lsazip.text.folders import Text, listed
from lsazip.text.in_memory import InMemory, NoSuchFileError, check_source
from lsazip.text.reading import NoTextError

CURVE_FILES = 2  # how many files get a curve
_GROUP_TOKENS, _GROUP_FILES = 1 << 18, 64  # small texts share a task, up to these
_TASKS_IN_FLIGHT = 128
_SEVERAL_STRINGS = (
    "Strings here are paths. For texts in memory, write lsazip.compare(text={name: text, ...}), "
    "or lsazip.compare(text=series) for the documents of a pandas Series"
)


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
    asked, sources = StudyOptions.given_to("compare", options), held_texts(text, "(text)")
    for source in () if texts is None else listed(texts):
        try:
            check_source("compare", source)
        except NoSuchFileError as error:
            if source is not texts:  # the advice would drop the others
                error.advice = _SEVERAL_STRINGS
            raise
        sources.append(source)
    if isinstance(predictors, Iterable) and not isinstance(predictors, str):
        specs = list(predictors)
    else:
        specs = [] if predictors is None else [predictors]
    study = Study(sources, specs or DEFAULT_COMPARISON, asked, folders=True)
    return run_study(study, baselines, per_token, curve, executor, progress)


def run_study(
    study: Study,
    baselines: bool = False,
    per_token: bool = False,
    curve: bool = False,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    """A sweep is plotted against what it varies, so it gets no `curve`."""
    trials, loader = study.trials, _Loader(study, baselines, per_token)
    names = list(compressors.COMPRESSORS) if baselines else []
    n_curves, n_jobs = CURVE_FILES * (curve and not study.is_sweep), len(trials) + len(names)
    sizes: deque[int] = deque()  # the number of texts in each unfinished task

    def tasks() -> Iterator[Callable[[], list[Any]]]:
        """A group is read only when its tasks are wanted."""
        for group, is_last in loader.groups():
            sizes.extend([len(group)] * n_jobs)
            for index, trial in enumerate(trials):
                texts = [(text.inputs[index], Extras(text.number < n_curves)) for text in group]
                yield partial(_run_on_each, trial, texts, is_last)
            files = [(text.name, text.data) for text in group]
            yield from (partial(compressors.compress_files, name, files) for name in names)

    with progress("Comparing", len(study.in_folder) * n_jobs) as step:
        advance = lambda: [step() for _ in range(sizes.popleft())]  # noqa: E731
        done = run_tasks(call, tasks(), executor, advance, _TASKS_IN_FLIGHT)
    if not loader.files:
        raise InputError("none of the files has any text to compare")
    by_job = [list(chain(*done[index::n_jobs])) for index in range(n_jobs)]
    results, compressed = by_job[: len(trials)], by_job[len(trials) :]

    rows, curves = ranked_rows(trials, loader.files, results)
    totals = total_rows(trials, results) if len(loader.files) > 1 else []
    last = (totals or rows)[-len(trials) :]
    places = sorted(range(len(trials))[last_rivals(trials)], key=lambda n: last[n]["rank"])
    best, costs = trials[places[0]], None
    if per_token:
        _, costs = run_in_detail(best, loader.first[best.config.reading], Extras(per_token=True))
    return Comparison(
        rows,
        totals,
        [
            *chain(*zip(*compressed, strict=True)),
            *map(compressors.total, compressed if totals else []),
        ],
        curves,
        max((by_file[0].posteriors for by_file in results), key=_depths),
        costs,
        best.name,
        loader.unreadable,
        [last[place] for place in places],
    )


def _run_on_each(
    trial: ModelTrial, texts: list[tuple[TrialInput, Extras]], is_last: bool
) -> list[TrialResult]:
    results = [run_trial(trial, *text) for text in texts]
    if is_last:  # or a sweep would hold all its trained models at once
        trial.model.release()
    return results


def _depths(posteriors: dict[int, dict[int, float]]) -> int:
    return max(map(len, posteriors.values()), default=0)


class _LoadedText(NamedTuple):
    number: int  # among the texts that could be read
    name: str
    inputs: list[TrialInput]  # by trial
    size: int  # in tokens, under all the tokenizers
    data: bytes  # only for the baselines


class _Loader:
    """Loads the texts whole, in groups, and goes on past those that cannot be read."""

    def __init__(self, study: Study, keeps_data: bool, keeps_first: bool) -> None:
        self._study, self._keeps_data, self._keeps_first = study, keeps_data, keeps_first
        self.files: list[tuple[str, list[str | None]]] = []  # with their encodings
        self.unreadable: dict[str, str] = {}
        self.first: list[Document] = []  # by tokenizer

    def groups(self) -> Iterator[tuple[list[_LoadedText], bool]]:
        """Each group, and whether it is known to be the last."""
        study, most_tokens, most_files = self._study, _GROUP_TOKENS, _GROUP_FILES
        n_texts = len(study.in_folder)
        for trial in study.trials:
            if training := trial.config.training:  # a worker trains anew for each group
                most_tokens, most_files = max(most_tokens, len(training.ids)), n_texts
        group: list[_LoadedText] = []
        tokens = 0
        for count, text in enumerate(study.documents.unread, 1):
            if loaded := self._try_to_load(text, study.in_folder[count - 1], n_texts == 1):
                group.append(loaded)
                tokens += loaded.size
            if group and (count == n_texts or len(group) == most_files or tokens >= most_tokens):
                yield group, count == n_texts
                group, tokens = [], 0

    def _try_to_load(self, text: Text, in_folder: bool, is_alone: bool) -> _LoadedText | None:
        try:
            return self._load(text)
        except NoTextError as error:
            if not in_folder:
                raise
            cause = str(error)
        except (LsazipError, OSError) as error:
            if is_alone or isinstance(error, AlphabetError):
                raise
            name = text_name(text)
            cause = f"{name}: {error.strerror}" if isinstance(error, OSError) else str(error)
            self.unreadable[name] = cause
        warnings.warn(f"skipped {cause}", stacklevel=2)
        return None

    def _load(self, text: Text) -> _LoadedText:
        study, data, is_kept = self._study, b"", self._keeps_first and not self.files
        if self._keeps_data:
            text = study.documents.hold(text)
            data = text.data
        opened = study.documents.open(text, locate=is_kept or study.reads_text)
        documents = [each._replace(batches=list(each.batches)) for each in opened]
        inputs, shared = [], dict[tuple[int, bool], TrialInput]()
        for trial in study.trials:
            if (key := (id(trial.config), trial.model.reads_text)) not in shared:
                batches, side_info = trial_input(trial, documents[trial.config.reading])
                shared[key] = TrialInput(list(batches), side_info)
            inputs.append(shared[key])
        self.first = documents if is_kept else self.first
        self.files.append((text_name(text), [each.reader.encoding for each in documents]))
        size = sum(len(batch.ids) for each in documents for batch in each.batches)
        return _LoadedText(len(self.files) - 1, text_name(text), inputs, size, data)
