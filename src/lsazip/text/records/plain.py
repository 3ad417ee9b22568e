"""Records without fields: lines, paragraphs, whole files and the sequences of FASTA."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from lsazip.text.records.base import RecordChunk, RecordFields
from lsazip.text.records.text_format import PAUSE, LineFormat, Span, TextFormat

_MARKED = re.compile(r"\s*<s>(\s.*)(?<=\s)</s>\s*")


class Lines(LineFormat):
    """Corpora for SRILM have <s> and </s> around each line. They are no part of its text."""

    name = "lines"

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        return ((line, _unmarked(self.whole(line))) if line else PAUSE for line in lines)

    def quick_split(self, block: str) -> tuple[list[str], str] | None:
        """The block is its own `raw`, since few readers need its lines apart."""
        if "<" in block and "</s>" in block:  # one character is much quicker to look for
            return None
        return _as_text(block, self.newline).split("\n"), block

    def raw_records(self, raw: Any) -> list[str]:
        return self.lines_of(raw) if isinstance(raw, str) else raw

    def rows(self, texts: list[str], raw: Any) -> list[RecordFields]:
        lines = texts if isinstance(raw, str) else [self.whole(line) for line in raw]
        return super().rows(lines, raw)


class Paragraphs(TextFormat):
    """Each takes the blank lines that follow it."""

    name, line_ends_after = "paragraphs", 2

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        taken: list[str] = []
        size = 0
        for line in lines:
            if taken and taken[-1].isspace() and not line.isspace():
                yield self._paragraph(taken)
                taken, size = [], 0
            if taken or line.strip():
                taken += [line] if line else []
                self.check_length(size := size + len(line))
            if not line or not taken:
                yield line, None
        if taken:
            yield self._paragraph(taken)

    def whole(self, raw: str) -> str:
        return super().whole("".join(line for line in self.lines_of(raw) if not line.isspace()))

    def _paragraph(self, lines: list[str]) -> Span:
        filled = "".join(line for line in lines if not line.isspace())
        return "".join(lines), _as_text(filled, self.newline)


class Files(TextFormat):
    name = "files"

    def split(self, blocks: Iterator[str]) -> Iterator[RecordChunk]:
        taken, size = [], 0
        for block in blocks:
            taken.append(block)
            self.check_length(size := size + len(block))
        raw = "".join(taken)
        return self._batches([(raw, _as_text(raw, "\r"))])

    def whole(self, raw: str) -> str:
        return raw


class Sequences(TextFormat):
    """Each runs from its header to the next. Its text is the other lines, joined."""

    name = "fasta"

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        taken: list[str] = []
        size, has_begun = 0, False
        for line in lines:
            if not line:
                yield PAUSE
                continue
            if line.startswith(">") and has_begun:
                yield _sequence(taken)
                taken, size = [], 0
            taken.append(line)
            has_begun = has_begun or not (line.isspace() or line.startswith(";"))
            self.check_length(size := size + len(line))
        if has_begun:
            yield _sequence(taken)


def _unmarked(line: str) -> str:
    marked = _MARKED.fullmatch(line)
    return marked[1].strip() if marked else line


def _sequence(lines: list[str]) -> Span:
    return "".join(lines), "".join(line.strip() for line in lines if line[0] not in ">;")


def _as_text(raw: str, newline: str) -> str:
    """With LF for each line end but the last."""
    if "\r" in raw:
        raw = raw.replace("\r\n", "\n").replace(newline, "\n")
    return raw.removesuffix("\n")
