"""The entries of a table: each row's number and word, without the header and the totals."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import TypeVar

from lsazip.errors import InputError
from lsazip.text.table_doubts import Answers, rows_to_drop
from lsazip.text.table_header import doubt_header
from lsazip.text.table_layout import TableLayout
from lsazip.text.table_numbers import NumberColumn, shown
from lsazip.text.table_totals import doubt_totals
from lsazip.tokenizers.cleaning import composed

Number = TypeVar("Number", int, float)

SUM_TOLERANCE = 1e-3  # room for probabilities that were rounded to be printed


class Entries:
    """The rows of `layout`, by column. A `strict` format holds nothing but data."""

    def __init__(self, layout: TableLayout, answers: Answers, strict: bool = False) -> None:
        self.layout, self.answers, self.strict = layout, answers, strict
        self.header_line = layout.header_line
        self.lines: list[int] = []
        self.cells: list[str] = []  # row after row
        for line, row in layout.rows:
            self.lines.append(line)
            self.cells += row

    def numbers(self, role: str, name: str) -> NumberColumn:
        """The column of `role`, whose cells messages call `name`."""
        [cells] = self._columns(role)
        may_be_header = self.header_line is None and self.answers.header is None
        advice = ": give --header if this line names the columns" * may_be_header
        return NumberColumn(
            name, cells, self.lines, self.layout.separator, self.answers.decimal_mark, advice
        )

    def pairs(self) -> tuple[list[int], list[int]]:
        """Each count r, and the number n_r of symbols that have it."""
        counts = self.numbers("r", "count r").whole_numbers()
        sizes = self.numbers("nr", "number n_r").whole_numbers()
        if 0 in counts:
            line = self.lines[counts.index(0)]
            raise InputError(f"line {line}: r is 0; give the unseen symbols with --alphabet")
        hint = f" (the columns were read as {','.join(self.layout.roles)})"
        _refuse_repeats(counts, self.lines, "r =", hint)
        return counts, sizes

    def with_words(self, values: list[Number]) -> tuple[list[Number], list[str] | None]:
        """Those of one column's `values` that are data, and their words if the table has any."""
        words = self._words()
        dropped = self._not_data(words or [""] * len(values), values) if values else set()
        lines = self.lines
        if dropped:
            kept = [row not in dropped for row in range(len(values))]
            values, lines = list(compress(values, kept)), list(compress(lines, kept))
            words = list(compress(words, kept))
        _refuse_repeats(words, lines, "the word")
        return values, words or None

    def _columns(self, role: str) -> list[list[str]]:
        roles = self.layout.roles
        return [self.cells[at :: len(roles)] for at, found in enumerate(roles) if found == role]

    def _words(self) -> list[str]:
        ids = self.numbers("id", "word number").whole_numbers() if self._columns("id") else []
        _refuse_repeats(ids, self.lines, "the word number")
        parts = self._columns("word")
        return _tidied(list(map(" ".join, zip(*parts, strict=True)))) or list(map(str, ids))

    def _not_data(self, labels: list[str], values: list[Number]) -> set[int]:
        is_header, are_totals, _ = self.answers
        # Probabilities answer for themselves, as they must add up to 1.
        slack = SUM_TOLERANCE if any(value % 1 for value in values) else 0
        if slack:
            is_header = not values[0] % 1
        totals = doubt_totals(labels, values, self.lines, slack)
        header_rows: set[int] = set()
        if not (self.layout.sure_header or self.strict or (totals and 0 in totals.rows)):
            first = self.cells[: len(self.layout.roles)]
            header = doubt_header(first, labels, values, self.lines)
            header_rows = rows_to_drop(header, is_header, self.lines, "header", "a header")
        start = len(header_rows)
        if header_rows:
            self.header_line = self.lines[start - 1]
            totals = doubt_totals(labels[start:], values[start:], self.lines[start:], slack)
        if are_totals and totals is None:
            raise InputError("--totals was given, but no row is named or adds up as a total")
        if slack:
            are_totals = sum(values[start:]) > 1 + slack
        elif self.strict and are_totals is None:
            are_totals = totals is not None and totals.plain
        total_rows = rows_to_drop(totals, are_totals, self.lines[start:], "totals", "a total")
        return header_rows | {start + row for row in total_rows}


def _tidied(words: list[str]) -> list[str]:
    """Without padding and in NFC, as tokenizers give them, unless that would merge two words."""
    if len(words) > 1 and all(len(word) > 2 and word[0] == word[-1] == '"' for word in words):
        words = [word[1:-1] for word in words]  # as R quotes them between blanks
    bare = (word.strip() or word for word in words)
    tidy = [x if x.isascii() else composed(x.lstrip("\ufeff") or x) for x in bare]
    return tidy if tidy == words or len(set(tidy)) == len(set(words)) else words


def _refuse_repeats(
    items: Sequence[Hashable], lines: Sequence[int], what: str, hint: str = ""
) -> None:
    if len(set(items)) == len(items):
        return
    first_line: dict[Hashable, int] = {}
    for item, line in zip(items, lines, strict=False):
        if first_line.setdefault(item, line) != line:
            quoted = shown(item) if isinstance(item, str) else item
            raise InputError(
                f"line {line}: {what} {quoted} is already on line {first_line[item]}{hint}"
            )
