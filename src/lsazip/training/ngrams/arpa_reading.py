"""Turns the text of an ARPA file into a stored model."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.trie import LONGEST
from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD, WordIndex
from lsazip._core.ngrams.arpa_parser import parse_lines
from lsazip.errors import DamagedError, LimitError
from lsazip.ngrams.arpa_format import ArpaComment, read_comment, unescaped
from lsazip.ngrams.layout import END, SPACED, START, UNKNOWN, stored_tokens
from lsazip.text.encodings import SAMPLE_BYTES, detect_encoding
from lsazip.tokenizers.table import model_tokenizer
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.arpa_levels import ListedNgrams, build_levels
from lsazip.training.ngrams.levels import NEVER
from lsazip.training.ngrams.storing import store, tokenizer_settings
from lsazip.training.ngrams.words import WordNumbering
from lsazip.training.ngrams.workspace import PIECE_BYTES, Workspace

_AS_BYTES = "latin-1"  # to KenLM a word is any bytes, so only the vocabulary is decoded
_HEADING = re.compile(r"\n(\\[^\n]*)")
_COUNT = re.compile(r"ngram\s+\d+\s*=\s*(\d{1,18})")
_FIELD = re.compile(r"[^ \t]+")
_SETTINGS = {"records": "lines", "quantized": False, "unseen_bits": 0.0}


class _Piece(NamedTuple):
    heading: str  # of its section
    line: int  # on which it starts
    text: str


def convert_arpa(
    stream: BinaryIO,
    name: str,
    tokens: str | None,
    lowercase: bool,
    workspace: Workspace,
    file: BinaryIO,
) -> None:
    """`tokens` and `lowercase` take the place of what the file says about its tokenizer."""
    text = io.TextIOWrapper(stream, _AS_BYTES)
    try:
        _convert(text, name, tokens, lowercase, workspace, file)
    finally:
        text.detach()


def _convert(
    text: io.TextIOWrapper,
    name: str,
    tokens: str | None,
    lowercase: bool,
    workspace: Workspace,
    file: BinaryIO,
) -> None:
    preamble = []
    while (line := text.readline(PIECE_BYTES)).strip("\xef\xbb\xbf \t\n") != "\\data\\":
        if not line:
            raise DamagedError("is cut short: \\data\\ is missing")
        preamble.append(line)
    comment = read_comment("".join(preamble))
    tokenizer = _tokenizer(comment, tokens, lowercase)
    sections = groupby(_pieces(text, len(preamble) + 1), lambda piece: piece.heading)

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
    unigrams = _unigrams(section("\\1-grams:"), counts[0], workspace)
    settings = {**_SETTINGS, **comment.settings, **tokenizer_settings(tokenizer)}
    settings |= {"backs_off": True, "has_suffixes": True, "start_log10": unigrams[START][0]}
    # The file has the probability of one unseen word, and a model that of them all.
    unseen = np.float32(settings["unseen_bits"] * np.log10(2))
    words, index, values = _vocabulary(unigrams, bool(comment.settings), name)
    values[0, UNKNOWN_WORD] += unseen
    del unigrams
    listed = [
        _ngrams(section(f"\\{length}-grams:"), length, count, index, unseen, workspace)
        for length, count in enumerate(counts[1:], 2)
    ]
    section("\\end\\")
    levels = build_levels(words, values, listed, workspace)
    store(file, settings, words.arrays | tokenizer.arrays(), levels, workspace)


def _tokenizer(comment: ArpaComment, tokens: str | None, lowercase: bool) -> Tokenizer:
    own = comment.settings.get("tokens", SPACED)
    lowercase = lowercase or comment.settings.get("lowercase", False)
    if tokens and tokens.lower() != own.lower():
        return model_tokenizer(stored_tokens(tokens), lowercase)
    try:
        return model_tokenizer(own, lowercase, comment.definition)
    except ValueError as error:
        raise DamagedError(
            f"its tokenizer is unknown: upgrade lsazip, or give it ({error})"
        ) from None


def _pieces(text: io.TextIOWrapper, line: int) -> Iterator[_Piece]:
    """Each starts with the end of a line, and holds whole lines after that."""
    heading = "\\data\\"
    while block := text.read(PIECE_BYTES) + text.readline(PIECE_BYTES):
        lines = "\n" + block.removesuffix("\n")
        for index, part in enumerate(_HEADING.split(lines) if "\\" in lines else [lines]):
            if index % 2:
                heading, line = part.strip(), line + 1
            else:
                yield _Piece(heading, line, part)
                line += part.count("\n")


def _unigrams(
    pieces: Iterable[_Piece], count: int, workspace: Workspace
) -> dict[str, tuple[float, float]]:
    """The log probability and the back-off of each word."""
    listed: dict[str, tuple[float, float]] = {}
    n_lines = 0
    for piece in pieces:
        for number, line in enumerate(piece.text.split("\n"), piece.line):
            if not (fields := _FIELD.findall(line)):
                continue
            try:
                chance, word, backoff = fields if len(fields) > 2 else (*fields, "0")
                values = max(float(chance), -1e38), float(backoff)
            except ValueError:
                raise _fault(number, "it is not a number, a word and a backoff") from None
            if not (values[0] <= 0 and abs(values[1]) < 1e38):
                raise _fault(number, "its probability is above 1, or its backoff is out of range")
            n_lines += 1
            # People add markers to mend a file. KenLM takes the last <unk> and the first of others.
            if word in (UNKNOWN, UNKNOWN.upper()):
                listed[UNKNOWN] = values
            elif word not in listed:
                listed[word] = values
            elif word not in (START, END):
                raise _fault(number, "its word is listed twice")
        workspace.hold_words(len(listed))
    _check_count(1, n_lines, count)
    if START not in listed or END not in listed:
        raise DamagedError(f"has no 1-gram for {START} or for {END}")
    return listed


def _vocabulary(
    listed: dict[str, tuple[float, float]], is_ours: bool, name: str
) -> tuple[WordNumbering, WordIndex, NDArray[np.float32]]:
    """The words, their index as the file spells them, and the two values of each id."""
    if UNKNOWN not in listed:
        warnings.warn(
            f"{name} has no {UNKNOWN}, so an unseen word costs 332 bits, as it does in KenLM",
            stacklevel=1,
        )
    boundary = listed.pop(END)[0], listed.pop(START)[1]
    unknown = listed.pop(UNKNOWN, (NEVER, 0))
    ranked = sorted(listed, key=listed.__getitem__, reverse=True)
    written = [word.encode(_AS_BYTES) for word in ranked]
    encoding = "utf-8" if is_ours else _encoding(written, name)

    def spelling(rank: int) -> str:
        if not is_ours:
            return written[rank].decode(encoding, "surrogateescape")
        try:
            return unescaped(written[rank].decode(encoding, "surrogatepass"))
        except UnicodeError:
            raise DamagedError("its words are no longer in UTF-8") from None

    words = WordNumbering(len(ranked), lambda ranks: list(map(spelling, ranks.tolist())))
    values = np.empty((words.size, 2), np.float32)
    values[BOUNDARY], values[UNKNOWN_WORD] = boundary, unknown
    values[words.ids] = np.reshape([listed[word] for word in ranked], (-1, 2))
    return words, words.index_of(written), values.T


def _encoding(words: list[bytes], name: str) -> str:
    sample = b" ".join(word for word in words if not word.isascii())[:SAMPLE_BYTES]
    if (encoding := detect_encoding(sample) or "utf-8") != "utf-8":
        fault = f"its words are not UTF-8, and were read as {encoding}"
        warnings.warn(f"{name}: {fault}: if that is wrong, convert it to UTF-8", stacklevel=1)
    return encoding


def _ngrams(
    pieces: Iterable[_Piece],
    length: int,
    count: int,
    index: WordIndex,
    unseen: np.float32,
    workspace: Workspace,
) -> ListedNgrams:
    """Without those that no record can hold, such as "</s> the"."""
    listed = ListedNgrams(
        [workspace.spool("I") for _ in range(length)], *map(workspace.spool, "ff")
    )
    n_lines = 0
    for piece in pieces:
        room = len(piece.text) // (2 * length + 2) + 1  # each field takes two characters at least
        rows, values = np.empty((room, length + 1), np.uint32), np.empty((room, 2), np.float32)
        try:
            n = parse_lines(piece.text.encode(_AS_BYTES), index, rows, values)
        except ValueError as error:
            raise _fault(piece.line + error.args[1], error.args[0]) from None
        possible = np.flatnonzero(rows[:n, 0])
        rows, values, n_lines = rows.take(possible, 0), values.take(possible, 0), n_lines + n
        values[rows[:, -1] == UNKNOWN_WORD, 0] += unseen
        listed.append(*rows.T[1:], *values.T)
    _check_count(length, n_lines, count)
    return listed


def _check_count(length: int, found: int, count: int) -> None:
    if found != count:
        raise DamagedError(f"has {found:,} {length}-grams, where its header promises {count:,}")


def _fault(line: int, reason: str) -> DamagedError:
    return DamagedError(f"line {line}: {reason}")
