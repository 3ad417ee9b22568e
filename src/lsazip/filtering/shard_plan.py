"""Which output each shard has, and what earlier runs have left among the outputs.

A hidden folder there has a receipt for each shard, with a hash of all that went into it.
"""

from __future__ import annotations

import hashlib
import json
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lsazip.errors import InputError, LsazipError
from lsazip.filtering.ranking import Cutoff
from lsazip.system.identity import identity
from lsazip.system.new_file import already_exists
from lsazip.text.reading import NoTextError, Source, plain_suffix
from lsazip.text.records import RecordFile, RecordOptions, find_record_files
from lsazip.text.records.formats import format_by_name
from lsazip.text.records.json_lines import JsonLines

STATE = ".lsazip-filter"
JSON_LINES = ".jsonl"


class ShardJob(NamedTuple):
    sources: Sequence[str]
    folder: Path
    rejects: Path | None
    has_rejects_folder: bool
    shared_inputs: Sequence[str]  # models and the like, which may be as private as the texts
    model_names: Sequence[str]  # which change if the models do
    overwrite: bool


class ShardPlan(NamedTuple):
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

    def output_states(self) -> list[str]:
        return list(map(_state_of, self.outputs))


def plan_shards(job: ShardJob, records: RecordOptions) -> list[ShardPlan]:
    """Each output has its source's name, below the folder that all the sources have in common."""
    named = [Path(os.path.abspath(source)) for source in job.sources]  # noqa: PTH100
    outputs = [path.resolve() for path in (job.folder, job.rejects) if path]
    if clash := next((path for path in named if path.resolve() in outputs), None):
        raise ValueError(f"{clash} is an input, so it cannot also be an output")
    written = [x for x in outputs if not any(path.resolve().is_relative_to(x) for path in named)]
    root = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in named]))

    def is_output(path: Path) -> bool:
        return any(map(path.resolve().is_relative_to, written))

    shards: dict[Path, ShardPlan] = {}
    found = find_record_files(job.sources, records, is_output)
    part_suffix = _part_suffix(job.rejects, [source for source, _ in found], records)
    for source, in_folder in found:
        path = Path(str(source))
        if source == "-" or not path.is_file():
            raise ValueError(f"{source} is no file, so it cannot have one in a folder of outputs")
        if in_folder and not _has_text(path, records):
            continue
        name = Path(os.path.abspath(path)).relative_to(root)  # noqa: PTH100
        state = job.folder / STATE / f"{hash_of(name.as_posix())}.json"
        rejects = job.rejects and (
            job.rejects / name if job.has_rejects_folder else state.with_suffix(part_suffix)
        )
        shards[name] = ShardPlan(path, job.folder / name, rejects, state)
    if not shards:
        raise InputError("none of the files could be read")
    if any(map(Path.is_dir, named)) and all(_is_empty(x.source, records) for x in shards.values()):
        raise InputError("none of the files has a record")
    inputs = {identity(shard.source) for shard in shards.values()}
    for path in filter(Path.exists, _outputs(job, shards.values())):
        if identity(path) in inputs:
            raise ValueError(f"{path} is an input, so it cannot also be an output")
        mark = _mark_of(job, path)
        if not (job.overwrite or (mark.exists() and mark.read_text() in ("", _state_of(path)))):
            raise already_exists(path)
    (job.folder / STATE).mkdir(parents=True, exist_ok=True)
    return list(shards.values())


def _part_suffix(rejects: Path | None, sources: list[Source], records: RecordOptions) -> str:
    """Rejects that go into one file wait as JSON lines, unless a table can stay what it is."""
    suffixes = set(map(plain_suffix, [rejects or "", *sources]))
    format = format_by_name(sources[0]) if sources and len(suffixes) == 1 else None
    if format is None or format is JsonLines or records.kind not in (None, format.name):
        return JSON_LINES
    return suffixes.pop() if format.takes_notes else JSON_LINES


def _outputs(job: ShardJob, shards: Iterable[ShardPlan]) -> list[Path]:
    joined = [] if job.has_rejects_folder or not job.rejects else [job.rejects]
    return [*joined, *(path for shard in shards for path in shard.outputs)]


@contextmanager
def claiming(job: ShardJob, outputs: list[Path]) -> Iterator[None]:
    """Write the `outputs` inside. A later run may then replace them, unless they are changed."""
    for path in outputs:
        _mark_of(job, path).write_text("")  # or a run that is killed could not be resumed
    try:
        yield
    finally:
        for path in outputs:
            _mark_of(job, path).write_text(_state_of(path) if path.exists() else "absent")


def _state_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _mark_of(job: ShardJob, output: Path) -> Path:
    name = os.path.relpath(output.resolve(), job.folder.resolve())
    return job.folder / STATE / f"{hash_of(name)}.written"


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


def hash_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
