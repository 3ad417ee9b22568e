"""Filters files into one output."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from lsazip.filtering.judge import Judge
from lsazip.filtering.ranking import cutoffs_by_file, replay
from lsazip.filtering.thresholds import REASONS, Figures
from lsazip.system.new_file import open_output
from lsazip.system.workers import local_workers
from lsazip.text.reading import Source, open_bytes
from lsazip.text.records import RecordBatch, RecordOptions, open_writer, read_records
from lsazip.text.records.base import RecordFormat
from lsazip.text.records.writing import RecordWriter

REJECTS_KEY = "rejected"  # for the reasons, unless --annotate names another
KEPT, MALFORMED = "kept", "malformed"  # beside the reasons, in a count of records


class FilterPlan(NamedTuple):
    """All that decides what is written for a record, beside its Judge."""

    records: RecordOptions
    keep_best: float | None = None
    keep_all: bool = False
    annotate: str | None = None


class FilterWork(NamedTuple):
    """Where the work is done, and what is told the number of characters in each batch."""

    jobs: int = 1
    scheduler: str | None = None
    advance: Callable[[int], object] | None = None


def filter_files(
    judge: Judge,
    plan: FilterPlan,
    sources: Sequence[Source],
    output: str,
    rejects: str | None,
    work: FilterWork,
    is_output: Callable[[Any], bool] | None = None,
) -> Counter[str]:
    """Returns the number of records for each reason. An output of - is standard output."""
    with ExitStack() as stack:
        if plan.keep_best is None:
            judged: Iterable[tuple[RecordBatch, Figures]] = stack.enter_context(
                closing(_judged(judge, read_records(sources, plan.records, is_output), work))
            )
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lsazip-")))
            sources = [_rereadable(each, folder / str(n)) for n, each in enumerate(sources)]
            path = folder / "figures"
            store_figures(judge, read_records(sources, plan.records, is_output), path, work)
            [cutoff] = cutoffs_by_file([path], judge.rank_figure, plan.keep_best)
            judged = replay(read_records(sources, plan.records, is_output), path, cutoff)
        return write_judged(judge, plan, judged, output, rejects, work)


def store_figures(
    judge: Judge, batches: Iterable[RecordBatch], path: Path, work: FilterWork
) -> None:
    with open_output(path) as file, closing(_judged(judge, batches, work)) as judged:
        for _, figures in judged:
            file.write(figures.tobytes())


@contextmanager
def open_records(name: str, threads: int = 1) -> Iterator[RecordWriter]:
    """A file appears only when it is whole."""
    if name == "-":
        with open_writer(sys.stdout.buffer) as writer:
            yield writer
    else:
        with open_output(name) as file, open_writer(file, name, threads) as writer:
            yield writer


def _judged(
    judge: Judge, batches: Iterable[RecordBatch], work: FilterWork
) -> Generator[tuple[RecordBatch, Figures], None, None]:
    with closing(judge.judge(batches, work.jobs, work.scheduler)) as judged:
        for batch, figures in judged:
            yield batch, figures
            if work.advance:
                work.advance(sum(map(len, batch.texts)))


def write_judged(
    judge: Judge,
    plan: FilterPlan,
    judged: Iterable[tuple[RecordBatch, Figures]],
    output: str,
    rejects: str | None,
    work: FilterWork,
) -> Counter[str]:
    """Returns the number of records for each reason."""
    threads = local_workers(work.jobs, work.scheduler)
    tally = np.zeros(len(REASONS), np.int64)
    formats: list[RecordFormat] = []  # each counts what it skips
    with ExitStack() as stack:
        kept = stack.enter_context(open_records(output, threads))
        dropped = stack.enter_context(open_records(rejects, threads)) if rejects else None
        for batch, figures in judged:
            passes = figures["reason"] == 0
            keep = passes | plan.keep_all
            notes = None if plan.annotate is None else judge.notes(plan.annotate, figures[keep])
            kept.write(batch, keep.tolist(), notes)
            if dropped:
                notes = judge.notes(plan.annotate or REJECTS_KEY, figures[~passes])
                dropped.write(batch, (~passes).tolist(), notes)
            if "-" in (output, rejects):
                sys.stdout.buffer.flush()
            tally += np.bincount(figures["reason"], minlength=len(REASONS))
            if plan.records.skip_bad and batch.file.format not in formats[-1:]:
                formats.append(batch.file.format)
    counts = Counter(dict(zip([reason or KEPT for reason in REASONS], tally.tolist(), strict=True)))
    counts[MALFORMED] = sum(format.n_skipped for format in formats)
    return counts


class _Copy(NamedTuple):
    name: str
    path: Path

    def open(self) -> IO[bytes]:
        return self.path.open("rb")


def _rereadable(source: Source, copy: Path) -> Source:
    """A pipe cannot be read twice."""
    path = Path(str(source))
    if source != "-" and (path.is_file() or path.is_dir()):
        return source
    with open_bytes(source) as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return _Copy(str(source), copy)
