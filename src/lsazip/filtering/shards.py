"""Filters files into a folder, each on its own, so that a run can be shared out and resumed."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from lsazip import __version__
from lsazip.filtering.files import (
    FilterPlan,
    FilterWork,
    filter_files,
    open_records,
    store_figures,
    write_judged,
)
from lsazip.filtering.judge import Judge
from lsazip.filtering.ranking import cutoffs_by_file, replay
from lsazip.filtering.shard_plan import (
    JSON_LINES,
    STATE,
    ShardJob,
    ShardPlan,
    claiming,
    hash_of,
    plan_shards,
)
from lsazip.system.new_file import write_output
from lsazip.system.privacy import one_job
from lsazip.system.workers import TASKS_IN_FLIGHT, open_sharing, ordered_map
from lsazip.text.records import RecordOptions, read_records

Result = TypeVar("Result")


def filter_shards(
    judge: Judge, plan: FilterPlan, job: ShardJob, work: FilterWork
) -> tuple[Counter[str], int]:
    """The number of records for each reason, and the number of shards that were done before."""
    shards = plan_shards(job, plan.records)
    # A worker has its own current folder.
    shared_inputs = [str(Path(name).absolute()) for name in job.shared_inputs]
    job = job._replace(folder=job.folder.absolute(), shared_inputs=shared_inputs)
    with _open_mapper(judge, work, job.folder / STATE) as run:
        digests = run(_digest, shards)
        settings = [__version__, job.model_names, judge.thresholds, judge.by_line, plan]
        together = hash_of(digests) if plan.keep_best else None
        shards = [
            shard._replace(stamp=hash_of([settings, digest, together, shard.state.name]))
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
        with claiming(job, [job.rejects]):
            _join_rejects(shards, job.rejects, plan.records)
    return sum(filter(None, counts), Counter()), len(shards) - len(waiting)


Step = Callable[[ShardPlan, Judge, FilterWork], Result]


@contextmanager
def _open_mapper(judge: Judge, work: FilterWork, state: Path) -> Iterator[Any]:
    """Yields what runs a step on each of some shards: on a worker that sees them, or else here."""

    def here(step: Step[Result], shards: list[ShardPlan]) -> list[Result]:
        return [step(shard, judge, work) for shard in shards]

    if work.scheduler is None:
        yield here
        return
    probe = state.absolute() / f"probe-{os.urandom(8).hex()}"
    probe.touch()
    try:
        with open_sharing(judge, work.jobs, work.scheduler) as (submit, _):

            def there(step: Step[Result], shards: list[ShardPlan]) -> list[Result]:
                tasks = (partial(_if_shared, probe, step, _absolute(shard)) for shard in shards)
                results = list(ordered_map(submit, tasks, TASKS_IN_FLIGHT))
                pairs = zip(results, shards, strict=True)
                return [step(x, judge, work) if result is None else result for result, x in pairs]

            yield there
    finally:
        probe.unlink()


def _absolute(shard: ShardPlan) -> ShardPlan:
    return ShardPlan._make(part.absolute() if isinstance(part, Path) else part for part in shard)


def _if_shared(probe: Path, step: Step[Result], shard: ShardPlan, judge: Judge) -> Result | None:
    return step(shard, judge, FilterWork()) if _sees(probe, shard.source) else None


def _sees(*paths: Path) -> bool:
    return all(os.access(path, os.R_OK) for path in paths)


def _digest(shard: ShardPlan, _judge: Judge, _work: FilterWork) -> str:
    with shard.source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _score(
    plan: FilterPlan, job: ShardJob, shard: ShardPlan, judge: Judge, work: FilterWork
) -> Path:
    if not (path := _figures_of(shard)).exists():
        with one_job(shard.source, *job.shared_inputs):
            store_figures(judge, read_records([shard.source], plan.records), path, work)
    return path


def _filter(
    plan: FilterPlan, job: ShardJob, shard: ShardPlan, judge: Judge, work: FilterWork
) -> Counter[str]:
    outputs = str(shard.output), str(shard.rejects) if shard.rejects else None
    with one_job(shard.source, *job.shared_inputs), claiming(job, shard.outputs):
        for path in shard.outputs:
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


def _figures_of(shard: ShardPlan) -> Path:
    return shard.state.with_name(f"{shard.stamp}.figures")


def _join_rejects(shards: list[ShardPlan], path: Path, records: RecordOptions) -> None:
    parts = [shard.rejects for shard in shards if shard.rejects]
    options = RecordOptions(usual_field=None) if parts[0].suffix == JSON_LINES else records
    with open_records(str(path)) as writer:
        for batch in read_records(parts, options):
            writer.write(batch, [True] * len(batch.texts))
