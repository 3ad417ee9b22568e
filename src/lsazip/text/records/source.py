"""Reads files, folders and pipes as batches of records."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from lsazip.errors import InputError
from lsazip.text.decoding import check_unpacked
from lsazip.text.reading import NoTextError, Source, naming, open_text, source_name
from lsazip.text.records.base import BATCH_CHARS, RecordChunk, RecordFormat
from lsazip.text.records.folders import find_record_files
from lsazip.text.records.formats import FORMATS, format_by_name, format_by_start
from lsazip.text.records.options import RecordOptions
from lsazip.text.records.text_format import TextFormat

LONGEST_SAMPLE = 1 << 20  # a longer one comes in pieces
_BYTES_AS_TEXT = "latin-1"


class RecordBatch(NamedTuple):
    """Consecutive records. With no `texts`, a pipe has paused or a file has no records."""

    file: RecordFile
    texts: list[str]
    numbers: Sequence[int]  # in the file, from 1
    raw: Any  # the records as the file has them, which only its format understands


class RecordFile:
    """Iterate over it once, for batches. The first one settles its `format`."""

    format: RecordFormat

    def __init__(self, source: Source, options: RecordOptions) -> None:
        options.check()
        self.name = source_name(source)
        self.field = options.usual_field if options.field is None else options.field
        self._source, self._options = source, options

    @property
    def kind(self) -> str:
        return self.format.name

    @property
    def encoding(self) -> str:
        return self.format.encoding

    def __iter__(self) -> Iterator[RecordBatch]:
        n_read = 0
        with naming(self.name):
            for records in self._read():
                n_read += len(records.texts)
                yield RecordBatch(self, *records)
        if n_skipped := self.format.n_skipped:
            first = self.format.first_skipped
            if not n_read:
                raise NoTextError(f"{self.name}: has only bad records: {first}")
            counted = (
                "1 bad record:" if n_skipped == 1 else f"{n_skipped:,} bad records. The first:"
            )
            warnings.warn(f"{self.name}: skipped {counted} {first}", stacklevel=2)
        if self._options.live and not n_read:
            yield RecordBatch(self, [], [], [])  # a filter still has the header to pass on

    def _read(self) -> Iterator[RecordChunk]:
        options = self._options
        arguments = self.name, self.field, options.longest, options.skip_bad
        format = FORMATS[options.kind] if options.kind else format_by_name(self._source)
        if format and not issubclass(format, TextFormat):
            self.format = format(*arguments)
            yield from self.format.read(self._source)
            return
        with open_text(self._source, options.encoding, options.live) as text:
            if self.field is None:
                check_unpacked(text.peek().encode(text.codec), self.name)
            self.format = (format or format_by_start(text.peek()) or self._usual())(*arguments)
            assert isinstance(self.format, TextFormat)
            yield from self.format.read_text(text)

    def _usual(self) -> type[RecordFormat]:
        if self._options.field is not None:
            return FORMATS["csv"]
        usual = FORMATS.get(self._options.usual_kind)
        return usual if usual and not usual.has_fields else FORMATS["lines"]


def read_records(
    sources: Iterable[Source],
    options: RecordOptions,
    is_output: Callable[[Any], bool] | None = None,
) -> Iterator[RecordBatch]:
    """The batches of files and folders. What is not text in a folder is skipped, with a warning.

    So is what `is_output` says that the command is writing, without one.
    """
    options.check()
    files, n_skipped, n_records = find_record_files(sources, options, is_output), 0, 0
    for source, in_folder in files:
        try:
            for batch in RecordFile(source, options):
                n_records += len(batch.texts)
                yield batch
        except NoTextError as error:
            if not in_folder:
                raise
            n_skipped += 1
            warnings.warn(f"skipped {error}", stacklevel=2)
    if n_skipped == len(files):
        raise InputError("none of the files could be read")
    if not n_records and any(in_folder for _, in_folder in files):
        raise InputError("none of the files has a record")


def read_samples(sources: Iterable[Source], options: RecordOptions) -> Iterator[bytes]:
    """For a compressor: whole records in their own encoding, or else the `field` in UTF-8."""
    if is_whole := options.field is None:
        options = options._replace(encoding=_BYTES_AS_TEXT, usual_field=None)
    for batch in read_records(sources, options):
        for text in batch.texts:
            data = text.encode(batch.file.encoding if is_whole else "utf-8")
            for start in range(0, len(data) or 1, LONGEST_SAMPLE):
                yield data[start : start + LONGEST_SAMPLE]


def text_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Strings in lists of about BATCH_CHARS characters."""
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text) + 1) >= BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
