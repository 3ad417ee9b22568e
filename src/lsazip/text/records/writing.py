"""Writes chosen records back: in their own format, or in the one that an output's name asks for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import compress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from lsazip.errors import InputError
from lsazip.text.compressed import OPENERS
from lsazip.text.gzip_members import MEMBER_BYTES, GzipMembers
from lsazip.text.reading import plain_suffix
from lsazip.text.records.base import Converter, FormatWriter, RecordFormat, RecordNotes
from lsazip.text.records.formats import format_by_name
from lsazip.text.records.json_lines import JsonLines
from lsazip.text.records.source import RecordBatch, RecordFile
from lsazip.text.records.text_format import TextFormat

# What a terminal would obey, in UTF-8: any control character but a tab or a line end.
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")


class RecordWriter:
    """Without a `name`, the stream is one for text, such as standard output."""

    def __init__(self, stream: IO[bytes], name: str | None) -> None:
        self._stream, self._name = stream, name
        self._wanted = format_by_name(name) if name else None
        self._first: RecordFile | None = None
        self._writer: FormatWriter | Converter = FormatWriter()

    def write(
        self, batch: RecordBatch, keep: Sequence[bool], notes: RecordNotes | None = None
    ) -> None:
        """`keep` has a flag for each record, and `notes` a value for each one that is kept."""
        file = batch.file
        if self._first is None:
            self._first, self._writer = file, self._new_writer(file.format, notes)
        if isinstance(self._writer, Converter):
            rows = list(compress(file.format.rows(batch.texts, batch.raw), keep))
            if notes and any(notes.key in row for row in rows):
                notes.refuse_key(file.name)
            self._writer.write(rows, notes)
        elif file.kind == self._first.kind:
            self._writer.write(file.format, batch.raw, keep, notes)
        elif batch.texts:
            raise InputError(
                f"{file.name} holds {file.kind} and {self._first.name} holds {self._first.kind}, "
                "so their records cannot go into one output"
            )

    def finish(self) -> None:
        self._writer.finish()

    def _new_writer(
        self, format: RecordFormat, notes: RecordNotes | None
    ) -> FormatWriter | Converter:
        """JSON lines stand in where the records' own format will not do."""
        wanted = self._wanted or type(format)
        if (notes and not wanted.takes_notes) or not (self._name or issubclass(wanted, TextFormat)):
            wanted = JsonLines
        suffix = plain_suffix(self._name or "")
        if wanted is type(format) and format.fits(suffix):
            return format.new_writer(self._stream)
        return wanted.new_converter(self._stream, suffix)


class _Terminal(NamedTuple):
    stream: IO[bytes]

    def write(self, data: bytes) -> None:
        self.stream.write(_CONTROL.sub(lambda match: b"\\x%02x" % match[0][-1], data))


@contextmanager
def open_writer(
    stream: IO[bytes], name: str | None = None, threads: int = 1
) -> Iterator[RecordWriter]:
    """The `name` of the stream's file may ask for a format, and for compression."""
    suffix, format = Path(name or "").suffix.lower(), format_by_name(name or "")
    with ExitStack() as stack:
        if suffix == ".gz":
            size = 1 if format and format.gzips_each_record else MEMBER_BYTES
            stream = cast(Any, stack.enter_context(GzipMembers(stream, threads, size)))
        elif suffix in OPENERS:
            stream = stack.enter_context(OPENERS[suffix].write(stream))
        elif stream.isatty():
            stream = cast(Any, _Terminal(stream))
        writer = RecordWriter(stream, name)
        try:
            yield writer
        finally:  # or pyarrow would finish it later, when the stream is closed
            writer.finish()
