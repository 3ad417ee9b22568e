"""The tokens of records, as one stream in which each record ends with the id `END`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lsazip.text.batches import Batch, join_ids
from lsazip.text.cleaning import Cleaner
from lsazip.text.decimal_ids import DecimalIds
from lsazip.text.in_memory import HeldRecords
from lsazip.text.offsets import character_places, starts_of, utf8_places
from lsazip.text.reading import Source, source_name
from lsazip.text.records import RecordFormat, RecordReader, text_batches
from lsazip.text.scanned import Scanned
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


def split_records(
    texts: list[str], vocabulary: Vocabulary, cleaner: Cleaner, locate: bool
) -> Batch:
    """The batch's text has a line end after each record, which is where its `END` starts."""
    joined = "\n".join([*texts, ""])
    bounds = starts_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    breaks = bounds[1:] - 1
    if isinstance(vocabulary, Bytes):
        data = joined.encode("utf-8", "surrogatepass")
        ids, offsets = np.frombuffer(data, np.uint8).astype(np.uint32), np.arange(len(data))
        ids[utf8_places(joined, breaks)] = END
        return (
            Batch(ids, offsets, joined, character_places(data, offsets)) if locate else Batch(ids)
        )
    if isinstance(vocabulary, Scanned):
        ids, starts = _split(_selected(texts, vocabulary) or joined, vocabulary, cleaner)
        is_break = np.zeros(len(joined), bool)
        is_break[breaks] = True
        ids, starts = ids[~is_break[starts]], starts[~is_break[starts]]  # a line end as a token
        ends = np.searchsorted(starts, breaks)
    else:  # it may join a token across the end of a line
        parts = [_split(text, vocabulary, cleaner) for text in texts]
        sizes = [len(ids) for ids, _ in parts]
        ids, ends = join_ids([ids for ids, _ in parts]), np.cumsum(sizes)
        starts = np.concatenate([own for _, own in parts]) + np.repeat(bounds[:-1], sizes)
    ids = np.insert(ids, ends, END)
    if not locate:
        return Batch(ids)
    starts = np.insert(starts, ends, breaks)
    return Batch(ids, utf8_places(joined, starts), joined, starts)


def _selected(texts: list[str], vocabulary: Vocabulary) -> str | None:
    """For a recipe that leaves parts out, the records with spaces in their place."""
    if type(vocabulary).select is Vocabulary.select or isinstance(vocabulary, DecimalIds):
        return None
    return "".join(next(vocabulary.select([text]))[1].ljust(len(text)) + "\n" for text in texts)


def _split(text: str, vocabulary: Vocabulary, cleaner: Cleaner) -> tuple[Ids, Places]:
    cleaned = cleaner.clean(text)
    ids, starts = vocabulary.split(cleaned)
    return ids, cleaner.raw_places(text, cleaned, starts)
