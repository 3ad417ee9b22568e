"""What stands above a table's data in words: its titles and its header."""

from __future__ import annotations

import re
import warnings
from typing import NamedTuple

from lsazip.errors import InputError
from lsazip.text.table_cells import BLANKS, Line, trimmed
from lsazip.text.table_doubts import looks_foreign
from lsazip.text.table_header import is_comment, is_date, role_of
from lsazip.text.table_numbers import is_number, shown

_FAULTY_NUMBER = re.compile(
    r"[-+]?(nan|n/?a|null|none|inf(inity)?|-+|\?+|[.,]?\d.*|.* \d+)"
    r"|#(n/?[adv]|\S*[!?]|#+)|=\w.*"  # a spreadsheet's error or formula
    r"|[^\w#]+\d[\W\d]*",  # such as <5, ~12 or (3)
    re.IGNORECASE,
)
_LONGEST_LABEL = 3  # in words
_LAST_NUMBER = re.compile(r"(?:^|[\s,;|])(\d+)$")


class Top(NamedTuple):
    """With `has_index`, the first column numbers the rows, and its name among `names` is empty."""

    titles: list[Line]
    header_line: int | None
    names: list[str]
    data: list[Line]
    is_forced: bool
    has_index: bool

    def warn(self) -> None:
        """Of the lines that are passed over, unless they have a familiar name."""
        if self.titles:
            first, last = self.titles[0][0], self.titles[-1][0]
            span = f"line {first}" if first == last else f"lines {first} to {last}"
            title = shown(" ".join(self.titles[0][1]))
            warnings.warn(f"took {span} for a title: {title}", stacklevel=3)
        if self.header_line and not any(map(role_of, self.names)):
            names = shown(", ".join(map(str.strip, self.names)))
            warnings.warn(f"took line {self.header_line} for a header: {names}", stacklevel=3)


def split_top(
    head: list[Line], numeric: list[bool], separator: str, strict: bool, has_header: bool
) -> Top:
    """Split the first rows of a table, whose `numeric` columns hold numbers.

    In a `strict` format, no line that holds a digit is passed over as a title. With
    `has_header` and no header in words, the first line with a number is the header.
    """
    titles, header, data = _split(head, numeric, strict)
    above = header or (titles[-1] if titles else None)
    in_doubt = numeric[-1] and _may_be_a_faulty_row(above, data, separator)
    if above and in_doubt and not has_header:
        raise InputError(
            f"line {above[0]}: {shown(' '.join(above[1]))} ends in a number, but does not fit the "
            "rows below: give --header if it is a title, or else make its columns like theirs"
        )
    has_index = not in_doubt and _has_index(above, data, numeric)
    if has_index and not header:
        header = titles.pop()
    is_forced = has_header and header is None and bool(data)
    if is_forced:
        while len(data) > 1 and all(is_comment(row[0]) for _, row in data[:2]):
            titles.append(data.pop(0))
        header = titles.pop() if in_doubt else data.pop(0)
    names = trimmed(header[1]) if header else []
    if has_index:
        names = [""] * (len(numeric) - len(names)) + names
    elif names[:1] == ["#"] and len(names) == len(numeric) + 1:
        del names[0]
    return Top(titles, header[0] if header else None, names, data, is_forced, has_index)


def _split(
    head: list[Line], numeric: list[bool], strict: bool
) -> tuple[list[Line], Line | None, list[Line]]:
    """The titles, the header and the first rows of data."""
    places = [place for place, is_numeric in enumerate(numeric) if is_numeric]

    def values(row: list[str]) -> list[str]:
        return [row[place].strip() for place in places if place < len(row)]

    def is_data(row: list[str]) -> bool:
        """A faulty first row is data too: it must get its error, and not be dropped."""
        if strict:
            return any(char.isdigit() for cell in row for char in cell)
        return any(is_number(cell) or _FAULTY_NUMBER.fullmatch(cell) for cell in values(row))

    def is_known_header(row: list[str]) -> bool:
        numbered = is_data(row) if strict else any(map(is_number, values(row)))
        return not numbered and any(map(role_of, values(row)))

    def fills_the_columns(row: list[str]) -> bool:
        return len(trimmed(row)) >= len(numeric)

    def lacks_its_count(row: list[str]) -> bool:
        return "" in values(row) and not fills_the_columns(row)

    rows = [row for _, row in head]
    start = next((index for index, row in enumerate(rows) if is_data(row)), len(head))
    known = next((index for index, row in enumerate(rows) if is_known_header(row)), None)
    # Titles may hold a number, as "Counts, 2024" does; many such rows are another table.
    if known is not None and sum(map(is_data, rows[:known])) < 2:
        return head[:known], head[known], head[known + 1 :]
    for header in reversed(range(start)):
        if fills_the_columns(rows[header]):
            return head[:header], head[header], head[header + 1 :]
        if not lacks_its_count(rows[header]):
            break
    if start == 1 and "" in values(rows[0]) and _is_a_label(head):
        return [], None, head  # without its count
    return head[:start], None, head[start:]


def _is_a_label(head: list[Line]) -> bool:
    """Whether the only cell of the first row is one word, or a few like those right below it."""
    label, *others = ("".join(row).strip() for _, row in head)
    words, is_adjacent = len(label.split()), bool(others) and head[0][0] + 1 == head[1][0]
    return words == 1 or (
        words <= _LONGEST_LABEL and is_adjacent and not looks_foreign(label, others)
    )


def _may_be_a_faulty_row(above: Line | None, data: list[Line], separator: str) -> bool:
    """As "red oak 12" may be above rows of one word, and "oak;12" above rows with a comma."""
    if not (above and data and above[0] + 1 == data[0][0]):
        return False
    line = " ".join(above[1]).strip()
    number = _LAST_NUMBER.search(line)
    if number is None or is_date(number[1]) or line.startswith("#"):
        return False
    return separator == BLANKS or not line[0].isupper()


def _has_index(above: Line | None, data: list[Line], numeric: list[bool]) -> bool:
    """pandas and R number the rows in a column with no name, beside the words."""
    names = trimmed(above[1]) if above else []
    named = names[1:] if names and not names[0].strip() else names
    return (
        len(named) == len(numeric) - 1 > 1
        and 0 < sum(numeric[1:]) < len(named)
        and all(row[0].strip('" ').isdecimal() for _, row in data)
        and (len(named) < len(names) or counts_up(data, 0))
    )


def counts_up(rows: list[Line], place: int) -> bool:
    """Whether a column reads 0, 1, 2 or 1, 2, 3, and so on."""
    cells = [row[place].strip('" ') for _, row in rows if place < len(row)]
    return len(cells) > 2 and any(
        cells == list(map(str, range(first, first + len(cells)))) for first in (0, 1)
    )
