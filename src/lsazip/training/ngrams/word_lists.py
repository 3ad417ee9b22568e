"""The words that `train --vocabulary` fixes."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable

import numpy as np

from lsazip.errors import InputError
from lsazip.ngrams.arpa_format import unescaped
from lsazip.ngrams.layout import END, START, UNKNOWN
from lsazip.text.reading import plain_line_ends, read_text
from lsazip.tokenizers.tokenizer import Tokenizer

WordsOrFile = Iterable[str] | os.PathLike[str]

_FIELD = re.compile(r"[^ \t\n\f\v]+")
_VARIANT = re.compile(r"(.+)\(\d+\)")


def listed_words(source: WordsOrFile, tokenizer: Tokenizer, encoding: str | None) -> list[str]:
    """As `tokenizer` would spell them, each once, in order, and without the markers."""
    if isinstance(source, str | bytes):
        raise TypeError("vocabulary takes a list of words, or a file as pathlib.Path")
    given = _read(os.fspath(source), encoding) if isinstance(source, os.PathLike) else list(source)
    if wrong := [word for word in given if not isinstance(word, str)]:
        raise TypeError(f"a word of the vocabulary is a str, not {wrong[0]!r:.40}")
    whole = {word for word in given if tokenizer.is_word(word)}
    texts = sorted({tokenizer.clean(word) for word in given if word not in whole})
    texts = [text for text in texts if text not in ("", START, END, UNKNOWN, UNKNOWN.upper())]
    lengths = np.diff(tokenizer.copy().split_records([*texts, ""]).ends, prepend=0)[:-1]
    if split := [text for text, length in zip(texts, lengths, strict=True) if length != 1]:
        warnings.warn(
            f"--tokens {tokenizer.name} splits {len(split):,} of the listed words, such as "
            f"{split[0]!r}, so no text can hold them: --tokens whitespace keeps them whole",
            stacklevel=1,
        )
    if not (words := sorted((whole | set(texts)) - {START, END, UNKNOWN})):
        raise InputError("the vocabulary has no words")
    return words


def _read(path: str, encoding: str | None) -> list[str]:
    """The first field of each line, as in a lexicon or a table of counts, or all of a lone line."""
    lines = plain_line_ends(read_text(path, encoding)[0]).split("\n")
    rows = list(filter(None, map(_FIELD.findall, lines)))
    if len(rows) > 1 and (longer := next((row for row in rows if len(row) > 1), None)):
        warnings.warn(
            f"{path}: only the first word of each line is taken, so {longer[0]!r} and not "
            f"{longer[1]!r}",
            stacklevel=1,
        )
    if len(rows) == 1:
        return list(map(unescaped, rows[0]))
    words = {row[0] for row in rows}
    return [unescaped(row[0]) for row in rows if not _repeats(row, words)]


def _repeats(row: list[str], words: set[str]) -> bool:
    """A lexicon such as CMUdict gives a word's second pronunciation as word(2)."""
    found = _VARIANT.fullmatch(row[0])
    return len(row) > 1 and found is not None and found[1] in words
