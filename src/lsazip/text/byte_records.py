"""Reads files as records of bytes, in whatever encoding they have. A compressor needs no more."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import cast

from lsazip.text.folders import find_texts
from lsazip.text.reading import (
    NoTextError,
    Source,
    check_unpacked,
    open_bytes,
    plain_suffix,
    source_name,
)
from lsazip.text.records import RecordFormat, read_records

LONGEST = 1 << 20  # more comes in pieces


def byte_records(sources: Iterable[Source], format: RecordFormat) -> Iterator[bytes]:
    """Whole records without their last line end or, with a `field`, that field's text as UTF-8."""
    format.check()
    if format.field is not None:
        for _, batch in read_records(sources, format):
            yield from (text.encode(errors="surrogatepass") for text in batch.texts)
        return
    for text, in_folder in find_texts(sources):
        source = cast(Source, text)
        kind = format.kind or ("csv" if plain_suffix(source) == ".csv" else "lines")
        with open_bytes(source) as file:
            if kind == "files":
                yield from iter(partial(file.read, LONGEST), b"")
            else:
                try:
                    check_unpacked(file.peek(), source_name(source))
                except NoTextError as error:
                    if not in_folder:
                        raise
                    warnings.warn(f"skipped {error}", stacklevel=2)
                    continue
                records = _JOINERS.get(kind, iter)(_lines(file))
                yield from (record.removesuffix(b"\n").removesuffix(b"\r") for record in records)


def _lines(file: io.BufferedReader) -> Iterator[bytes]:
    while piece := file.readline(LONGEST):
        yield from piece.splitlines(keepends=True)


def _paragraphs(lines: Iterable[bytes]) -> Iterator[bytes]:
    return (b"".join(run) for blank, run in groupby(lines, bytes.isspace) if not blank)


def _rows(lines: Iterable[bytes]) -> Iterator[bytes]:
    """A line end inside quotes belongs to its field. A stray quote joins only so many lines."""
    row: list[bytes] = []
    quotes = 0
    for line in lines:
        row.append(line)
        quotes += line.count(b'"')
        if quotes % 2 == 0 or len(row) == 20:
            yield b"".join(row)
            row, quotes = [], 0
    yield from row


def _sequences(lines: Iterable[bytes]) -> Iterator[bytes]:
    """Each with its FASTA header."""
    taken: list[bytes] = []
    for line in lines:
        if line.startswith(b">") and taken:
            yield b"".join(taken)
            taken = []
        taken.append(line)
    yield from [b"".join(taken)] if taken else []


_JOINERS = {"paragraphs": _paragraphs, "fasta": _sequences, "csv": _rows}
