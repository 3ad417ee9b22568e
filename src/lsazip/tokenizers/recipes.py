"""The tokenizers that leave parts of a file out, such as headers and verse numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from lsazip.errors import InputError
from lsazip.tokenizers.scanned import CharClass, Scanned
from lsazip.tokenizers.tokenizer import BEFORE_CHARACTER, BEFORE_SPACE, RecordTokens


class Selective(Scanned):
    """Its `select` applies to each record too."""

    def split_records(self, texts: Sequence[str], locate: bool = False) -> RecordTokens:
        try:
            selected = [next(self.select([text]))[1].ljust(len(text)) for text in texts]
        except InputError as error:
            raise InputError(f"the text {error}") from None
        return super().split_records(selected, locate)

    def arrays(self) -> dict[str, bytes]:
        return {}  # the classes of characters do not say what is left out


class Kjv(Selective):
    """The recipe of Feder, Fogel and Urbanke for Project Gutenberg's King James Bible."""

    name, alphabet = "kjv", 100_000
    cuts = (r"(?<!\r)\n|\r", BEFORE_SPACE)
    _START = re.compile(r"\*\*\* START OF[^\r\n]*")
    _END = re.compile(r"\*\*\* END OF")
    _DROPPED = (re.compile(r"[0-9](?<![0-9]{2})[0-9]*:[0-9]+"), re.compile(r"’(?!s)"))

    @staticmethod
    def classify(char: str) -> CharClass:
        if char.isspace() or char in "*-":
            return CharClass.SPACE
        if char.isascii() and char.isalpha():
            return CharClass.LETTER
        return CharClass.LEADER if char == "’" else CharClass.SINGLE

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        for index, raw in enumerate(pieces):
            piece = raw
            if index == 0 and (start := self._START.search(piece)):
                piece = " " * start.end() + piece[start.end() :]
            if end := self._END.search(piece):
                piece = piece[: end.start()]
            for pattern in self._DROPPED:
                piece = pattern.sub(_blank, piece)
            yield raw, piece
            if end:
                return


class Fasta(Selective):
    """The residues of all the sequences, in capitals, without headers, comments or line ends."""

    name, records, _gap = "fasta", "fasta", b""
    alphabet = 29  # the letters, a stop, and two marks of a gap
    cuts = (BEFORE_SPACE, BEFORE_CHARACTER)  # a whole chromosome may be one line
    _HEADER = re.compile(r"[>;][^\r\n]*")
    _REST_OF_LINE = re.compile(r"\A[^\r\n]*")
    _STRANGER = re.compile(r"[^A-Za-z*.\s\ufeff-]")

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char.isspace() else CharClass.SINGLE

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        in_header = False
        for raw in pieces:
            piece = self._REST_OF_LINE.sub(_blank, raw) if in_header else raw
            mark, end = max(map(raw.rfind, ">;")), max(map(raw.rfind, "\r\n"))
            in_header = mark > end or (in_header and end < 0)
            if mark >= 0:
                piece = self._HEADER.sub(_blank, piece)
            if stranger := self._STRANGER.search(piece):
                found = raw[stranger.start() :][:20].splitlines()[0]
                raise InputError(
                    f"is not FASTA: a sequence holds only letters and * - . but this has {found!r}"
                )
            yield raw, piece.upper()


def _blank(match: re.Match[str]) -> str:
    """Spaces in place of `match`, so that the tokens after it keep their offsets."""
    return " " * len(match[0])
