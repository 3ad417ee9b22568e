"""Parquet, through pyarrow. What is written keeps the schema and compression of what was read."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, pairwise
from pathlib import Path
from typing import IO, Any

from lsazip.errors import DamagedError, InputError
from lsazip.extras import require
from lsazip.text.compressed import OPENERS
from lsazip.text.reading import Source, open_bytes
from lsazip.text.records.base import (
    BATCH_CHARS,
    Converter,
    FormatWriter,
    RecordChunk,
    RecordFields,
    RecordFormat,
    RecordNotes,
    check_fields,
    field_choices,
    follow_path,
)

_MOST_BATCH_ROWS = 4096  # a dictionary makes a row look smaller than it is
_READ_BYTES = 1 << 20
_ROW_GROUP_BYTES = 1 << 23
_CODECS = ("snappy", "gzip", "brotli", "zstd", "lz4")


class Parquet(RecordFormat):
    name, suffixes, has_fields = "parquet", (".parquet", ".pq"), True
    takes_notes = True

    def read(self, source: Source) -> Iterator[RecordChunk]:
        arrow, parquet = require("pyarrow", "corpus"), require("pyarrow.parquet", "corpus")
        with _seekable(source) as stream:
            try:
                file = parquet.ParquetFile(stream, buffer_size=_READ_BYTES, pre_buffer=False)
                yield from self._read(file)
            except (arrow.ArrowException, UnicodeError, OSError) as error:
                if getattr(error, "errno", None):
                    raise
                raise DamagedError(f"{self.file_name}: is not sound Parquet: {error}") from None

    def new_writer(self, stream: IO[bytes]) -> FormatWriter:
        return _ParquetWriter(_RowGroups(stream, self.compression))

    def rows(self, texts: list[str], raw: Any) -> list[RecordFields]:
        return list(raw.to_pylist()) if texts else []

    @classmethod
    def new_converter(cls, stream: IO[bytes], suffix: str) -> Converter:
        return _ParquetConverter(_RowGroups(stream, "zstd"))

    def _read(self, file: Any) -> Iterator[RecordChunk]:
        self.schema, field = file.schema_arrow, self.field or "text"
        column, _, path = (field, "", "") if field in self.schema.names else field.partition(".")
        if self.schema.names.count(column) != 1:
            raise InputError(f"no column is named {field!r}: {field_choices(self.schema.names)}")
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        codec = groups[0].column(0).compression.lower() if groups else "none"
        self.compression = codec if codec in _CODECS else "none"
        row_bytes = sum(group.total_byte_size for group in groups) // max(file.metadata.num_rows, 1)
        n_rows, first = min(BATCH_CHARS // (row_bytes + 1) + 1, _MOST_BATCH_ROWS), 1
        for index in range(len(groups)):  # or pyarrow holds on to the groups that it has read
            for batch in file.iter_batches(n_rows, [index], use_threads=False):
                values = batch.column(column).to_pylist()
                texts: list[Any] = [_part(value, path) for value in values] if path else values
                yield from self._checked(
                    RecordChunk(texts, range(first, first + len(texts)), batch)
                )
                first += len(texts)

    def _checked(self, records: RecordChunk) -> Iterator[RecordChunk]:
        texts, numbers, batch = records
        self.check_length(max((len(text) for text in texts if isinstance(text, str)), default=0))
        is_good = [isinstance(text, str) for text in texts]
        bad = [place for place, good in enumerate(is_good) if not good]
        if bad and not self._skip_bad:
            is_good[bad[0] :] = [False] * (len(texts) - bad[0])
        if any(is_good):
            kept = list(compress(texts, is_good)), list(compress(numbers, is_good))
            yield RecordChunk(*kept, _chosen(batch, is_good))
        for place in bad:
            self.refuse(f"row {numbers[place]} does not hold a string in {self.field or 'text'!r}")


class _RowGroups:
    """Gathers small batches of one schema."""

    def __init__(self, stream: IO[bytes], compression: str) -> None:
        self._stream, self._compression = stream, compression
        self._batches: list[Any] = []
        self._size = 0
        self._writer: Any = None
        self.schema: Any = None

    def add(self, batch: Any) -> None:
        if self.schema is None:
            self.schema = batch.schema
        self._batches.append(batch)
        self._size += batch.nbytes
        if self._size >= _ROW_GROUP_BYTES:
            self._flush()

    @property
    def has_written(self) -> bool:
        return self._writer is not None

    def widen(self, schema: Any) -> None:
        """Make room for the columns and types of `schema`."""
        arrow = require("pyarrow", "corpus")
        wider = arrow.unify_schemas([self.schema, schema], promote_options="permissive")
        if wider != self.schema:
            if self.has_written:
                raise TypeError("later records have other types than the first")
            self._batches = [_conformed(batch, wider) for batch in self._batches]
            self.schema = wider

    def close(self) -> None:
        if self.schema is None:
            self.schema = require("pyarrow", "corpus").schema({"text": "string"})
        self._flush()
        self._writer.close()

    def _flush(self) -> None:
        table = require("pyarrow", "corpus").Table.from_batches(self._batches, self.schema)
        self._writer = self._writer or require("pyarrow.parquet", "corpus").ParquetWriter(
            self._stream, self.schema, compression=self._compression
        )
        if table.num_rows:
            self._writer.write_table(table)
        self._batches, self._size = [], 0


class _ParquetWriter(FormatWriter):
    def __init__(self, groups: _RowGroups) -> None:
        self._groups = groups

    def write(
        self, format: Parquet, raw: Any, keep: Sequence[bool], notes: RecordNotes | None
    ) -> None:
        arrow = require("pyarrow", "corpus")
        batch = _chosen(raw, keep) if keep else arrow.RecordBatch.from_pylist([], format.schema)
        if notes:
            if notes.key in format.schema.names:
                notes.refuse_key(format.file_name)
            batch = batch.append_column(notes.key, arrow.array(notes.objects(), _type_of(notes)))
        if self._groups.schema is not None and batch.schema != self._groups.schema:
            raise InputError(f"{format.file_name} has other columns than the files before it")
        self._groups.add(batch)

    def finish(self) -> None:
        self._groups.close()


class _ParquetConverter(Converter):
    """The records of the first row group decide the schema."""

    def __init__(self, groups: _RowGroups) -> None:
        self._groups = groups

    def write(self, rows: list[RecordFields], notes: RecordNotes | None) -> None:
        if not rows:
            return
        arrow, schema = require("pyarrow", "corpus"), self._groups.schema
        try:
            batch = arrow.RecordBatch.from_struct_array(arrow.array(rows))
            if notes:
                batch = batch.append_column(
                    notes.key, arrow.array(notes.objects(), _type_of(notes))
                )
            if schema is not None and batch.schema != schema:
                if self._groups.has_written:
                    check_fields(rows, schema.names)
                self._groups.widen(batch.schema)
                batch = _conformed(batch, self._groups.schema)
            self._groups.add(batch)
        except (arrow.ArrowException, OverflowError, TypeError, UnicodeError) as error:
            raise InputError(f"the records fit no one schema ({error}): write JSON lines") from None

    def finish(self) -> None:
        self._groups.close()


def _type_of(notes: RecordNotes) -> Any:
    arrow = require("pyarrow", "corpus")
    types = {str: arrow.string(), float: arrow.float64()}
    return arrow.struct({name: types[kind] for name, kind in notes.types.items()})


def _chosen(batch: Any, keep: Sequence[bool]) -> Any:
    """By slices, since `filter` lacks some types, and loads pandas to read its mask."""
    if all(keep):
        return batch
    edges = [place for place, (a, b) in enumerate(pairwise([False, *keep, False])) if a != b]
    runs = [batch[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return require("pyarrow", "corpus").concat_batches(runs or [batch[:0]])


def _conformed(batch: Any, schema: Any) -> Any:
    return require("pyarrow", "corpus").RecordBatch.from_pylist(batch.to_pylist(), schema)


def _part(value: object, path: str) -> object:
    try:
        return follow_path(value, path)
    except LookupError:
        return None


@contextmanager
def _seekable(source: Source) -> Iterator[IO[bytes]]:
    """Parquet is read from its end, so a pipe or a compressed file is copied first."""
    path = Path(source) if isinstance(source, str | os.PathLike) and source != "-" else None
    if path and path.is_file() and path.suffix.lower() not in OPENERS:
        with path.open("rb") as file:
            yield file
        return
    with tempfile.TemporaryFile() as copy:
        with open_bytes(source) as stream:
            shutil.copyfileobj(stream, copy)
        yield copy
