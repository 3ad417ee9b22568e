"""The table of formats, and how a file's own is told."""

from __future__ import annotations

from lsazip.text.reading import Source, plain_suffix
from lsazip.text.records.base import RecordFormat
from lsazip.text.records.csv_rows import CsvRows
from lsazip.text.records.json_lines import JsonLines
from lsazip.text.records.parquet import Parquet
from lsazip.text.records.plain import Files, Lines, Paragraphs, Sequences
from lsazip.text.records.text_format import TextFormat
from lsazip.text.records.warc import Warc

FORMATS: dict[str, type[RecordFormat]] = {
    format.name: format
    for format in (Lines, Paragraphs, Files, Sequences, JsonLines, CsvRows, Parquet, Warc)
}


def format_by_name(source: Source) -> type[RecordFormat] | None:
    suffix = plain_suffix(source)
    return next((format for format in FORMATS.values() if suffix in format.suffixes), None)


def format_by_start(text: str) -> type[RecordFormat] | None:
    for format in FORMATS.values():
        if issubclass(format, TextFormat) and format.start and format.start.match(text):
            return format
    return None


def needs_records(source: Source) -> bool:
    """Whether the file, like Parquet, has no text but that of its records."""
    format = format_by_name(source)
    return format is not None and not issubclass(format, TextFormat)
