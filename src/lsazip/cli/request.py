"""What the user asked of a command that works on archives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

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
    threads: int = 0
    memlimit: int | None = None
    verbose: bool = False
    quiet: bool = False

    @property
    def to_stream(self) -> bool:
        return self.stdout or self.output == "-"

    def suffix_of(self, name: str) -> str | None:
        """The ending that marks `name`, which has no folder in it, as an archive's."""
        for suffix in (self.suffix, SUFFIX):
            if name[1:].lower().endswith(suffix.lower()):
                return name[-len(suffix) :]
        return None
