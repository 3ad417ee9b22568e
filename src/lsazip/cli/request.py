"""What the user asked of a command that works on archives."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from lsazip.cli.sizes import ByteRange

if TYPE_CHECKING:
    from lsazip.priors.prior import Prior

SUFFIX = ".lsz"


class Request(NamedTuple):
    files: Sequence[str]
    recursive: bool = False
    suffix: str = SUFFIX
    output: str | None = None
    stdout: bool = False
    force: bool = False
    rm: bool = False
    keep: bool = False
    range: ByteRange | None = None
    shard: tuple[int, int] | None = None  # its number, from 0, and the number of shards
    salvage: bool = False
    fill_gaps: bool = False
    flush_timeout: int = 0  # milliseconds; 0 is never
    dictionary: tuple[Prior, ...] = ()
    threads: int = 0
    memlimit: int | None = None
    verbose: bool = False
    quiet: bool = False
    no_progress: bool = False

    @property
    def shared(self) -> dict[str, Any]:
        """The options that both writing and reading take."""
        return {"dictionary": self.dictionary, "threads": self.threads, "memlimit": self.memlimit}

    @property
    def hides_progress(self) -> bool:
        return self.quiet or self.no_progress

    @property
    def to_stream(self) -> bool:
        # A part of the data must not get the name of the whole.
        is_part = bool(self.range or self.shard)
        return self.stdout or self.output == "-" or (self.output is None and is_part)

    @property
    def is_partial(self) -> bool:
        return bool(self.range or self.shard) or self.salvage

    def alone(self) -> Request:
        """For one of several files that are worked on side by side."""
        return self._replace(threads=1, no_progress=True)

    def check(self, *, decompressing: bool) -> None:
        if self.output is not None and self.stdout:
            raise click.UsageError("give -o or -c, not both")
        if self.output == "":
            raise click.UsageError("-o needs a path")
        if self.fill_gaps and not self.salvage:
            raise click.UsageError("--fill-gaps needs --salvage")
        parts = [f"--{name}" for name in ("range", "shard", "salvage") if getattr(self, name)]
        if len(parts) > 1:
            raise click.UsageError(f"give {parts[0]} or {parts[1]}, not both")
        if self.is_partial and not decompressing:
            raise click.UsageError(f"{parts[0]} is for decompressing: add -d")
        if self.flush_timeout and sys.platform == "win32":
            raise click.UsageError("--flush-timeout is not available on Windows")

    def suffix_of(self, name: str) -> str | None:
        """The ending that marks `name`, which has no folder in it, as an archive's."""
        for suffix in (self.suffix, SUFFIX):
            if name[1:].lower().endswith(suffix.lower()):
                return name[-len(suffix) :]
        return None
