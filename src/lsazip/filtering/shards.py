"""Filters files into a folder, each on its own, so that a run can be shared out and resumed.

A hidden folder among the outputs has a receipt for each shard: a hash of all that went into it.
"""

from __future__ import annotations

import hashlib
import json
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lsazip import __version__
from lsazip.errors import InputError, LsazipError
from lsazip.filtering.files import (
    FilterPlan,
    FilterWork,
    filter_files,
    open_records,
    store_figures,
    write_judged,
)
from lsazip.filtering.judge import Judge
from lsazip.filtering.ranking import Cutoff, cutoffs_by_file, replay
from lsazip.system.identity import identity
from lsazip.system.new_file import already_exists, write_output
from lsazip.system.privacy import one_job
from lsazip.system.workers import TASKS_IN_FLIGHT, open_sharing, ordered_map
from lsazip.text.reading import NoTextError, Source, plain_suffix
from lsazip.text.records import RecordFile, RecordOptions, find_record_files, read_records
from lsazip.text.records.formats import format_by_name
from lsazip.text.records.json_lines import JsonLines

Result = TypeVar("Result")

STATE = ".lsazip-filter"
_JSON_LINES = ".jsonl"


class ShardJob(NamedTuple):
    sources: Sequence[str]
    folder: Path
    rejects: Path | None
    has_rejects_folder: bool
    shared_inputs: Sequence[str]  # models and the like, which may be as private as the texts
    model_names: Sequence[str]  # which change if the models do
    overwrite: bool


class _Shard(NamedTuple):
    source: Path
    output: Path
    rejects: Path | None
    state: Path  # the receipt, and with other suffixes what else is kept of it
    stamp: str = ""  # what a receipt says if the shard is done
    cutoff: Cutoff | None = None

    @property
    def outputs(self) -> list[Path]:
        return [path for path in (self.output, self.rejects) if path]

    def receipt(self) -> Counter[str] | None:
        """Its counts, if it is done and its outputs have not changed since."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            found = json.loads(self.state.read_bytes())
            if (found["stamp"], found["outputs"]) == (self.stamp, self.output_states()):
                return Counter(found["counts"])
        return None

    def output_states(self) -> list[list[int]]:
        return [[status.st_size, status.st_mtime_ns] for status in map(os.stat, self.outputs)]


def filter_shards(
    judge: Judge, plan: FilterPlan, job: ShardJob, work: FilterWork
) -> tuple[Counter[str], int]:
    """The number of records for each reason, and the number of shards that were done before."""
    shards = _plan_shards(job, plan.records)
    # A worker has its own current folder.
    shared_inputs = [str(Path(name).absolute()) for name in job.shared_inputs]
    job = job._replace(folder=job.folder.absolute(), shared_inputs=shared_inputs)
    with _open_mapper(judge, work, job.folder / STATE) as run:
        digests = run(_digest, shards)
        settings = [__version__, job.model_names, judge.thresholds, judge.by_line, plan]
        together = _hash(digests) if plan.keep_best else None
        shards = [
            shard._replace(stamp=_hash([settings, digest, together, shard.state.name]))
            for shard, digest in zip(shards, digests, strict=True)
        ]
        receipts = [shard.receipt() for shard in shards]
        if plan.keep_best and None in receipts:
            paths = run(partial(_score, plan, job), shards)
            cutoffs = cutoffs_by_file(paths, judge.rank_figure, plan.keep_best)
            shards = [x._replace(cutoff=cutoff) for x, cutoff in zip(shards, cutoffs, strict=True)]
        waiting = [x for x, receipt in zip(shards, receipts, strict=True) if receipt is None]
        counts = [*receipts, *run(partial(_filter, plan, job), waiting)]
    for path in (job.folder / STATE).glob("*.figures"):
        path.unlink()
    if job.rejects and not job.has_rejects_folder:
        _mark_of(job, job.rejects).touch()
        _join_rejects(shards, job.rejects, plan.records)
    return sum(filter(None, counts), Counter()), len(shards) - len(waiting)


def _plan_shards(job: ShardJob, records: RecordOptions) -> list[_Shard]:
    """Each output has its source's name, below the folder that all the sources have in common."""
    named = [Path(os.path.abspath(source)) for source in job.sources]  # noqa: PTH100
    outputs = [path.resolve() for path in (job.folder, job.rejects) if path]
    if clash := next((path for path in named if path.resolve() in outputs), None):
        raise ValueError(f"{clash} is an input, so it cannot also be an output")
    written = [x for x in outputs if not any(path.resolve().is_relative_to(x) for path in named)]
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in named]))

    def is_output(path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, written))

    shards: dict[Path, _Shard] = {}
    found = find_record_files(job.sources, records, is_output)
    part_suffix = _part_suffix(job.rejects, [source for source, _ in found], records)
    for source, in_folder in found:
        path = Path(str(source))
        if source == "-" or not path.is_file():
            raise ValueError(f"{source} is no file, so it cannot have one in a folder of outputs")
        if in_folder and not _has_text(path, records):
            continue
        name = Path(os.path.abspath(path)).relative_to(root)  # noqa: PTH100
        state = job.folder / STATE / f"{_hash(name.as_posix())}.json"
        rejects = job.rejects and (
            job.rejects / name if job.has_rejects_folder else state.with_suffix(part_suffix)
        )
        shards[name] = _Shard(path, job.folder / name, rejects, state)
    if not shards:
        raise InputError("none of the files could be read")
    if any(map(Path.is_dir, named)) and all(_is_empty(x.source, records) for x in shards.values()):
        raise InputError("none of the files has a record")
    inputs = {identity(shard.source) for shard in shards.values()}
    for path in filter(Path.exists, _outputs(job, shards.values())):
        if identity(path) in inputs:
            raise ValueError(f"{path} is an input, so it cannot also be an output")
        if not (job.overwrite or _mark_of(job, path).exists()):
            raise already_exists(path)
    (job.folder / STATE).mkdir(parents=True, exist_ok=True)
    return list(shards.values())


