"""Files of counts: tables of words and counts, `uniq -c`, .nhist and .nr; and files of weights."""

from __future__ import annotations

import os
import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

from lsazip.errors import InputError, LimitError
from lsazip.text.count_tables.ambiguity import possible_header, possible_totals
from lsazip.text.count_tables.cells import spread_sample, table_lines
from lsazip.text.count_tables.layout import CountTable, parse_table
from lsazip.text.count_tables.numbers import NumberColumn, is_number, shown
from lsazip.text.count_tables.options import NO_OPTIONS, SUM_TOLERANCE, TableOptions
from lsazip.text.count_tables.roles import parse_columns
from lsazip.text.reading import naming, open_text, source_name
from lsazip.tokenizers.cleaning import composed

Number = TypeVar("Number", int, float)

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
    options: TableOptions = NO_OPTIONS,
) -> CountFile:
    """Read a file in the format "counts", "nhist" or "nr". `columns` is as in "word,count"."""
    strict = format in _FIXED_ROLES
    roles = _FIXED_ROLES.get(format) if columns is None else parse_columns(columns, "count")
    with naming(source_name(path)):
        text, encoding = _read(path, encoding)
        table = parse_table(text, "count", roles, strict, bool(options.header))
        reader, words, sizes = _TableReader(table, options, strict), None, None
        if "nr" in table.roles:
            counts, sizes = reader.pairs()
        else:
            counts, words = reader.entries(reader.numbers("count", "count").whole_numbers())
    return CountFile(counts, words, sizes, ",".join(table.roles), reader.header_line, encoding)


def read_weights(
    path: str | os.PathLike[str],
    columns: str | None = None,
    encoding: str | None = None,
    options: TableOptions = NO_OPTIONS,
) -> WeightFile:
    """Read probabilities or whole counts, with their words if there are any."""
    roles = None if columns is None else parse_columns(columns, "probability")
    with naming(source_name(path)):
        text, _ = _read(path, encoding)
        table = parse_table(text, "probability", roles, False, bool(options.header))
        reader = _TableReader(table, options, strict=False)
        return WeightFile(*reader.entries(reader.numbers("probability", "value").weights()))


def looks_like_counts(head: str) -> bool:
    """Whether a file that starts with `head` may be a list of counts, and not prose."""
    words = re.findall(r"[^\W_]+", head)
    if len(words) > 1 and sum(word.isdecimal() for word in words) >= 0.45 * len(words):
        return True
    rows = [re.findall(r'[^\s,;|"]+', line) or [""] for line in spread_sample(table_lines(head))]
    listed = sum(any(map(is_number, row if len(row) < 5 else row[:1] + row[-1:])) for row in rows)
    return listed > 1 and 2 * listed >= len(rows)


class _TableReader:
    """A `strict` format holds nothing but data."""

    def __init__(self, table: CountTable, options: TableOptions, strict: bool) -> None:
        self._table, self._options, self._strict = table, options, strict
        self.header_line = table.header_line

    def numbers(self, role: str, name: str) -> NumberColumn:
        """The column of `role`, whose cells messages call `name`."""
        table, options = self._table, self._options
        may_be_header = table.header_line is None and options.header is None
        advice = ": give --header if this line names the columns" * may_be_header
        [cells] = table.columns(role)
        return NumberColumn(name, cells, table.lines, table.separator, options.decimal_mark, advice)

    def pairs(self) -> tuple[list[int], list[int]]:
        """Each count r, and the number n_r of symbols that have it."""
        counts, lines = self.numbers("r", "count r").whole_numbers(), self._table.lines
        if 0 in counts:
            line = lines[counts.index(0)]
            raise InputError(f"line {line}: r is 0; give the unseen symbols with --alphabet")
        _refuse_repeats(counts, lines, "r =")
        return counts, self.numbers("nr", "number n_r").whole_numbers()

    def entries(self, values: list[Number]) -> tuple[list[Number], list[str] | None]:
        """Those of one column's `values` that are data, and their words if the table has any."""
        table, (is_header, are_totals, _) = self._table, self._options
        words, lines = self._words(), list(table.lines)
        labels = words or [""] * len(values)

        def leave_out(rows: list[int]) -> None:
            for row in sorted(rows, reverse=True):
                del values[row], labels[row], lines[row]

        # Probabilities answer for themselves, as they must add up to 1.
        if are_fractions := any(value % 1 for value in values):
            is_header = not values[0] % 1
        if values and not (table.has_sure_header or self._strict):
            header = possible_header(table.cells[: len(table.roles)], labels, values)
            if header and header.resolve(is_header, lines, "header"):
                self.header_line = lines[0]
                leave_out([0])
        totals = possible_totals(labels, values)
        if are_totals and totals is None:
            raise InputError("--totals was given, but no row is named or adds up as a total")
        if are_fractions:
            are_totals = sum(values) > 1 + SUM_TOLERANCE
        if totals and (are_totals or totals.is_settled or not self._strict):
            leave_out(totals.resolve(are_totals, lines, "totals"))
        _refuse_repeats(words, lines, "the word")
        return values, words or None

    def _words(self) -> list[str]:
        """Without padding and in NFC, as tokenizers give them, unless that would merge two."""
        table = self._table
        ids = self.numbers("id", "word number").whole_numbers() if "id" in table.roles else []
        _refuse_repeats(ids, table.lines, "the word number")
        words = list(map(" ".join, zip(*table.columns("word"), strict=True))) or list(map(str, ids))
        if len(words) > 1 and all(len(word) > 2 and word[0] == word[-1] == '"' for word in words):
            words = [word[1:-1] for word in words]  # as R quotes them between blanks
        bare = (word.strip() or word for word in words)
        tidy = [x if x.isascii() else composed(x.lstrip("\ufeff") or x) for x in bare]
        return tidy if tidy == words or len(set(tidy)) == len(set(words)) else words


def _read(path: str | os.PathLike[str], encoding: str | None) -> tuple[str, str]:
    with open_text(path, encoding) as file:
        if len(text := file.read(MAX_CHARACTERS + 1)) > MAX_CHARACTERS:
            raise LimitError("a table may have at most 2^28 characters")
        return text, file.encoding


def _refuse_repeats(items: Sequence[Hashable], lines: Sequence[int], what: str) -> None:
    if len(set(items)) == len(items):
        return
    first_line: dict[Hashable, int] = {}
    for item, line in zip(items, lines, strict=False):
        if first_line.setdefault(item, line) != line:
            quoted = shown(item) if isinstance(item, str) else item
            raise InputError(f"line {line}: {what} {quoted} is already on line {first_line[item]}")
