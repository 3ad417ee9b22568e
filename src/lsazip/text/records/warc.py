"""WARC files of extracted text (ISO 28500), such as the WET files of Common Crawl."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lsazip.errors import InputError
from lsazip.text.records.base import RecordFields, RecordNotes, field_choices
from lsazip.text.records.text_format import PAUSE, BadRecord, Span, TextFormat

_VERSION = re.compile(r"WARC/\d\.\d+\r?\n")
_BEFORE_VERSION = re.compile(rf"(?<=\n)(?={_VERSION.pattern})")
_END_OF_HEADER = re.compile(r"\n(?=\r?\n)")
_FIELD = re.compile(r"^([\w.-]+):[ \t]*(.*?)\r?$", re.MULTILINE)
_LENGTH = re.compile(r"^content-length: *(\d{1,18})", re.IGNORECASE | re.MULTILINE)
_TYPE = re.compile(r"^warc-type: *(\w+)", re.IGNORECASE | re.MULTILINE)


class Warc(TextFormat):
    """A record has the fields of its header, and its content as `text`."""

    name, suffixes, has_fields = "warc", (".wet", ".warc"), True
    takes_notes = gzips_each_record = True
    start, line_ends_after = _VERSION, 2

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        taken: list[str] = []
        size = missing = 0  # the latter counts the bytes of content that are known to be due
        for line in lines:
            if missing > 0:  # a page about this format may seem to start a record
                missing -= len(self._encoded(line))
            elif taken and line.startswith("WARC/") and _VERSION.match(line):
                _, content, length = self._parts(raw := "".join(taken))
                if len(content) >= length:
                    yield from self._records(raw)
                    taken, size = [], 0
                missing = length - len(content) - len(line)
            if line:
                taken.append(line)
                self.check_length(size := size + len(line))
            else:
                yield PAUSE
        if raw := "".join(taken):
            yield from self._records(raw)

    def whole(self, raw: str) -> str:
        return raw

    def noted(self, raws: list[str], notes: RecordNotes) -> list[str]:
        """Each header gains a last field."""
        if not _FIELD.match(f"{notes.key}:"):
            raise ValueError(f"a field of a WARC header cannot be named {notes.key!r}")
        records = []
        for raw, note in zip(raws, notes.json_objects(), strict=True):
            if notes.key in dict(_FIELD.findall(header := self._parts(raw)[0])):
                notes.refuse_key(self.file_name)
            records.append(f"{header}{notes.key}: {note}\r\n{raw[len(header) :]}")
        return records

    def rows(self, texts: list[str], raw: Any) -> list[RecordFields]:
        return [self._fields(*self._parts(record)) for record in raw]

    def _records(self, raw: str) -> list[Span]:
        """One, unless a length that is too great has taken in those that follow."""
        if isinstance(text := self._text(raw), BadRecord):
            return [(part, self._text(part)) for part in _BEFORE_VERSION.split(raw)]
        return [(raw, text)]

    def _parts(self, raw: str) -> tuple[str, bytes, int]:
        """The header, all that follows it, and the length that it states for the content, or -1."""
        header = raw[: end.end()] if (end := _END_OF_HEADER.search(raw)) else raw
        content = self._encoded(raw[len(header) :].partition("\n")[2])
        stated = end and _LENGTH.search(header)
        return header, content, int(stated[1]) if stated else -1

    def _encoded(self, text: str) -> bytes:
        """Damage grows, so that it cannot hide the start of the next record."""
        return text.encode(self.text.codec, "backslashreplace")

    def _fields(self, header: str, content: bytes, length: int) -> RecordFields:
        text = content[:length].decode(self.text.codec, "replace")
        return dict(_FIELD.findall(header)) | {"text": text}

    def _text(self, raw: str) -> str | BadRecord | None:
        if self.field is None or raw.isspace():
            return None if raw.isspace() else raw
        header, content, length = self._parts(raw)
        if not (_VERSION.match(raw) and (kind := _TYPE.search(header))):
            return BadRecord("does not start a WARC record")
        if kind[1] == "response":
            raise InputError("holds pages as they were fetched: give their text, as a WET file has")
        if not 0 <= length <= len(content) or content[length:].strip():
            return BadRecord("starts a record whose Content-Length is not that of its content")
        if kind[1] not in ("conversion", "resource"):
            return None
        fields = self._fields(header, content, length)
        missing = BadRecord(f"has no field {self.field!r}: {field_choices(fields)}")
        return str(fields[self.field]) if self.field in fields else missing
