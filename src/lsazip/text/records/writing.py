"""Writes chosen records back, in the format in which they were read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from lsazip.errors import InputError
from lsazip.text.records.base import FormatWriter
from lsazip.text.records.source import RecordBatch, RecordFile


class RecordWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._first: RecordFile | None = None
        self._writer = FormatWriter()

    def write(self, batch: RecordBatch, keep: Sequence[bool]) -> None:
        """`keep` has a flag for each record."""
        file = batch.file
        if self._first is None:
            self._first, self._writer = file, file.format.new_writer(self._stream)
        elif file.kind != self._first.kind:
            raise InputError(
                f"{file.name} holds {file.kind} and {self._first.name} holds {self._first.kind}, "
                "so their records cannot go into one output"
            )
        self._writer.write(file.format, batch.raw, keep)

    def finish(self) -> None:
        self._writer.finish()


@contextmanager
def open_writer(stream: IO[bytes]) -> Iterator[RecordWriter]:
    writer = RecordWriter(stream)
    yield writer
    writer.finish()
