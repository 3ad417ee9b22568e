"""Reads a file as records: lines, paragraphs, the whole, sequences, or a field of JSON or CSV."""

from __future__ import annotations

import codecs
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import Any, NamedTuple, cast

from lsazip.errors import InputError, LimitError
from lsazip.text.folders import find_texts
from lsazip.text.pipes import Pipe, is_pipe
from lsazip.text.reading import (
    NoTextError,
    Source,
    encoding_of,
    naming,
    open_text,
    plain_line_ends,
    plain_suffix,
    source_name,
)
from lsazip.text.record_fields import Record, csv_records, json_records

PLAIN_KINDS = ("lines", "paragraphs", "files", "fasta")
KINDS = (*PLAIN_KINDS, "jsonl", "csv")
BATCH_CHARS = 1 << 18
MAX_RECORD_CHARS = 1 << 28
_KIND_OF_SUFFIX = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "csv",
}  # fmt: skip
_JSON_START = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')


class RecordFormat(NamedTuple):
    """How to read files. Without a `kind`, a file's name, its first line or `field` decides."""

    kind: str | None = None
    field: str | None = None
    encoding: str | None = None
    usual_kind: str = "lines"  # for plain text, such as those that a model was trained with
    usual_field: str = "text"
    longest: int = MAX_RECORD_CHARS
    live: bool = False  # whether a pipe that pauses gives what it has, and then an empty batch

    def check(self) -> None:
        if self.kind not in (None, *KINDS):
            raise ValueError(f"--records must be one of {', '.join(KINDS)}, not {self.kind!r}")
        if self.field is not None and self.kind in PLAIN_KINDS:
            raise ValueError(f"--field goes with --records jsonl or csv, not {self.kind}")

    def for_training(self, source: Source) -> RecordFormat:
        """A .txt file to learn from may be plain, though the texts to score have fields."""
        if self.kind in PLAIN_KINDS or plain_suffix(source) != ".txt":
            return self
        return self._replace(kind=None, field=None, usual_field=self.field or self.usual_field)


class RecordBatch(NamedTuple):
    """Consecutive records: the `texts` to model, and `raw`, all their characters in the file."""

    texts: list[str]
    raw: list[str] | str  # a string is of whole lines, which few readers need apart
    first: int = 1  # the number of its first record in the file

    def raw_records(self) -> list[str]:
        return _lines(self.raw) if isinstance(self.raw, str) else self.raw


