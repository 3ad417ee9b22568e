"""Rows that add up others: totals and subtotals, first or last, in any language.

Arithmetic finds them. A name only makes them plain, or shows a total that does not add up.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, product, takewhile

from lsazip.text.table_doubts import Doubt, is_sorted
from lsazip.text.table_numbers import shown

_NAMES = """
    total totals subtotal sum gesamt gesamtergebnis gesamtsumme insgesamt summe zwischensumme
    ergebnis totale totaal subtotaal eindtotaal totalt totalsumma summa somme somma suma soma
    razem ogółem celkem spolu összesen végösszeg yhteensä kokku toplam ukupno skupaj jumlah
    итог итого всего разом усього общо σύνολο مجموع المجموع الإجمالي جمع סה"כ कुल tổng รวม
"""
_WORDS = frozenset(_NAMES.split())
# In these scripts no space sets the name apart.
_ENDING = re.compile("([合总總総小集][计計]|汇总|[합총소]계)$")
_LAST_LABELS = ("", "All", "(all)")  # of a sum typed below a column, and of pandas' and R's margins
_FEWEST_OTHERS = 3
_DEEPEST_GROUPS = 3
_LEAST_ODDS = 36
_MOST_LONE_PAIRS = 100  # a sorted list ends in equal rows, which pair off as groups of one
_NEARLY_ALL = 0.9


def doubt_totals(labels: Sequence[str], values: Sequence[float], slack: float = 0) -> Doubt | None:
    """The rows that look like sums of others. Sums may differ by the share `slack`."""
    if len(values) < 2 or not any(values):
        return None
    rows = _Rows(labels, values, slack)
    return rows.named_total() or rows.subtotals() or rows.total_at_an_end() or rows.unsound_total()


class _Rows:
    """Each public method is one reading. `named_top` has the largest count, and a total's name."""

    def __init__(self, labels: Sequence[str], values: Sequence[float], slack: float) -> None:
        self.labels, self.values, self.slack = labels, values, slack
        self.last, self.sum = len(values) - 1, sum(values)
        largest = max(values)
        tops = [row for row, value in enumerate(values) if value == largest][-3:]
        self.named_top = next(filter(self._is_named, reversed(tops)), None)

    def named_total(self) -> Doubt | None:
        """A row named as the total, which it is, if need be without the named subtotals."""
        top = self.named_top
        if top is None:
            return None
        for rows in ([top], self._named_rows(top)):
            if self._same(self.sum - sum(self.values[row] for row in rows), self.values[top]):
                others = len(self.values) - len(rows)
                # Anywhere but at the end, "total" may be a word of a short list.
                if top == self.last or not self._is_common_word(top):
                    plain = others > 1
                else:
                    plain = top == 0 and others >= _FEWEST_OTHERS
                return self._doubt(rows, "equals the sum of the other rows", plain)
        return None

    def subtotals(self) -> Doubt | None:
        """Groups that cover the table, each with its sum, and perhaps the sum of all at an end."""
        every = range(len(self.values))
        ends = [(every, []), (every[:-1], [self.last]), (every[1:], [0])]
        for (body, total), depth, step in product(ends, range(1, _DEEPEST_GROUPS + 1), (1, -1)):
            # Each level of sums adds the whole once more.
            if total and not self._same((depth + 2) * self.values[total[0]], self.sum):
                continue
            groups = self._groups(body[::step], depth)
            if groups is None or len(groups) < 2:
                continue
            rows = [*sorted(groups), *total]
            sums = [row for row in rows if groups.get(row) != 1]
            plain = all(map(self._is_named, rows))
            if plain or self._beyond_chance(sums, len(rows) - len(sums)):
                reason = f"equals the sum of a group of rows, as do {len(rows) - 1:,} more"
                return self._doubt(rows, reason, plain)
        return None

    def total_at_an_end(self) -> Doubt | None:
        for rows in ([self.last], [0], [0, self.last]):
            others = len(self.values) - len(rows)
            adds_up = all(self._same((len(rows) + 1) * self.values[x], self.sum) for x in rows)
            if others >= _FEWEST_OTHERS and adds_up and others - self.values.count(0) > 1:
                return self._doubt(rows, f"equals the sum of the {others:,} other rows")
        return None

    def unsound_total(self) -> Doubt | None:
        """A named total beside only some of its rows, or with a footer below it."""
        top = self.named_top
        if top is None or self.values.count(value := self.values[top]) > 2:
            return None
        sums_a_run = any(
            self._same(total, value)
            for run in (self.values[:top][::-1], self.values[top + 1 :])
            for total in takewhile(
                lambda total: total < 2 * value, islice(accumulate(run), 1, None)
            )
        )
        if top == self.last or sums_a_run or value > _NEARLY_ALL * (self.sum - value):
            return self._doubt(self._named_rows(top), "has the largest count, under such a name")
        return None

    def _groups(self, rows: range, depth: int) -> dict[int, int] | None:
        """Each row that heads a group, and the group's size, if groups cover all `rows`."""
        groups: dict[int, int] = {}
        for number, (head, members) in enumerate(self._runs(rows, depth)):
            inner = self._groups(members, depth - 1) if depth > 1 else {}
            if not members or inner is None:
                return None
            size = sum(row not in inner and self.values[row] > 0 for row in members)
            groups |= inner | {head: max(size, 1)}
            if number == _MOST_LONE_PAIRS and max(groups.values()) == 1:
                return None
        return groups

    def _runs(self, rows: range, depth: int) -> Iterator[tuple[int, range]]:
        """Each head, and the rows after it that make `depth` times its value, or else none."""
        start = 0
        while start < len(rows):
            wanted, total, end = depth * self.values[rows[start]], 0.0, start + 1
            while end < len(rows) and (
                total < wanted * (1 - self.slack) or not self.values[rows[end]]
            ):
                total += self.values[rows[end]]
                end += 1
            yield rows[start], rows[start + 1 : end] if self._same(total, wanted) else range(0)
            start = end

    def _beyond_chance(self, sums: list[int], lone_pairs: int) -> bool:
        """A row equals a sum s by chance about once in s, and far more often in a sorted list."""
        if len(sums) < max(2, lone_pairs):
            return False
        if self.slack or any(map(self._is_named, sums)):
            return True
        log_odds = sum(math.log(self.values[row]) for row in sums)
        return log_odds >= math.log(_LEAST_ODDS) and not is_sorted(self.values)

    def _named_rows(self, top: int) -> list[int]:
        others = (row for row in range(len(self.values)) if row != top)
        return [top, *(x for x in others if self._is_named(x) and not self._is_common_word(x))]

    def _is_named(self, row: int) -> bool:
        label = self.labels[row]
        words = re.split(r"[\s:()\[\]*_#=.,<>-]+", label.casefold())
        return any(word in _WORDS or _ENDING.search(word) for word in words) or (
            row == self.last and label in _LAST_LABELS and label != self.labels[0]
        )

    def _is_common_word(self, row: int) -> bool:
        return self.labels[row].isalpha() and self.labels[row].islower()

    def _same(self, first: float, second: float) -> bool:
        return abs(first - second) <= self.slack * second

    def _doubt(self, rows: list[int], reason: str, plain: bool = False) -> Doubt:
        label = self.labels[rows[0]]
        return Doubt(rows, f"{shown(label) if label else 'the row'} {reason}", plain)
