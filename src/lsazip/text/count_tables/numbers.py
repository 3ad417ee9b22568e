"""The numbers in a column of a table, as any locale writes them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from lsazip.errors import InputError
from lsazip.profile import MAX_TOKENS

DECIMAL_MARKS = {"point": ".", "comma": ","}

_LONGEST_NUMBER = 60
_OTHER_MARK = {".": ",", ",": "."}
_GROUP_MARKS = (
    " '_\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
    "\N{RIGHT SINGLE QUOTATION MARK}\N{ARABIC THOUSANDS SEPARATOR}"
)
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?")
_SMALL_FRACTION = re.compile(r"0\.\d+|\d\.\d+e-\d+")
# All groups but the last may have two digits, as in India: 12,00,000.
_GROUPED = re.compile(
    rf"[-+]?(?!0)\d{{1,3}}(?P<mark>[.,{_GROUP_MARKS}])"
    r"(?P<more>(\d{3}(?P=mark))*|(\d\d(?P=mark))+)\d{3}"
    r"(?P<fraction>(?!(?P=mark))[.,]\d+)?"
)


def is_number(cell: str) -> bool:
    """Whether `cell` is written as a number, if perhaps not an acceptable one."""
    text = _bare(cell)
    return len(text) <= _LONGEST_NUMBER and bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def shown(cell: str) -> str:
    """`cell` as a message quotes it."""
    cell = cell.strip() or cell
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


@dataclass
class NumberColumn:
    """Cells that are read together, as one of them may show what 1,200 means in the others.

    `name` is what messages call a cell. `first_advice` ends a message about the first.
    """

    name: str
    cells: Sequence[str]
    lines: Sequence[int]
    separator: str
    decimal_mark: str | None = None
    first_advice: str = ""

    def whole_numbers(self) -> list[int]:
        """Each from 0 to 2^53."""
        return [
            int(cell) if len(cell) < 16 and cell.isdecimal() else self._whole_number(row)
            for row, cell in enumerate(self.cells)
        ]

    def weights(self) -> list[float]:
        """Each may be a fraction or a percentage, but not negative."""
        return [
            float(cell) if _SMALL_FRACTION.fullmatch(cell) else self._weight(row)
            for row, cell in enumerate(self.cells)
        ]

    def _whole_number(self, row: int) -> int:
        value = self._value(row)
        cell = self.cells[row]
        if "%" in cell or value != value.to_integral_value():
            is_open = not (self.decimal_mark or self._marks_shown) and _GROUPED.fullmatch(cell)
            advice = ": if it has a thousands separator, give --decimal-mark comma"
            raise self._fault(row, "is not a whole number" + advice * bool(is_open))
        if value > MAX_TOKENS:
            raise self._fault(row, "is above the limit of 2^53")
        return int(value)

    def _weight(self, row: int) -> float:
        value = float(self._value(row)) / (100 if "%" in self.cells[row] else 1)
        if math.isinf(value):
            raise self._fault(row, "is too large")
        return value

    def _value(self, row: int) -> Decimal:
        cell = self.cells[row]
        if not is_number(cell):
            raise self._fault(row, "is not a number" if cell.strip() else "is missing")
        text = _bare(cell)
        if grouped := _GROUPED.fullmatch(text):
            mark = grouped["mark"]
            if mark in _GROUP_MARKS or mark != (_decimal_mark_in(cell) or self._mark_for(row)):
                text = text.replace(mark, "")
        value = Decimal(text.replace(",", "."))
        if value < 0:
            raise self._fault(row, "is negative")
        return value

    def _mark_for(self, row: int) -> str:
        """The decimal mark, for a cell such as 1,200 that does not show it."""
        if self.decimal_mark is not None:
            return DECIMAL_MARKS[self.decimal_mark]
        if len(self._marks_shown) == 1:
            return next(iter(self._marks_shown))
        # Where commas separate cells, the decimal mark is the point; but who writes 1.000 for 1?
        if self.separator == "," and not _bare(self.cells[row]).endswith(".000"):
            return "."
        raise self._fault(
            row,
            "may be a fraction or have a thousands separator: give --decimal-mark point or comma",
        )

    @cached_property
    def _marks_shown(self) -> set[str]:
        marked = (cell for cell in self.cells if "." in cell or "," in cell)
        return {mark for cell in marked if is_number(cell) and (mark := _decimal_mark_in(cell))}

    def _fault(self, row: int, problem: str) -> InputError:
        cell = self.cells[row]
        subject = f"{self.name} {shown(cell)}" if cell.strip() else self.name
        advice = self.first_advice if row == 0 and "--" not in problem else ""
        return InputError(f"line {self.lines[row]}: the {subject} {problem}{advice}")


def _bare(cell: str) -> str:
    return cell.strip().removesuffix("%").rstrip()


def _decimal_mark_in(number: str) -> str | None:
    """The decimal mark that `number` has or implies, if it leaves no doubt."""
    grouped = _GROUPED.fullmatch(_bare(number))
    if grouped is None:
        return next((mark for mark in _OTHER_MARK if mark in number), None)
    if grouped["fraction"]:
        return grouped["fraction"][0]
    if grouped["more"]:
        return _OTHER_MARK.get(grouped["mark"])
    return grouped["mark"] if "%" in number and grouped["mark"] in _OTHER_MARK else None
