"""Turns an ARPA file, as KenLM and SRILM write it, into a stored model."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.trie import LONGEST
from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip._core.ngrams.arpa_parser import count_extensions, parse_lines
from lsazip.errors import DamagedError, LimitError
from lsazip.ngrams.layout import END, START, UNKNOWN
from lsazip.tokenizers.arrays import Ids
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.counting import sorted_again
from lsazip.training.ngrams.packing import Weighed
from lsazip.training.ngrams.storing import store
from lsazip.training.ngrams.words import Words
from lsazip.training.ngrams.workspace import PIECE_BYTES, Workspace

Values = NDArray[np.float32]  # the log probability and the backoff of each n-gram

_MISSING_UNKNOWN = -100  # KenLM's log probability for an unseen word, if the file gives none
_HEADING = re.compile(r"\n(\\[^\n]*)")
_COUNT = re.compile(r"ngram\s+\d+\s*=\s*(\d{1,18})")
_FIELD = re.compile(r"[^ \t\r]+")
_SETTINGS = {"records": "lines", "quantized": False, "unseen_bits": 0.0, "backs_off": True}


class _Piece(NamedTuple):
    heading: str  # of its section
    line: int  # on which it starts
    text: str


def convert_arpa(
    text: io.TextIOWrapper, tokenizer: Tokenizer, workspace: Workspace, file: BinaryIO
) -> None:
    text.reconfigure(errors="surrogateescape")  # to KenLM, a word is any bytes
    sections = groupby(_pieces(text), lambda piece: piece.heading)
    next(sections)  # comments

    def section(heading: str) -> Iterator[_Piece]:
        found, pieces = next(sections, (None, iter(())))
        if found is None:
            raise DamagedError(f"is cut short: {heading} is missing")
        if found != heading:
            raise _fault(next(pieces).line, f"{heading} should come here")
        return pieces

    counts = [int(count) for piece in section("\\data\\") for count in _COUNT.findall(piece.text)]
    if not 0 < len(counts) <= LONGEST:
        raise LimitError(f"has n-grams of {len(counts)} lengths, and must have 1 to {LONGEST}")
    words, values = _unigrams(section("\\1-grams:"), counts[0])
    rows = np.arange(words.size, dtype=np.uint32).repeat(2).reshape(-1, 2)
    levels = [_level(np.array([words.size], np.uint32), values[:1], rows, values, workspace)]
    for length, count in enumerate(counts[1:], 2):
        contexts, context_values = rows, values
        rows, values = _ngrams(section(f"\\{length}-grams:"), length, count, words)
        sizes = np.zeros(len(contexts), np.uint32)
        if (wrong := count_extensions(contexts, rows, sizes)) is not None:
            spelled = " ".join(words.spell(rows[wrong, 1:]))
            raise DamagedError(f"the n-gram {spelled!r} is listed twice, or its context is missing")
        levels.append(_level(sizes, context_values, rows, values, workspace))
    section("\\end\\")
    store(file, _SETTINGS, tokenizer, words, levels, workspace)


def _pieces(text: io.TextIOWrapper) -> Iterator[_Piece]:
    """Each starts with the end of a line, and holds whole lines after that."""
    heading, line = "", 0
    while block := text.read(PIECE_BYTES) + text.readline(PIECE_BYTES):
        for index, part in enumerate(_HEADING.split("\n" + block.removesuffix("\n"))):
            if index % 2:
                heading, line = part.strip(), line + 1
            else:
                yield _Piece(heading, line, part)
                line += part.count("\n")


def _unigrams(pieces: Iterable[_Piece], count: int) -> tuple[Words, Values]:
    listed: dict[str, tuple[float, float]] = {}
    for piece in pieces:
        for number, line in enumerate(piece.text.split("\n"), piece.line):
            if fields := _FIELD.findall(line):
                try:
                    chance, word, backoff = fields if len(fields) > 2 else (*fields, "0")
                    values = float(chance), float(backoff)
                except ValueError:
                    raise _fault(number, "it is not a number, a word and a backoff") from None
                word = UNKNOWN if word == UNKNOWN.upper() else word
                if word in listed or not (values[0] <= 0 and values[1] < 1e38):
                    raise _fault(number, "its word is listed twice, or its probability is above 1")
                listed[word] = values
    _check_count(1, len(listed), count)
    if START not in listed or END not in listed:
        raise DamagedError(f"has no 1-gram for {START} or for {END}")
    boundary = listed.pop(END)[0], listed.pop(START)[1]
    unknown = listed.pop(UNKNOWN, (_MISSING_UNKNOWN, 0))
    spellings = sorted(listed, key=listed.__getitem__, reverse=True)
    words = Words(len(spellings), lambda ranks: [spellings[rank] for rank in ranks.tolist()])
    by_id = np.empty((words.size, 2), np.float32)
    by_id[BOUNDARY], by_id[UNKNOWN_WORD] = boundary, unknown
    by_id[words.ids] = np.reshape([listed[word] for word in spellings], (-1, 2))
    return words, by_id


def _ngrams(pieces: Iterable[_Piece], length: int, count: int, words: Words) -> tuple[Ids, Values]:
    """In order, without those that no record can hold, such as "</s> the"."""
    row_parts, value_parts = [], []
    for piece in pieces:
        room = piece.text.count("\n") + 1
        rows, values = np.empty((room, length + 1), np.uint32), np.empty((room, 2), np.float32)
        try:
            n = parse_lines(piece.text.encode("utf-8", "surrogatepass"), words.index, rows, values)
        except ValueError as error:
            raise _fault(piece.line + error.args[1], error.args[0]) from None
        row_parts.append(rows[:n])
        value_parts.append(values[:n])
    rows, values = np.concatenate(row_parts), np.concatenate(value_parts)
    del row_parts, value_parts
    _check_count(length, len(rows), count)
    possible = np.flatnonzero(rows[:, 0])
    rows = rows.take(possible, axis=0)
    rows[:, 0] = possible
    rows = np.concatenate([rows[:0], *sorted_again(rows, words.size)])
    return rows, values.take(rows[:, 0], axis=0)


def _level(
    sizes: Ids, context_values: Values, rows: Ids, values: Values, workspace: Workspace
) -> Weighed:
    level = Weighed(*map(workspace.spool, "IfIf", (1, 1, 2, 1)))
    columns = sizes, context_values[:, 1], rows[:, [-1, 0]], values[:, 0]
    for spool, column in zip(level, columns, strict=True):
        spool.append(np.ascontiguousarray(column))
    return level


def _check_count(length: int, found: int, count: int) -> None:
    if found != count:
        raise DamagedError(f"has {found:,} {length}-grams, where its header promises {count:,}")


def _fault(line: int, reason: str) -> DamagedError:
    return DamagedError(f"line {line}: {reason}")
