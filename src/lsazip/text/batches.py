"""Reads a file or an array as token ids, in batches of bounded size."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.errors import InputError
from lsazip.text.folders import Text
from lsazip.text.in_memory import HeldRecords, TokenList
from lsazip.text.offsets import ByteOffsets
from lsazip.text.pieces import read_pieces
from lsazip.text.reading import (
    NoTextError,
    Source,
    naming,
    open_bytes,
    open_text,
    plain_suffix,
    source_name,
)
from lsazip.text.records import RecordOptions, read_records, text_batches
from lsazip.tokenizers.arrays import Ids, Places, as_lines, join_ids
from lsazip.tokenizers.cleaning import lowered
from lsazip.tokenizers.scanned import SEPARATOR
from lsazip.tokenizers.tokenizer import END, ID_LIMIT, Tokenizer

BATCH_TOKENS = 1 << 20


class Batch(NamedTuple):
    """Consecutive tokens. The other fields are filled only by a reader that locates."""

    ids: Ids
    offsets: Places | None = None  # in bytes, in the decompressed file
    text: str | None = None  # as the tokenizer saw it
    starts: Places | None = None  # in `text`
    numbers: Sequence[int] = ()  # of its records, in their file

    def head(self, size: int) -> Batch:
        """The first `size` tokens, and the text up to the next."""
        ids, offsets, text, starts, numbers = self
        if text is not None and starts is not None and size < len(ids):
            text, starts = text[: starts[size]], starts[:size]
        return Batch(ids[:size], None if offsets is None else offsets[:size], text, starts, numbers)


class TokenReader:
    """Iterate over it once, for batches of the tokens of `source`.

    `source` may also be an array of ids. `encoding` is known after the first batch. Given a
    format of `records`, each record ends with the id `END`, and offsets are in their texts, one to
    a line.
    """

    def __init__(
        self,
        source: Text,
        tokenizer: Tokenizer,
        *,
        encoding: str | None = None,
        locate: bool = False,
        records: RecordOptions | None = None,
    ) -> None:
        if isinstance(source, np.ndarray) and tokenizer.reads != "ids":
            raise ValueError(f"an array holds ids, so its tokens cannot be {tokenizer.name}")
        if isinstance(source, np.ndarray) and records:
            raise ValueError("an array of ids has no records")
        self.name, self._records = text_name(source), records
        self.tokenizer = tokenizer
        self.encoding: str | None = None
        self._source, self._given_encoding, self._locate = source, encoding, locate

    def __iter__(self) -> Iterator[Batch]:
        source = self._source
        if isinstance(source, np.ndarray):
            return self._array_batches(source)
        if isinstance(source, TokenList):
            return iter([self._listed_batch(source)])
        if isinstance(source, HeldRecords) or self._records:
            return self._record_batches(source)
        if self.tokenizer.reads == "bytes":
            return self._byte_batches(source)
        if plain_suffix(source) != ".npy":
            return self._text_batches(source)
        if self.tokenizer.reads != "ids":
            raise NoTextError(f"{self.name}: is an array: use --tokens ids, or --tokens bytes")
        return self._saved_batches(source)

    def _listed_batch(self, source: TokenList) -> Batch:
        """Among records, the list is one."""
        raw, self.encoding = source.separated, source.encoding
        text = lowered(raw) if self.tokenizer.lowercase else raw
        ids, starts = self.tokenizer.split_list(text)
        if self._records:
            ids, starts = np.append(ids, np.uint32(END)), np.append(starts, len(text))
        if not self._locate:
            return Batch(ids)
        breaks = np.flatnonzero(np.frombuffer(raw.encode(), np.uint8) == ord(SEPARATOR))
        offsets = np.concatenate([[0], breaks + 1, [len(source.data)]])[: len(ids)]
        return Batch(ids, offsets, text.replace(SEPARATOR, " "), starts, [1])

    def _record_batches(self, source: Source) -> Iterator[Batch]:
        origin = 0
        for texts, numbers in self._record_texts(source):
            with naming(self.name):
                if not self._locate:
                    yield Batch(self.tokenizer.ended_ids(texts))
                    continue
                ids, starts = self.tokenizer.locate(texts)
            text = as_lines(texts)
            offsets = origin + self.tokenizer.byte_places(text, starts)
            origin = int(offsets[-1]) + 1
            yield Batch(ids, offsets, text, starts, numbers)

    def _record_texts(self, source: Source) -> Iterator[tuple[list[str], Sequence[int]]]:
        if isinstance(source, HeldRecords):
            self.encoding, done = source.file_encoding, 0
            for texts in text_batches(source.texts):
                yield texts, source.numbers[done : (done := done + len(texts))]
            return
        assert self._records is not None
        for batch in read_records([source], self._records):
            self.encoding = batch.file.encoding
            if batch.texts:
                yield batch.texts, batch.numbers

    def _byte_batches(self, source: Source) -> Iterator[Batch]:
        offset = 0
        with open_bytes(source) as stream:
            while data := stream.read(BATCH_TOKENS):
                offsets = np.arange(offset, offset + len(data)) if self._locate else None
                yield Batch(np.frombuffer(data, np.uint8).astype(np.uint32), offsets)
                offset += len(data)

    def _saved_batches(self, source: Source) -> Iterator[Batch]:
        with open_bytes(source) as stream:
            data = stream.read()
        try:
            array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
        except (ValueError, SyntaxError, TokenError) as error:
            raise InputError(f"{self.name}: is not a .npy array of numbers: {error}") from error
        return self._array_batches(array, len(data) - array.nbytes)

    def _array_batches(self, array: NDArray[np.generic], origin: int = 0) -> Iterator[Batch]:
        with naming(self.name):
            ids = _as_ids(array)
        for start in range(0, len(ids), BATCH_TOKENS):
            part = ids[start : start + BATCH_TOKENS]
            places = np.arange(start, start + len(part)) if self._locate else None
            yield Batch(part, None if places is None else origin + array.itemsize * places)

    def _text_batches(self, source: Source) -> Iterator[Batch]:
        with open_text(source, self._given_encoding) as text, naming(self.name):
            self.encoding, tokenizer = text.encoding, self.tokenizer
            offsets = ByteOffsets(text) if self._locate else None
            for raw, piece in tokenizer.select(read_pieces(text, tokenizer.cuts, self._can_cut)):
                cleaned = tokenizer.clean(piece)
                if offsets is None:
                    yield Batch(tokenizer.ids(cleaned))
                else:
                    ids, starts = tokenizer.split(cleaned)
                    places = tokenizer.raw_places(piece, cleaned, starts)
                    yield Batch(ids, offsets.advance(raw)[places], cleaned, starts.copy())
                tokenizer = tokenizer.following(cleaned)

    def _can_cut(self, before: str, after: str) -> bool:
        return self.tokenizer.can_cut(self.tokenizer.clean(before), self.tokenizer.clean(after))


def hold_records(source: Source, options: RecordOptions) -> HeldRecords:
    batches = list(read_records([source], options))
    texts = [text for batch in batches for text in batch.texts]
    encoding = batches[0].file.encoding if batches else "utf-8"
    numbers = [number for batch in batches for number in batch.numbers]
    return HeldRecords(source_name(source), texts, encoding, numbers)


def text_name(text: Text) -> str:
    return "(array)" if isinstance(text, np.ndarray) else source_name(text)


def _as_ids(values: ArrayLike) -> Ids:
    array = np.atleast_1d(np.squeeze(values))
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"ids must be a flat array of integers, not {array.dtype} {array.shape}")
    if array.size and not (array.min() >= 0 and array.max() < ID_LIMIT):
        raise InputError(f"ids must be from 0 to 2^32 - 1, not {array.min()} to {array.max()}")
    return np.ascontiguousarray(array, np.uint32)


def join_batches(batches: list[Batch]) -> Batch:
    """One batch with the ids of all, and their text if they hold it."""
    ids = join_ids([batch.ids for batch in batches])
    texts, starts, length = [], [], 0
    for batch in batches:
        if batch.text is None or batch.starts is None:
            return Batch(ids)
        texts.append(batch.text)
        starts.append(length + batch.starts)
        length += len(batch.text)
    return Batch(ids, None, "".join(texts), np.concatenate(starts))
