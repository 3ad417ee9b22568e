"""What every format of records offers. Most build on `text_format.TextFormat`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, ClassVar, NamedTuple

from lsazip.errors import InputError
from lsazip.text.reading import Source

BATCH_CHARS = 1 << 18
MAX_RECORD_CHARS = 1 << 28
_LISTED_NAMES = 12


class Records(NamedTuple):
    """Consecutive records of one file. With no `texts`, it tells of a pause in a pipe."""

    texts: list[str]
    numbers: Sequence[int]  # in the file, from 1
    raw: Any  # the records as the file has them, in whatever form its format likes


class RecordFormat:
    """One instance reads one file. With no `field`, a record's text is all of it."""

    name: ClassVar[str]  # for --records
    suffixes: ClassVar[tuple[str, ...]] = ()
    has_fields: ClassVar[bool] = False

    def __init__(
        self, file_name: str, field: str | None, longest: int, skip_bad: bool = False
    ) -> None:
        self.file_name, self.field, self.longest = file_name, field, longest
        self.n_skipped, self.first_skipped = 0, ""
        self._skip_bad = skip_bad

    @property
    def encoding(self) -> str:
        return "utf-8"

    def read(self, source: Source) -> Iterator[Records]:
        """In batches of about BATCH_CHARS. The records before a bad one come before `refuse`."""
        raise NotImplementedError

    def refuse(self, fault: str) -> None:
        """Report a bad record. If this returns, the record is skipped, and keeps its number."""
        if not self._skip_bad:
            raise InputError(fault)
        self.n_skipped += 1
        self.first_skipped = self.first_skipped or fault

    def new_writer(self, stream: IO[bytes]) -> FormatWriter:
        raise InputError(f"records of the kind {self.name} cannot be written")


class FormatWriter:
    """Writes records back as they were read, from one file or from several of one format."""

    def write(self, format: Any, raw: Any, keep: Sequence[bool]) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Complete the file, but leave its stream open."""


def field_choices(names: Iterable[str]) -> str:
    listed = ", ".join(repr(name[:40]) for name in islice(names, _LISTED_NAMES))
    return f"choose --field from {listed}" if listed else "it has none"


def follow_path(value: object, path: str) -> object:
    """The part of `value` that a path such as "messages.0.content" names, or a LookupError."""
    for key in path.split("."):
        if isinstance(value, dict):
            value = value[key]
        elif isinstance(value, list) and key.removeprefix("-").isdecimal():
            value = value[int(key)]
        else:
            raise LookupError(key)
    return value