def _part_suffix(rejects: Path | None, sources: list[Source], records: RecordOptions) -> str:
    """Rejects that go into one file wait as JSON lines, unless a table can stay what it is."""
    suffixes = set(map(plain_suffix, [rejects or "", *sources]))
    format = format_by_name(sources[0]) if sources and len(suffixes) == 1 else None
    if format is None or format is JsonLines or records.kind not in (None, format.name):
        return _JSON_LINES
    return suffixes.pop() if format.takes_notes else _JSON_LINES


def _outputs(job: ShardJob, shards: Iterable[_Shard]) -> list[Path]:
    joined = [] if job.has_rejects_folder or not job.rejects else [job.rejects]
    return [*joined, *(path for shard in shards for path in shard.outputs)]


def _mark_of(job: ShardJob, output: Path) -> Path:
    """An empty file which says that filter has written the output, and may replace it."""
    name = os.path.relpath(output.resolve(), job.folder.resolve())
    return job.folder / STATE / f"{_hash(name)}.written"


def _has_text(path: Path, records: RecordOptions) -> bool:
    """Any other fault is met again in its turn, after the shards before it are done."""
    if format_by_name(path) is None:
        try:
            next(iter(RecordFile(path, records._replace(skip_bad=False))), None)
        except NoTextError as error:
            warnings.warn(f"skipped {error}", stacklevel=2)
            return False
        except InputError:
            pass
    return True


def _is_empty(path: Path, records: RecordOptions) -> bool:
    with suppress(LsazipError, OSError):  # which is met again in its turn
        return not any(batch.texts for batch in RecordFile(path, records._replace(skip_bad=False)))
    return False


Step = Callable[[_Shard, Judge, FilterWork], Result]


@contextmanager
def _open_mapper(judge: Judge, work: FilterWork, state: Path) -> Iterator[Any]:
    """Yields what runs a step on each of some shards: on a worker that sees them, or else here."""

    def here(step: Step[Result], shards: list[_Shard]) -> list[Result]:
        return [step(shard, judge, work) for shard in shards]

    if work.scheduler is None:
        yield here
        return
    probe = state.absolute() / f"probe-{os.urandom(8).hex()}"
    probe.touch()
    try:
        with open_sharing(judge, work.jobs, work.scheduler) as (submit, _):

            def there(step: Step[Result], shards: list[_Shard]) -> list[Result]:
                tasks = (partial(_if_shared, probe, step, _absolute(shard)) for shard in shards)
                results = list(ordered_map(submit, tasks, TASKS_IN_FLIGHT))
                pairs = zip(results, shards, strict=True)
                return [step(x, judge, work) if result is None else result for result, x in pairs]

            yield there
    finally:
        probe.unlink()


def _absolute(shard: _Shard) -> _Shard:
    return _Shard._make(part.absolute() if isinstance(part, Path) else part for part in shard)


def _if_shared(probe: Path, step: Step[Result], shard: _Shard, judge: Judge) -> Result | None:
    return step(shard, judge, FilterWork()) if _sees(probe, shard.source) else None


def _sees(*paths: Path) -> bool:
    return all(os.access(path, os.R_OK) for path in paths)


def _digest(shard: _Shard, _judge: Judge, _work: FilterWork) -> str:
    with shard.source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _score(plan: FilterPlan, job: ShardJob, shard: _Shard, judge: Judge, work: FilterWork) -> Path:
    if not (path := _figures_of(shard)).exists():
        with one_job(shard.source, *job.shared_inputs):
            store_figures(judge, read_records([shard.source], plan.records), path, work)
    return path


def _filter(
    plan: FilterPlan, job: ShardJob, shard: _Shard, judge: Judge, work: FilterWork
) -> Counter[str]:
    outputs = str(shard.output), str(shard.rejects) if shard.rejects else None
    with one_job(shard.source, *job.shared_inputs):
        for path in shard.outputs:
            _mark_of(job, path).touch()
            path.parent.mkdir(parents=True, exist_ok=True)
        if shard.cutoff:
            batches = read_records([shard.source], plan.records)
            judged = replay(batches, _figures_of(shard), shard.cutoff)
            counts = write_judged(judge, plan, judged, *outputs, work)
        else:
            counts = filter_files(judge, plan, [shard.source], *outputs, work)
        receipt = {"stamp": shard.stamp, "outputs": shard.output_states(), "counts": counts}
        write_output(shard.state, json.dumps(receipt).encode())
    return counts


def _figures_of(shard: _Shard) -> Path:
    return shard.state.with_name(f"{shard.stamp}.figures")


def _join_rejects(shards: list[_Shard], path: Path, records: RecordOptions) -> None:
    parts = [shard.rejects for shard in shards if shard.rejects]
    options = RecordOptions(usual_field=None) if parts[0].suffix == _JSON_LINES else records
    with open_records(str(path)) as writer:
        for batch in read_records(parts, options):
            writer.write(batch, [True] * len(batch.texts))


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
