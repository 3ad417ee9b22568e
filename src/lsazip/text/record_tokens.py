"""The tokens of records: with the place where each record ends, or with the id `END` there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Sized
from typing import NamedTuple

import numpy as np

from lsazip.errors import InputError
from lsazip.text.batches import Batch, join_ids
from lsazip.text.cleaning import Cleaner
from lsazip.text.in_memory import HeldRecords
from lsazip.text.offsets import character_places, starts_of, utf8_places
from lsazip.text.reading import Source, source_name
from lsazip.text.records import RecordFormat, RecordReader, text_batches
from lsazip.text.scanned import Chars, Fasta, Kjv, Scanned
from lsazip.text.vocabulary import END, Bytes, Ids, Places, Vocabulary


def record_texts(source: Source, format: RecordFormat | None) -> Iterator[tuple[list[str], str]]:
    """The records in batches, each with the encoding of their file."""
    if isinstance(source, HeldRecords):
        return ((texts, source.file_encoding) for texts in text_batches(source.texts))
    reader = RecordReader(source, format or RecordFormat())
    return ((batch.texts, reader.encoding) for batch in reader)


def hold_records(source: Source, format: RecordFormat) -> HeldRecords:
    batches = list(record_texts(source, format))
    texts = [text for texts, _ in batches for text in texts]
    return HeldRecords(source_name(source), texts, batches[0][1] if batches else "utf-8")


class RecordTokens(NamedTuple):
    ids: Ids
    ends: Places  # of each record, in `ids`
    starts: Places | None = None  # of each token, in the records with a line end after each


def split_records(
    texts: Sequence[str], vocabulary: Vocabulary, cleaner: Cleaner, locate: bool = False
) -> RecordTokens:
    """The tokens of all `texts`. With `locate`, those that are not bytes get their `starts`."""
    if isinstance(vocabulary, Scanned):
        return _scanned(_selected(texts, vocabulary), vocabulary, cleaner, locate)
    if isinstance(vocabulary, Bytes):
        encoded = list(map(_utf8, texts))
        ids = np.frombuffer(b"".join(encoded), np.uint8).astype(np.uint32)
        return RecordTokens(ids, _lengths(encoded).cumsum())
    # One by one, or a token might join two records.
    if not locate:
        parts = [vocabulary.ids(cleaner.clean(text)) for text in texts]
        return RecordTokens(join_ids(parts), _lengths(parts).cumsum())
    parts, starts, start = [], [], 0
    for text in texts:
        cleaned = cleaner.clean(text)
        ids, own = vocabulary.split(cleaned)
        parts.append(ids)
        starts.append(start + cleaner.raw_places(text, cleaned, own))
        start += len(text) + 1
    return RecordTokens(join_ids(parts), _lengths(parts).cumsum(), np.concatenate(starts))


def record_batch(texts: list[str], vocabulary: Vocabulary, cleaner: Cleaner, locate: bool) -> Batch:
    """The batch's text has a line end after each record, which is where its `END` starts."""
    ids, ends, starts = split_records(texts, vocabulary, cleaner, locate)
    ids = np.insert(ids, ends, END)
    if not locate:
        return Batch(ids)
    joined = _joined(texts)
    if starts is None:
        offsets = np.arange(len(ids))
        return Batch(ids, offsets, joined, character_places(_utf8(joined), offsets))
    starts = np.insert(starts, ends, _breaks(texts))
    return Batch(ids, utf8_places(joined, starts), joined, starts)


def _scanned(
    texts: Sequence[str], vocabulary: Scanned, cleaner: Cleaner, locate: bool
) -> RecordTokens:
    joined = _joined(texts)
    cleaned = cleaner.clean(joined)
    if cleaned != joined and not locate:  # this is quicker than to trace every token back
        texts = list(map(cleaner.clean, texts))
        cleaned = joined = _joined(texts)
    ids, starts = vocabulary.split(cleaned)
    starts, breaks = cleaner.raw_places(joined, cleaned, starts), _breaks(texts)
    ends = starts.searchsorted(breaks)
    if isinstance(vocabulary, Chars):  # it alone takes a line end for a token
        extra = ends[starts.take(ends, mode="clip") == breaks]
        ids, ends = np.delete(ids, extra), ends - extra.searchsorted(ends)
        starts = np.delete(starts, extra) if locate else starts
    return RecordTokens(ids, ends, starts if locate else None)


def _selected(texts: Sequence[str], vocabulary: Scanned) -> Sequence[str]:
    """For a recipe that leaves parts out, the records with spaces in their place."""
    if not isinstance(vocabulary, Fasta | Kjv):
        return texts
    try:
        return [next(vocabulary.select([text]))[1].ljust(len(text)) for text in texts]
    except InputError as error:
        raise InputError(f"the text {error}") from None


def _joined(texts: Sequence[str]) -> str:
    return "\n".join([*texts, ""])


def _breaks(texts: Sequence[str]) -> Places:
    """Where the line end after each record stands in their joined text."""
    return starts_of(_lengths(texts) + 1)[1:] - 1


def _lengths(parts: Sequence[Sized]) -> Places:
    return np.fromiter(map(len, parts), np.int64, len(parts))


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
