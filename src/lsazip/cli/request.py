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
    salvage: bool = False
    fill_gaps: bool = False
    flush_timeout: int = 0  # milliseconds; 0 is never
    dictionary: tuple[Prior, ...] = ()
    threads: int = 0
    memlimit: int | None = None
    verbose: bool = False
    quiet: bool = False

    @property
    def shared(self) -> dict[str, Any]:
        """The options that both writing and reading take."""
        return {"dictionary": self.dictionary, "threads": self.threads, "memlimit": self.memlimit}

    @property
    def to_stream(self) -> bool:
        # A part of the data must not get the name of the whole.
        return self.stdout or self.output == "-" or (self.output is None and bool(self.range))

    @property
    def is_partial(self) -> bool:
        return bool(self.range) or self.salvage

    def check(self, *, decompressing: bool) -> None:
        if self.output is not None and self.stdout:
            raise click.UsageError("give -o or -c, not both")
        if self.output == "":
            raise click.UsageError("-o needs a path")
        if self.fill_gaps and not self.salvage:
            raise click.UsageError("--fill-gaps needs --salvage")
        if self.range and self.salvage:
            raise click.UsageError("give --range or --salvage, not both")
        if self.is_partial and not decompressing:
            raise click.UsageError("--range and --salvage are for decompressing: add -d")
        if self.flush_timeout and sys.platform == "win32":
            raise click.UsageError("--flush-timeout is not available on Windows")

    def suffix_of(self, name: str) -> str | None:
        """The ending that marks `name`, which has no folder in it, as an archive's."""
        for suffix in (self.suffix, SUFFIX):
            if name[1:].lower().endswith(suffix.lower()):
                return name[-len(suffix) :]
        return None
