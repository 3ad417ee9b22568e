"""Files of counts: tables of words and counts, `uniq -c`, .nhist and .nr; and files of weights."""

from __future__ import annotations

import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from lsazip.errors import InputError, LimitError
from lsazip.text import table_cells as cells
from lsazip.text.reading import encoding_of, open_text, source_name
from lsazip.text.table_layout import Sheet, open_table, parse_columns

Number = TypeVar("Number", int, float)

MAX_CHARACTERS = 1 << 28
FORMAT_OF_SUFFIX = {".nhist": "nhist", ".nr": "nr", ".csv": "counts", ".tsv": "counts"}
_FIXED_ROLES = {"nhist": ["count", "word", "id"], "nr": ["nr", "r"]}
_TOTAL = re.compile(r"((grand )?totals?|sum)?:?", re.I)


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
) -> CountFile:
    """Read a file in the format "counts", "nhist" or "nr". `columns` is as in "word,count"."""
    roles = _FIXED_ROLES.get(format) if columns is None else parse_columns(columns, "count")
    text, encoding = _read(path, encoding)
    with _naming(path):
        table = open_table(text, "count", roles, strict=format in _FIXED_ROLES)
        layout = ",".join(table.roles), table.header_line, encoding
        if "nr" in table.roles:
            counts, sizes = _pairs(table)
            return CountFile(counts, None, sizes, *layout)
        counts, words = _entries(table, "count", cells.whole_number)
        return CountFile(counts, words, None, *layout)


def read_weights(
    path: str | os.PathLike[str], columns: str | None = None, encoding: str | None = None
) -> WeightFile:
    """Read a column of numbers that are not negative, with their words if there are any."""
    roles = None if columns is None else parse_columns(columns, "probability")
    text, _ = _read(path, encoding)
    with _naming(path):
        table = open_table(text, "probability", roles)
        return WeightFile(*_entries(table, "probability", cells.weight))


def looks_like_counts(head: str) -> bool:
    """Whether a file that starts with `head` may be a list of counts, and not prose."""
    words = re.findall(r"[^\W_]+", head)
    if len(words) > 1 and sum(word.isdecimal() for word in words) >= 0.45 * len(words):
        return True
    sample = cells.spread_sample(cells.split_lines(head))
    rows = [re.findall(r'[^\s,;|"]+', line) or [""] for line in sample]
    listed = sum(
        any(map(cells.is_number, row if len(row) < 5 else row[:1] + row[-1:])) for row in rows
    )
    return listed > 1 and 2 * listed >= len(rows)


def _read(path: str | os.PathLike[str], encoding: str | None) -> tuple[str, str]:
    pieces, size = [], 0
    with open_text(path, encoding) as file:
        while piece := file.read(1 << 20):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_CHARACTERS:
                raise LimitError(f"{source_name(path)}: a table may have at most 2^28 characters")
        return "".join(pieces), encoding_of(file)


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = source_name(path)
        raise InputError(f"{'standard input' if name == '-' else name}: {error}") from None


def _pairs(table: Sheet) -> tuple[list[int], list[int]]:
    count_at, size_at = table.roles.index("r"), table.roles.index("nr")
    lines, counts, sizes = [], [], []
    for line, row in table.rows:
        lines.append(line)
        counts.append(cells.whole_number(row[count_at], line, table.separator, "count r"))
        sizes.append(cells.whole_number(row[size_at], line, table.separator, "number n_r"))
        if not counts[-1]:
            raise InputError(f"line {line}: r is 0; give the unseen symbols with --alphabet")
    _refuse_repeats(counts, lines, "r =", f" (the columns were read as {','.join(table.roles)})")
    return counts, sizes


def _entries(
    table: Sheet, value: str, parse: Callable[[str, int, str], Number]
) -> tuple[list[Number], list[str] | None]:
    roles, separator = table.roles, table.separator
    value_at = roles.index(value)
    words_at = [place for place, role in enumerate(roles) if role == "word"]
    id_at = roles.index("id") if "id" in roles else None
    lines, values, words, ids = [], [], [], []
    for line, row in table.rows:
        lines.append(line)
        values.append(parse(row[value_at], line, separator))
        words.append(" ".join(map(row.__getitem__, words_at)))
        if id_at is not None:
            ids.append(cells.whole_number(row[id_at], line, separator, "word number"))
    _refuse_repeats(ids, lines, "the word number")
    if not words_at:
        return values, list(map(str, ids)) or None
    words = _tidied(words)
    if len(values) > 2 and _TOTAL.fullmatch(words[-1]) and _is_total(values):
        warnings.warn(f"took line {lines[-1]} for the total of the others", stacklevel=2)
        del values[-1], words[-1]
    _refuse_repeats(words, lines, "the word")
    return values, words


def _is_total(values: Sequence[float]) -> bool:
    return abs(sum(values) - 2 * values[-1]) < 1e-9


def _tidied(words: list[str]) -> list[str]:
    """Without padding and in NFC, as tokenizers give them, unless that would merge two words."""
    tidy = [unicodedata.normalize("NFC", word.strip() or word) for word in words]
    return tidy if tidy == words or len(set(tidy)) == len(set(words)) else words


def _refuse_repeats(
    items: Sequence[Hashable], lines: Sequence[int], what: str, hint: str = ""
) -> None:
    if len(set(items)) == len(items):
        return
    first_line: dict[Hashable, int] = {}
    for item, line in zip(items, lines, strict=False):
        if first_line.setdefault(item, line) != line:
            quoted = cells.shown(item) if isinstance(item, str) else item
            raise InputError(
                f"line {line}: {what} {quoted} is already on line {first_line[item]}{hint}"
            )