class RecordReader:
    """Iterate over it once, for batches. The first one settles `kind`, `encoding` and `header`."""

    def __init__(self, source: Source, format: RecordFormat) -> None:
        format.check()
        self.name = source_name(source)
        self.kind = format.kind or _KIND_OF_SUFFIX.get(plain_suffix(source))
        self.field = format.usual_field if format.field is None else format.field
        self.encoding = "utf-8"
        self.header = ""  # the line of a CSV file that names its columns
        self.has_utf8_mark = False
        self._source, self._format = source, format

    def __iter__(self) -> Iterator[RecordBatch]:
        first = 1
        is_live = self._format.live and is_pipe(self._source)
        for batch in self._pipe_batches() if is_live else self._file_batches():
            yield batch._replace(first=first)
            first += len(batch.texts)
        if self._format.live and self.header and first == 1:
            yield RecordBatch([], [])  # a filter still has the header to pass on

    def _file_batches(self) -> Iterator[RecordBatch]:
        with open_text(self._source, self._format.encoding) as text, naming(self.name):
            self.encoding = encoding_of(text)
            self.has_utf8_mark = (
                cast(io.BufferedReader, text.buffer).peek().startswith(codecs.BOM_UTF8)
            )
            yield from self._batches(self._blocks(text))

    def _pipe_batches(self) -> Iterator[RecordBatch]:
        pipe = Pipe(self._source, self._format.encoding)
        with naming(self.name):
            for batch in self._batches(pipe.blocks(BATCH_CHARS, self._check_length)):
                self.encoding = pipe.encoding
                yield batch

    def _batches(self, blocks: Iterator[str]) -> Iterator[RecordBatch]:
        """An empty block is a pause. It goes on as an empty line, and then as None for a record."""
        first = next(filter(None, blocks), "")
        blocks = chain([first], blocks) if first else blocks
        self.kind = self.kind or self._kind_of(first)
        if self.kind == "lines":
            return (
                RecordBatch(_as_text(each).split("\n") if each else [], each) for each in blocks
            )
        if self.kind == "files":
            whole = "".join(self._bounded(blocks))
            return iter([RecordBatch([_as_text(whole)], [whole])])
        lines = chain.from_iterable(_lines(block) or [""] for block in blocks)
        if self.kind == "paragraphs":
            return _batched(self._paragraphs(lines))
        if self.kind == "fasta":
            return _batched(self._sequences(lines))
        if self.kind == "jsonl":
            return _batched(json_records(lines, self.field))
        self.header, records = csv_records(lines, self.field, self._format.longest)
        return _batched(records)

    def _kind_of(self, first: str) -> str:
        if _JSON_START.match(first):
            return "jsonl"
        if self._format.field is not None:
            return "csv"
        return self._format.usual_kind if self._format.usual_kind in PLAIN_KINDS else "lines"

    def _blocks(self, text: io.TextIOWrapper) -> Iterator[str]:
        """Whole lines."""
        while block := text.read(BATCH_CHARS):
            rest = text.readline(self._format.longest)
            self._check_length(len(rest))
            yield block + rest

    def _paragraphs(self, lines: Iterable[str]) -> Iterator[Record | None]:
        """Each takes the blank lines that follow it."""
        filled: list[str] = []
        blank: list[str] = []
        size = 0
        for line in lines:
            if line.isspace():
                blank += [line] if filled else []
                continue
            if blank:
                yield _paragraph(filled, blank)
                filled, blank, size = [], [], 0
            if not line:
                yield None
                continue
            filled.append(line)
            self._check_length(size := size + len(line))
        if filled:
            yield _paragraph(filled, blank)

    def _sequences(self, lines: Iterable[str]) -> Iterator[Record | None]:
        """Each runs from its header to the next. Its text is the other lines, joined."""
        taken: list[str] = []
        size, has_begun = 0, False
        for line in lines:
            if not line:
                yield None
                continue
            if line.startswith(">") and has_begun:
                yield _sequence(taken)
                taken, size = [], 0
            taken.append(line)
            has_begun = has_begun or not (line.isspace() or line.startswith(";"))
            self._check_length(size := size + len(line))
        if has_begun:
            yield _sequence(taken)

    def _bounded(self, blocks: Iterable[str]) -> Iterator[str]:
        size = 0
        for block in blocks:
            self._check_length(size := size + len(block))
            yield block

    def _check_length(self, size: int) -> None:
        if size >= self._format.longest:
            more = "" if self._format.longest == MAX_RECORD_CHARS else ", or a higher --memlimit"
            raise LimitError(
                f"a record has over {self._format.longest:,} characters: use shorter ones{more}"
            )


def read_records(
    sources: Iterable[Source], format: RecordFormat, is_output: Callable[[Any], bool] | None = None
) -> Iterator[tuple[RecordReader, RecordBatch]]:
    """The batches of files and folders. What is not text in a folder is skipped, with a warning.

    So is what `is_output` says that the command is writing, without one.
    """
    for source, in_folder in find_texts(sources):
        if in_folder and is_output and is_output(source):
            continue
        reader = RecordReader(cast(Source, source), format)
        try:
            yield from zip(repeat(reader), reader)
        except NoTextError as error:
            if not in_folder:
                raise
            warnings.warn(f"skipped {error}", stacklevel=2)


def text_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Strings in lists of about BATCH_CHARS characters."""
    return (batch.texts for batch in _batched((text, text) for text in texts))


def _batched(records: Iterable[Record | None]) -> Iterator[RecordBatch]:
    """The records before a malformed one come out before its error."""
    texts, raws, size = [], [], 0
    try:
        for record in records:
            if record:
                texts.append(record[0])
                raws.append(record[1])
                size += len(record[1]) + 1
            if size >= BATCH_CHARS or (size and not record):
                yield RecordBatch(texts, raws)
                texts, raws, size = [], [], 0
            if not record:
                yield RecordBatch([], [])
    except InputError:
        if texts:
            yield RecordBatch(texts, raws)
        raise
    if texts:
        yield RecordBatch(texts, raws)


def _paragraph(filled: list[str], blank: list[str]) -> Record:
    raw = "".join(filled)
    return _as_text(raw), raw + "".join(blank)


def _sequence(lines: list[str]) -> Record:
    return "".join(line.strip() for line in lines if line[0] not in ">;"), "".join(lines)


def _as_text(raw: str) -> str:
    return plain_line_ends(raw).removesuffix("\n")


def _lines(block: str) -> list[str]:
    """With their ends. `str.splitlines` would also cut at form feeds and the like."""
    return io.StringIO(block, newline="").readlines()
