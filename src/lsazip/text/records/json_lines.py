"""JSON lines: an object on each line."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from lsazip.errors import InputError
from lsazip.text.records.base import (
    Converter,
    RecordFields,
    RecordNotes,
    field_choices,
    follow_path,
)
from lsazip.text.records.text_format import BadRecord, LineFormat, Span

_ARRAY_START = re.compile(r"\s*\[\s*(\{|$)")
_BYTE_ORDER_MARK = "\ufeff"  # which `cat` leaves at the start of a line
# Python refuses to read an integer of thousands of digits.
_DECODER = json.JSONDecoder(strict=False, parse_int=float)
_decode = _DECODER.decode
_LINE_ENDS = ("\n", "\r\n", "")


class JsonLines(LineFormat):
    name, suffixes, has_fields = "jsonl", (".jsonl", ".ndjson", ".json"), True
    takes_notes = True
    start = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')  # an array too, to be refused

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        for line in lines:
            if not line or line.isspace():
                yield line, None
            else:
                yield line, line if self.field is None else self._text(line, self.field)

    def quick_split(self, block: str) -> tuple[list[str], list[str]] | None:
        lines, field = self.lines_of(block), self.field
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            parsed = zip(lines, map(_DECODER.raw_decode, lines), strict=True)
            texts = [record[field] for line, (record, end) in parsed if line[end:] in _LINE_ENDS]
            if len(texts) == len(lines) and set(map(type, texts)) == {str}:
                return [x if x.isascii() else _without_half_pairs(x) for x in texts], lines
        return None

    def noted(self, raws: list[str], notes: RecordNotes) -> list[str]:
        """Each gains a last key, and is otherwise unchanged."""
        key, lines = json.dumps(notes.key), []
        for raw, note in zip(raws, notes.json_objects(), strict=True):
            may_have_key = key in raw or not notes.key.isascii()
            if may_have_key and notes.key in _decode(raw.removeprefix(_BYTE_ORDER_MARK)):
                notes.refuse_key(self.file_name)
            end = raw.rindex("}")
            lines.append(f"{raw[:end]}, {key}: {note}{raw[end:]}")
        return lines

    def rows(self, texts: list[str], raw: Any) -> list[RecordFields]:
        try:
            return [json.loads(line.removeprefix(_BYTE_ORDER_MARK), strict=False) for line in raw]
        except ValueError:
            fault = "has a number of thousands of digits, so it stays JSON lines"
            raise InputError(f"{self.file_name}: {fault}") from None

    @classmethod
    def new_converter(cls, stream: IO[bytes], suffix: str) -> Converter:
        return _JsonConverter(stream)

    def _text(self, line: str, field: str) -> str | BadRecord:
        if self.next_number == 1 and _ARRAY_START.match(line):
            raise InputError("is one JSON array: give a record on each line, as jq -c '.[]' does")
        try:
            record = _decode(line.removeprefix(_BYTE_ORDER_MARK))
            if not isinstance(record, dict):
                return BadRecord("is not a JSON object: each line must hold one")
            text = record[field] if field in record else follow_path(record, field)
        except json.JSONDecodeError as error:
            fault = f"{error.msg}, at character {error.pos + 1}"
            return BadRecord(f"is not one whole JSON record: {fault}")
        except RecursionError:
            return BadRecord("is nested too deeply")
        except LookupError:
            return BadRecord(f"has no field {field!r}: {field_choices(record)}")
        if not isinstance(text, str):
            return BadRecord(f"does not hold a string in the field {field!r}")
        return _without_half_pairs(text)


class _JsonConverter(Converter):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def write(self, rows: list[RecordFields], notes: RecordNotes | None) -> None:
        if notes:
            rows = [row | {notes.key: x} for row, x in zip(rows, notes.objects(), strict=True)]
        lines = (as_json(row) + "\n" for row in rows)
        self._stream.write("".join(lines).encode("utf-8", "backslashreplace"))


def as_json(value: object) -> str:
    """Bytes become Base64, dates and decimals their usual spelling, and NaN or infinity null."""

    def spell(part: object) -> str:
        return base64.b64encode(part).decode() if isinstance(part, bytes) else str(part)

    try:
        return json.dumps(value, ensure_ascii=False, default=spell, allow_nan=False)
    except ValueError:
        return as_json(json.loads(json.dumps(value, default=spell), parse_constant=lambda _: None))


def _without_half_pairs(text: str) -> str:
    """JavaScript may cut an emoji in two. What is left is no character, and becomes U+FFFD."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text
