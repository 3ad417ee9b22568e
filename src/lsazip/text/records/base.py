"""What every format of records offers. Most build on `text_format.TextFormat`."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, ClassVar, NamedTuple, NoReturn, TypeAlias

from lsazip.errors import InputError, LimitError
from lsazip.text.reading import Source

RecordFields: TypeAlias = dict[str, Any]

BATCH_CHARS = 1 << 18
MAX_RECORD_CHARS = 1 << 28
_LISTED_NAMES = 12


class RecordChunk(NamedTuple):
    """Consecutive records of one file. With no `texts`, it tells of a pause in a pipe."""

    texts: list[str]
    numbers: Sequence[int]  # in the file, from 1
    raw: Any  # the records as the file has them, in whatever form its format likes


class RecordNotes(NamedTuple):
    """What to add to each of some records: under `key`, its value in each of the `columns`."""

    key: str
    columns: dict[str, list[Any]]  # a value may be None
    types: dict[str, type]  # of each column: float or str

    def flat_names(self) -> list[str]:
        """For a table, whose cells cannot be nested."""
        return [f"{self.key}.{column}" for column in self.columns]

    def objects(self) -> list[RecordFields]:
        rows = zip(*self.columns.values(), strict=True)
        return [dict(zip(self.columns, row, strict=True)) for row in rows]

    def json_objects(self) -> list[str]:
        """By the column, since a call of `json.dumps` for each record would double a run's time."""
        spelled = (json.dumps(x, separators=("\n", ":"))[1:-1] for x in self.columns.values())
        template = "{{" + ", ".join(f'"{name}": {{}}' for name in self.columns) + "}}"
        return list(map(template.format, *map(str.splitlines, spelled)))

    def refuse_key(self, file_name: str) -> NoReturn:
        raise InputError(f"{file_name} already has the field {self.key!r}: --annotate another")


class RecordFormat:
    """One instance reads one file. With no `field`, a record's text is all of it."""

    name: ClassVar[str]  # for --records
    suffixes: ClassVar[tuple[str, ...]] = ()
    has_fields: ClassVar[bool] = False
    takes_notes: ClassVar[bool] = False  # whether its own writer can add them
    gzips_each_record: ClassVar[bool] = False  # as its other readers need

    def __init__(
        self, file_name: str, field: str | None, longest: int, skip_bad: bool = False
    ) -> None:
        self.file_name, self.field, self.longest = file_name, field, longest
        self.n_skipped, self.first_skipped = 0, ""
        self._skip_bad = skip_bad

    @property
    def encoding(self) -> str:
        return "utf-8"

    def read(self, source: Source) -> Iterator[RecordChunk]:
        """In batches of about BATCH_CHARS. The records before a bad one come before `refuse`."""
        raise NotImplementedError

    def refuse(self, fault: str) -> None:
        """Report a bad record. If this returns, the record is skipped, and keeps its number."""
        if not self._skip_bad:
            raise InputError(fault)
        self.n_skipped += 1
        self.first_skipped = self.first_skipped or fault

    def check_length(self, size: int) -> None:
        if size >= self.longest:
            more = "" if self.longest == MAX_RECORD_CHARS else ", or a higher --memlimit"
            raise LimitError(
                f"a record has over {self.longest:,} characters: use shorter ones{more}"
            )

    def fits(self, suffix: str) -> bool:
        """Whether its records can go unchanged into a file of its format with this suffix."""
        return True

    def new_writer(self, stream: IO[bytes]) -> FormatWriter:
        raise InputError(f"records of the kind {self.name} cannot be written")

    def rows(self, texts: list[str], raw: Any) -> list[RecordFields]:
        """Some records with all their fields, for another format to write."""
        return [{"text": text} for text in texts]

    @classmethod
    def new_converter(cls, stream: IO[bytes], suffix: str) -> Converter:
        raise InputError(f"other records cannot be written as {cls.name}")


class FormatWriter:
    """Writes records back as they were read, from one file or from several of one format."""

    def write(self, format: Any, raw: Any, keep: Sequence[bool], notes: RecordNotes | None) -> None:
        """`notes` are for the kept records alone."""
        raise NotImplementedError

    def finish(self) -> None:
        """Complete the file, but leave its stream open."""


class Converter:
    """Writes the records of other formats."""

    def write(self, rows: list[RecordFields], notes: RecordNotes | None) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Complete the file, but leave its stream open."""


def check_fields(rows: list[RecordFields], names: Iterable[str]) -> None:
    """A table cannot gain a column once its first rows are written."""
    if new := set().union(*rows).difference(names):
        raise InputError(f"only later records have the field {min(new)!r}: write JSON lines")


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
