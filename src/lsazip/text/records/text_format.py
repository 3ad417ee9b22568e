"""What the formats that are text share: lines, batches, the places of faults, and writing."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import IO, Any, ClassVar, NamedTuple, TypeAlias

from lsazip.errors import InputError
from lsazip.text.decoding import DAMAGE, TextStream
from lsazip.text.encodings import SAMPLE_BYTES
from lsazip.text.reading import plain_line_ends
from lsazip.text.records.base import (
    BATCH_CHARS,
    FormatWriter,
    RecordChunk,
    RecordFormat,
    RecordNotes,
)


class BadRecord(NamedTuple):
    cause: str  # goes on from "line 7 "


# Some whole lines, and their text as a record. None is for lines between records.
Span: TypeAlias = tuple[str, str | BadRecord | None]
PAUSE: Span = ("", None)


class TextFormat(RecordFormat):
    """A subclass needs only a `name` and `spans`."""

    start: ClassVar[re.Pattern[str] | None] = None  # tells the format in a file of any name
    line_ends_after: ClassVar[int] = 1  # how many must follow a record to end it
    header = ""  # the lines that a file needs before its first record
    newline = "\n"
    text: TextStream

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        """Account for all the `lines`, in order. An empty one is a pause: pass on `PAUSE`."""
        raise NotImplementedError

    def whole(self, raw: str) -> str:
        """A record as a compressor would be given it."""
        return raw.removesuffix("\n").removesuffix("\r")

    def raw_records(self, raw: Any) -> list[str]:
        return list(raw)

    def noted_header(self, notes: RecordNotes) -> str:
        return self.header

    def noted(self, raws: list[str], notes: RecordNotes) -> list[str]:
        """For a format that `takes_notes`."""
        raise NotImplementedError

    def has_line_feed(self, sample: str) -> bool:
        """A lone CR ends a line only in a file without any."""
        return "\n" in sample

    @property
    def encoding(self) -> str:
        return self.text.encoding

    def read_text(self, text: TextStream) -> Iterator[RecordChunk]:
        self.text, self.next_number, self.next_line = text, 1, 1
        return self.split(self._blocks(text.pieces))

    def split(self, blocks: Iterator[str]) -> Iterator[RecordChunk]:
        """`blocks` are of whole lines, or empty for a pause."""
        lines = chain.from_iterable(self.lines_of(block) or [""] for block in blocks)
        return self._batches(self.spans(lines))

    def lines_of(self, block: str) -> list[str]:
        """With their ends. `str.splitlines` would also cut at form feeds and the like."""
        if self.newline == "\r":
            return io.StringIO(block, newline="").readlines()
        *lines, rest = block.split("\n")
        return [line + "\n" for line in lines] + [rest] * bool(rest)

    def new_writer(self, stream: IO[bytes]) -> FormatWriter:
        return _LineWriter(stream, self)

    def _blocks(self, pieces: Iterator[str]) -> Iterator[str]:
        sample = ""
        for piece in pieces:
            sample += piece
            if self.has_line_feed(sample) or len(sample) >= min(SAMPLE_BYTES, self.longest):
                break
        if "\r" in sample and not self.has_line_feed(sample):
            self.newline = "\r"
        held: list[str] = []
        length = 0
        starts = range(0, len(sample), BATCH_CHARS)
        for piece in chain((sample[start : start + BATCH_CHARS] for start in starts), pieces):
            if not piece:
                yield ""
                continue
            # A CR at the very end may be half of a CRLF.
            if end := max(piece.rfind("\n"), piece.rfind(self.newline, 0, -1)) + 1:
                yield "".join([*held, piece[:end]])
                held, length = [], 0
            held.append(piece[end:])
            self.check_length(length := length + len(piece) - end)
        if length:
            yield "".join(held)

    def _batches(self, spans: Iterable[Span]) -> Iterator[RecordChunk]:
        texts, numbers, raws, size = [], [], [], 0
        for raw, text in spans:
            if DAMAGE in raw:
                self.next_line += raw.count(self.newline, 0, place := raw.index(DAMAGE))
                raw, text = raw[place:], BadRecord(self.text.describe_damage(raw))
            elif self.field is None and text is not None:
                text = self.whole(raw)
            if isinstance(text, str):
                texts.append(text)
                numbers.append(self.next_number)
                raws.append(raw)
                is_due = (size := size + len(raw)) >= BATCH_CHARS
            else:
                is_due = not raw or not (text is None or self._skip_bad)
            if is_due and texts:
                yield RecordChunk(texts, numbers, raws)
                texts, numbers, raws, size = [], [], [], 0
            if text is not None:
                if not isinstance(text, str):
                    self.refuse(f"line {self.next_line} {text.cause}")
                self.next_number += 1
            elif not raw:
                yield RecordChunk([], [], [])
                continue
            self.next_line += raw.count(self.newline)
        if texts:
            yield RecordChunk(texts, numbers, raws)


class LineFormat(TextFormat):
    """A record is one line, so a block in which all is well needs no loop over `spans`."""

    def quick_split(self, block: str) -> tuple[list[str], Any] | None:
        """The texts and the `raw` of its lines, or None if any of them needs a closer look."""
        raise NotImplementedError

    def split(self, blocks: Iterator[str]) -> Iterator[RecordChunk]:
        for block in blocks:
            if not block or DAMAGE in block or not (found := self.quick_split(block)):
                yield from super().split(iter([block]))
                continue
            (texts, raw), first = found, self.next_number
            self.next_number += len(texts)
            self.next_line += len(texts)
            yield RecordChunk(texts, range(first, self.next_number), raw)


class _LineWriter(FormatWriter):
    """Each record keeps the bytes that it has in its own file."""

    def __init__(self, stream: IO[bytes], first: TextFormat) -> None:
        self._stream, self._latest = stream, first
        self._encoders: dict[str, codecs.IncrementalEncoder] = {}
        self._traits: dict[str, tuple[str, object]] = {}  # each with the first file to show it
        self._header = self._last = ""  # the latter is what was written last
        if first.text.mark and (first.header or first.encoding != "utf-8"):
            stream.write(first.text.mark)  # spreadsheets need it even for UTF-8

    def write(
        self, format: TextFormat, raw: Any, keep: Sequence[bool], notes: RecordNotes | None
    ) -> None:
        if format.header and not self._header:
            self._header = format.header
            self._latest, self._last = (
                format,
                format.noted_header(notes) if notes else format.header,
            )
            self._put(format, self._last)
        elif format.header and format.header.rstrip() != self._header.rstrip():
            raise InputError(f"{format.file_name} has other columns than the files before it")
        if kept := list(compress(format.raw_records(raw), keep)):
            kept = format.noted(kept, notes) if notes else kept
            if format is not self._latest and self._last:
                ending = plain_line_ends(self._last[len(self._last.rstrip()) :])
                self._put(self._latest, "\n" * (format.line_ends_after - ending.count("\n")))
            self._latest, self._last = format, kept[-1]
            for text in kept if format.gzips_each_record else ["".join(kept)]:
                self._put(format, text)

    def _put(self, format: TextFormat, text: str) -> None:
        encoder = codecs.getincrementalencoder(codec := format.text.codec)()
        data = self._encoders.setdefault(codec, encoder).encode(text)
        if not (data.isascii() and len(data) == len(text)):
            self._settle(format, "encoding", codec)
        if text:
            self._settle(format, "encoding of ASCII", "\n".encode(codec))
            self._settle(format, "line ends", format.newline)
        self._stream.write(data)

    def _settle(self, format: TextFormat, trait: str, value: object) -> None:
        """Nothing could read an output whose parts differ in this."""
        name, first = self._traits.setdefault(trait, (format.file_name, value))
        if value != first:
            raise InputError(
                f"{format.file_name} and {name} differ in their {trait}, so their records cannot "
                "go into one output: give each its own"
            )
