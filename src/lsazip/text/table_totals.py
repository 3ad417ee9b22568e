"""Rows that add up others: totals and subtotals, first or last, in any language.

Arithmetic finds them. A name makes them plain, or speaks for a sum that chance could explain.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice, product, takewhile

from lsazip.text.table_doubts import Doubt, is_sorted, looks_foreign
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
# These may name a total, or a category like any other.
_VAGUE_NAMES = """
    all (all) overall both combined everything null none nan na <na> \\n σ alle alles tous tout
    ensemble todos todas tutti wszystkie все 全部 全体 전체
"""
_VAGUE = frozenset(["", *_VAGUE_NAMES.split()])
_FEWEST_OTHERS = 3
_DEEPEST_GROUPS = 3
_LEAST_ODDS = 36
_LEAST_ODDS_ANYWHERE = 2000  # for each row of the table, as each could be the coincidence
# Past these it is a list of words, in which Total is one more, and small sums meet by chance.
_MOST_TYPED_ROWS, _MOST_TYPED_ONES = 1000, 20
_MOST_FOOTER_ROWS = 5
_MOST_LONE_PAIRS = 100  # a sorted list ends in equal rows, which pair off as groups of one
_NEARLY_ALL = 0.9


def doubt_totals(
    labels: Sequence[str], values: Sequence[float], lines: Sequence[int], slack: float = 0
) -> Doubt | None:
    """The rows that look like sums of others. Sums may differ by the share `slack`."""
    if len(values) < 2 or not any(values):
        return None
    rows = _Rows(labels, values, slack)
    return (
        rows.named_total()
        or rows.subtotals()
        or rows.total_at_an_end()
        or rows.unlikely_total()
        or rows.footer(lines)
        or rows.total_beside_a_subtotal()
        or rows.unsound_total()
        or rows.stray_subtotals()
    )


class _Rows:
    """Each public method is one reading. `named_top` has the largest count, and a total's name."""

    def __init__(self, labels: Sequence[str], values: Sequence[float], slack: float) -> None:
        self.labels, self.values, self.slack = labels, values, slack
        self.last, self.sum = len(values) - 1, sum(values)
        self.largest = max(values)
        tops = [row for row, value in enumerate(values) if value == self.largest][-3:]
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

    def unlikely_total(self) -> Doubt | None:
        """The sum of just two rows, or one amid the rest, where sorting by name leaves it."""
        if not self._same(2 * self.largest, self.sum) or len(set(self.values) - {0}) < 3:
            return None
        top = self.values.index(self.largest)
        if self._is_vague(top) or self._odds(top) >= _LEAST_ODDS:
            return self._doubt([top], f"equals the sum of the {self.last:,} other rows")
        return None

    def footer(self, lines: Sequence[int]) -> Doubt | None:
        """A few rows under the only empty one, which sum up the others or do not resemble them."""
        size = len(lines)
        ends = range(max(size - _MOST_FOOTER_ROWS, size // 2 + 1, _FEWEST_OTHERS), size)
        start = next((row for row in ends if lines[row] > lines[row - 1] + 1), None)
        if start is None or lines[start - 1] - lines[0] >= start:
            return None
        figures = (start, sum(self.values[:start]))
        if all(looks_foreign(label, self.labels[:start]) for label in self.labels[start:]) or any(
            self.values[row] in figures and self.labels[row][:1].isupper()
            for row in range(start, size)
        ):
            return self._doubt(list(range(start, size)), "stands apart, under an empty row")
        return None

    def total_beside_a_subtotal(self) -> Doubt | None:
        """The sum of all the rows but one, which is itself the sum of its neighbours."""
        for end in (self.last, 0):
            excess = self.sum - 2 * self.values[end]
            if 0 < excess < self.values[end] and self._may_have_strays:
                rows = (row for row, value in enumerate(self.values) if value == excess)
                part = next(filter(self._summed_neighbours, rows), None)
                if part is not None and (self._is_named(end) or self._odds(end) >= _LEAST_ODDS):
                    return self._doubt([end, part], "equals the sum of all other rows but one")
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

    def stray_subtotals(self) -> Doubt | None:
        """Sums of only some rows. Most plain tables have one by chance, so it takes more."""
        rows = (
            list(filter(self._is_stray, range(len(self.values)))) if self._may_have_strays else []
        )
        return self._doubt(rows, "equals the sum of the rows next to it") if rows else None

    @cached_property
    def _may_have_strays(self) -> bool:
        is_typed = self.last < _MOST_TYPED_ROWS and self.values.count(1) < _MOST_TYPED_ONES
        return is_typed and not self.slack and not is_sorted(self.values)

    def _is_stray(self, row: int) -> bool:
        summed, label = self._summed_neighbours(row), self.labels[row]
        if not summed:
            return False
        if self._is_named(row) and (not label.islower() or label.startswith("sub")):
            return True
        if summed == range(row):
            return self._is_vague(row) or (row >= _FEWEST_OTHERS and self._odds(row) >= _LEAST_ODDS)
        return self._odds(row) / len(summed) >= _LEAST_ODDS_ANYWHERE * len(self.values)

    def _summed_neighbours(self, row: int) -> range:
        """Two or more rows, just above `row` or else just below it, whose sum it is."""
        above, value = self._sums_above[row], self.values[row]
        first = self._row_under.get(above - value, row)
        end = self._row_under.get(above + 2 * value, row)
        runs = (range(first, row), range(row + 1, end))
        return next((x for x in runs if sum(self.values[y] > 0 for y in x) > 1), range(0))

    @cached_property
    def _sums_above(self) -> list[float]:
        return list(accumulate(self.values, initial=0))

    @cached_property
    def _row_under(self) -> dict[float, int]:
        return {above: row for row, above in enumerate(self._sums_above)}

    def _odds(self, row: int) -> float:
        """Against its meeting one sum by chance. Round numbers meet as often as small ones."""
        return math.inf if self.slack else self.values[row] / self._round_unit

    @cached_property
    def _round_unit(self) -> int:
        return math.gcd(10**15, *map(int, self.values))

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

    def _is_vague(self, row: int) -> bool:
        return any(self.labels) and self.labels[row].casefold() in _VAGUE

    def _is_common_word(self, row: int) -> bool:
        return self.labels[row].isalpha() and self.labels[row].islower()

    def _same(self, first: float, second: float) -> bool:
        return abs(first - second) <= self.slack * second

    def _doubt(self, rows: list[int], reason: str, plain: bool = False) -> Doubt:
        label = self.labels[rows[0]]
        return Doubt(rows, f"{shown(label) if label else 'the row'} {reason}", plain)
