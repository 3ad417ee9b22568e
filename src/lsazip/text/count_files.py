"""Files of counts: tables of words and counts, `uniq -c`, .nhist and .nr; and files of weights."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from lsazip.errors import LimitError
from lsazip.text.reading import naming, open_text, source_name
from lsazip.text.table_cells import split_lines, spread_sample
from lsazip.text.table_doubts import NO_ANSWERS, Answers
from lsazip.text.table_entries import Entries
from lsazip.text.table_layout import find_layout
from lsazip.text.table_numbers import is_number
from lsazip.text.table_roles import parse_columns

MAX_CHARACTERS = 1 << 28
FORMAT_OF_SUFFIX = {".nhist": "nhist", ".nr": "nr", ".csv": "counts", ".tsv": "counts"}
_FIXED_ROLES = {"nhist": ["count", "word", "id"], "nr": ["nr", "r"]}


class CountFile(NamedTuple):
    """A count for each row. With `sizes`, that many symbols have the row's count."""

    counts: list[int]
    words: list[str] | None
    sizes: list[int] | None
    columns: str
    header_line: int | None
    encoding: str


class WeightFile(NamedTuple):
    weights: list[float]
    words: list[str] | None


def read_counts(
    path: str | os.PathLike[str],
    format: str = "counts",
    columns: str | None = None,
    encoding: str | None = None,
    answers: Answers = NO_ANSWERS,
) -> CountFile:
    """Read a file in the format "counts", "nhist" or "nr". `columns` is as in "word,count"."""
    strict = format in _FIXED_ROLES
    roles = _FIXED_ROLES.get(format) if columns is None else parse_columns(columns, "count")
    text, encoding = _read(path, encoding)
    with naming(_shown_name(path)):
        layout = find_layout(text, "count", roles, strict, bool(answers.header))
        entries, words, sizes = Entries(layout, answers, strict), None, None
        if "nr" in layout.roles:
            counts, sizes = entries.pairs()
        else:
            counts, words = entries.with_words(entries.numbers("count", "count").whole_numbers())
    return CountFile(counts, words, sizes, ",".join(layout.roles), entries.header_line, encoding)


def read_weights(
    path: str | os.PathLike[str],
    columns: str | None = None,
    encoding: str | None = None,
    answers: Answers = NO_ANSWERS,
) -> WeightFile:
    """Read probabilities or whole counts, with their words if there are any."""
    roles = None if columns is None else parse_columns(columns, "probability")
    text, _ = _read(path, encoding)
    with naming(_shown_name(path)):
        layout = find_layout(text, "probability", roles, has_header=bool(answers.header))
        entries = Entries(layout, answers)
        return WeightFile(*entries.with_words(entries.numbers("probability", "value").weights()))


def looks_like_counts(head: str) -> bool:
    """Whether a file that starts with `head` may be a list of counts, and not prose."""
    words = re.findall(r"[^\W_]+", head)
    if len(words) > 1 and sum(word.isdecimal() for word in words) >= 0.45 * len(words):
        return True
    sample = spread_sample(split_lines(head))
    rows = [re.findall(r'[^\s,;|"]+', line) or [""] for line in sample]
    listed = sum(any(map(is_number, row if len(row) < 5 else row[:1] + row[-1:])) for row in rows)
    return listed > 1 and 2 * listed >= len(rows)


def _read(path: str | os.PathLike[str], encoding: str | None) -> tuple[str, str]:
    pieces, size = [], 0
    with open_text(path, encoding) as file:
        while piece := file.read(1 << 20):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_CHARACTERS:
                raise LimitError(f"{source_name(path)}: a table may have at most 2^28 characters")
        return "".join(pieces), file.encoding


def _shown_name(path: str | os.PathLike[str]) -> str:
    name = source_name(path)
    return "standard input" if name == "-" else name
