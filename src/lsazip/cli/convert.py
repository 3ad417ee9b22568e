"""What compress and decompress share: a file's conversion, and the removal of its source."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import cache, partial
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lsazip.archive.transfer import read_chunks, write_all
from lsazip.cli.ahead import Prepared, prepare_ahead
from lsazip.cli.batch import (
    STANDARD,
    file_status,
    for_each_file,
    label,
    open_input,
    progress_through,
)
from lsazip.cli.destinations import Destinations
from lsazip.cli.folders import files_of
from lsazip.cli.job import Chunks, Conversion, Fingerprint, Job
from lsazip.cli.messages import say
from lsazip.cli.progress import Advance
from lsazip.cli.request import Request
from lsazip.cli.stopping import DelayedStop
from lsazip.errors import DamagedError, InputError
from lsazip.system.access import Access
from lsazip.system.identity import identity
from lsazip.system.new_file import named_errors
from lsazip.system.pipes import WIDE, widen
from lsazip.system.privacy import one_job
from lsazip.system.sync import sync

RM_NEEDS = "--rm works only from one regular file to another"


def convert_files(direction: Conversion) -> None:
    request, compressing = direction.request, direction.compressing
    # A folder that goes to one stream goes whole, if every kind of file can.
    whole = request.to_stream and (compressing or request.force)
    archives = None if whole else not compressing
    with files_of(request, archives=archives) as names:
        destinations = Destinations(request, names, compressing=compressing)

        def memory_for(name: str, size: int) -> int | None:
            destinations.check(name)
            return direction.memory_for(name, size)

        work = partial(_convert_in_memory, cache(direction.alone))
        with closing(prepare_ahead(names, request, memory_for, work)) as ahead:
            for_each_file(names, lambda name: _convert(direction, destinations, name, next(ahead)))


class _Converted(NamedTuple):
    """A file's output, which has passed the check for --rm already. It stands in for the work."""

    request: Request
    source_size: int
    output: bytes

    def convert(self, job: Job, _advance: Advance | None) -> Chunks:
        job.source.size = self.source_size
        yield from job.data.follow([self.output])

    def read_back(self, output: BinaryIO, _advance: Advance | None) -> Chunks:
        return read_chunks(output)


def _convert_in_memory(
    alone: Callable[[], Conversion], name: str, file: BufferedReader
) -> _Converted:
    direction, sink = alone(), BytesIO()
    job = Job(name, file, sink, to_stdout=False, live=False)
    job.data.is_wanted = direction.request.rm
    _copy(direction.convert(job, None), job, name)
    if direction.request.rm:
        _verify(direction, sink, name, job.data)
    return _Converted(direction.request, job.source.size, sink.getvalue())


def _convert(
    direction: Conversion, destinations: Destinations, name: str, prepared: Prepared[_Converted]
) -> None:
    request = direction.request
    target = destinations.choose(name)
    wants_removal = request.rm and not request.keep and name != STANDARD
    version = _version(name) if wants_removal else None
    with open_input(name) as file:
        like = Access.of(file.fileno()) if name != STANDARD and file_status(file) else None
        # Removing a link would free nothing, and it might be one such as /dev/stdin.
        removable = like is not None and not Path(name).is_symlink()
        remove = wants_removal and removable and not target.in_place and not request.is_partial
        live = bool(request.flush_timeout) and direction.compressing and not file.seekable()
        with (
            one_job(None if like else name),
            DelayedStop() if live else nullcontext(),
            destinations.open(target, like, durable=remove, live=live) as sink,
        ):
            job = Job(name, file, sink, to_stdout=target.path is None, live=live)
            job.data.is_wanted = bool(remove)
            converter = prepared.outcome_for(file) or direction
            with progress_through(file, name, request.hides_progress or sink.isatty()) as advance:
                written = _copy(converter.convert(job, advance), job, target.label)
            if remove:
                with named_errors(target.label):
                    synced = sync(sink.fileno())
                _verify(converter, sink, name, job.data)
    if request.verbose:
        size = like.status.st_size if like and request.is_partial else job.source.size
        say(f"{label(name)}: {size:,} -> {written:,} bytes")
    if remove:
        if not synced:
            raise InputError(f"is kept: {target.label} is complete, but cannot be synced there")
        _remove_unchanged(name, version)
    elif wants_removal:
        cause = "--range, --shard and --salvage remove nothing" if request.is_partial else RM_NEEDS
        warnings.warn(f"{name} is kept: {cause}", stacklevel=1)
    if job.damaged:
        raise DamagedError(f"what could be salvaged is in {target.label}")


def _verify(
    direction: Conversion | _Converted, output: BinaryIO, name: str, expected: Fingerprint
) -> None:
    found = Fingerprint()
    output.seek(0)
    with (
        progress_through(output, f"checking {name}", direction.request.hides_progress) as advance,
        closing(direction.read_back(output, advance)) as pieces,
        suppress(DamagedError),
    ):
        for _ in found.follow(pieces):
            pass
        if found.value == expected.value:
            return
    raise DamagedError("the output did not read back correctly, so it is discarded")


def _copy(pieces: Chunks, job: Job, name: str) -> int:
    written = 0
    with closing(pieces):
        for piece in pieces:
            if written <= WIDE < written + len(piece):  # a short job leaves its pipes alone
                widen(job.file)
                widen(job.sink)
            with named_errors(name):
                write_all(job.sink, piece)
                job.sink.flush()
            written += len(piece)
    return written


def _version(name: str) -> object:
    """By name both times, since Windows may describe an open file differently."""
    status = Path(name).stat()
    return identity(name), status.st_size, status.st_mtime_ns


def _remove_unchanged(name: str, before: object) -> None:
    if _version(name) != before:
        raise InputError("changed while it was read, so it is kept")
    try:
        Path(name).unlink()
    except OSError as error:
        raise InputError(f"its output is complete, but --rm failed: {error.strerror}") from None
