"""Where a table's data begin, and what each of its columns means."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lsazip.errors import InputError
from lsazip.text import table_cells as cells
from lsazip.text.table_cells import Line
from lsazip.text.table_header import role_of
from lsazip.text.table_numbers import is_number, shown

_SPREADSHEET_ERROR = r"#(n/?[adv]|\S*[!?]|#+)"
_FAULTY_NUMBER = re.compile(
    rf"[-+]?(nan|n/?a|null|none|inf(inity)?|{_SPREADSHEET_ERROR}|-+|[.,]?\d.*|.* \d+)", re.I
)
_CODE_FENCE = re.compile(r"^```[a-z]*(?=\r?$)", re.MULTILINE)
_HEAD_ROWS = 30


class TableLayout(NamedTuple):
    """`rows` yields the data, each row with exactly one cell for each of `roles`.

    After a `sure_header`, no other line can be one.
    """

    roles: list[str]
    separator: str
    header_line: int | None
    sure_header: bool
    rows: Iterator[Line]


def parse_columns(columns: str, value: str) -> list[str]:
    """The roles that `--columns` names. `value` is what the numbers are: count or probability."""
    names = [name.strip() for name in columns.split(",")]
    roles = [name if name == "-" else role_of(name) or "?" for name in names]
    numbers = sorted(role for role in roles if role not in ("word", "id", "-"))
    pairs = numbers == ["nr", "r"] and value == "count" and "word" not in roles
    if not (numbers == [value] or pairs):
        examples = f"word,{value} or {value},word" + (" or r,nr or nr,r" * (value == "count"))
        raise ValueError(
            f"--columns names the columns in order, as in {examples}, with - for one to skip; "
            f"not {columns!r}"
        )
    return roles


def find_layout(
    text: str, value: str, roles: list[str] | None, strict: bool = False, has_header: bool = False
) -> TableLayout:
    """Find the layout of `text`, as far as `roles` does not give it.

    In a `strict` format, no line that holds a digit is passed over as a title. With
    `has_header` and no header in words, the first line with a number is the header.
    """
    lines = cells.split_lines(_CODE_FENCE.sub("", text) if "```" in text else text)
    declared = re.fullmatch(r'"?sep=([\t;,|])"?', lines[0])  # Excel's hint
    if declared:
        lines[0] = ""
    sample_lines = cells.spread_sample(lines)
    if not sample_lines:
        raise InputError("the file is empty")
    separator = declared[1] if declared else _separator(sample_lines, roles)
    sample = [cells.split_line(line, separator) for line in sample_lines]
    sample = [row for row in sample if any(map(is_number, row))]
    if not sample:
        raise _no_numbers(value)
    margin = min(_margin(row) for row in sample) if separator in cells.DELIMITERS else 0
    sample = [row[margin:] for row in sample]
    rows: Iterator[Line] = (
        (line, row[margin:]) for line, row in cells.split_rows(lines, separator)
    )
    head = list(islice(rows, _HEAD_ROWS))
    numeric = _numeric_columns(sample, separator)
    titles, header, data = _split_head(head, numeric, strict)
    forced = has_header and header is None and bool(data)
    if forced:
        header = data.pop(0)
    names = _trimmed(header[1]) if header else []
    if names[:1] == ["#"] and len(names) == len(numeric) + 1:
        del names[0]
    if separator in cells.DELIMITERS:
        numeric += [False] * (len(names) - len(numeric))
    named = [role_of(name) for name in names] if len(names) == len(numeric) else []
    if roles is None:
        roles = _infer_roles(numeric, named, value)
    elif strict and sorted(named, key=str) == sorted(roles):
        roles = [role for role in named if role]
    if titles:
        first, last = titles[0][0], titles[-1][0]
        span = f"line {first}" if first == last else f"lines {first} to {last}"
        title = shown(" ".join(titles[0][1]))
        warnings.warn(f"took {span} for a title: {title}", stacklevel=2)
    if header and not any(map(role_of, names)):
        warnings.warn(
            f"took line {header[0]} for a header: {shown(', '.join(names))}", stacklevel=2
        )
    sure = forced or any(role_of(name) in ("count", "probability") for name in names)
    fitted = _fitted(chain(data, rows), roles, ragged=bool(names))
    return TableLayout(roles, separator, header[0] if header else None, sure, fitted)


def _no_numbers(value: str) -> InputError:
    advice = ": if this is text, give --input text" if value == "count" else ""
    return InputError(f"no column holds a {value}{advice}")


def _separator(sample: Sequence[str], roles: list[str] | None) -> str:
    if roles is not None and len(roles) == 1:
        return cells.WHOLE_LINE
    separator = cells.find_separator(sample)
    if separator != cells.BLANKS:
        return separator
    if roles is not None:
        return cells.COUNT_THEN_LINE if len(roles) == 2 and roles[1] == "word" else separator
    rows = [cells.split_line(line, separator) for line in sample]
    alone = sum(len(row) == 1 and is_number(row[0].strip('"')) for row in rows)
    rows = [row for row in rows if any(map(is_number, row))]
    if 2 * alone > len(rows):
        return cells.WHOLE_LINE
    first, second, last = (
        2 * sum(is_number(row[min(place, len(row) - 1)]) for row in rows) > len(rows)
        for place in (0, 1, -1)
    )
    return cells.COUNT_THEN_LINE if first and not second and not last else separator


def _margin(row: list[str]) -> int:
    return next(place for place, cell in enumerate(row) if cell)


def _trimmed(row: list[str]) -> list[str]:
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _numeric_columns(sample: list[list[str]], separator: str) -> list[bool]:
    """For each column of the usual row, whether it mostly holds numbers."""
    if separator == cells.COUNT_THEN_LINE:
        return [True, False]
    widths = Counter(len(_trimmed(row)) for row in sample)
    width = max(widths, key=lambda size: (widths[size], -size))
    rows = [row for row in sample if len(row) >= width]
    return [2 * sum(is_number(row[place]) for row in rows) > len(rows) for place in range(width)]


def _split_head(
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

    start = next((index for index, (_, row) in enumerate(head) if is_data(row)), len(head))
    known = next((index for index, (_, row) in enumerate(head) if is_known_header(row)), None)
    # Titles may hold a number, as "Counts, 2024" does; many such rows are another table.
    if known is not None and sum(is_data(row) for _, row in head[:known]) < 2:
        return head[:known], head[known], head[known + 1 :]
    if start and len(_trimmed(head[start - 1][1])) >= len(numeric):
        return head[: start - 1], head[start - 1], head[start:]
    if start == 1 and "" in values(head[0][1]) and len("".join(head[0][1]).split()) == 1:
        return [], None, head  # a word without its count
    return head[:start], None, head[start:]


def _infer_roles(numeric: list[bool], named: list[str | None], value: str) -> list[str]:
    """Roles that the header states, or that only one reading allows."""
    named = named or [None] * len(numeric)
    numbers = [place for place, is_numeric in enumerate(numeric) if is_numeric]
    texts = [place for place, is_numeric in enumerate(numeric) if not is_numeric]

    def called(role: str) -> list[int]:
        return [place for place, name in enumerate(named) if name == role]

    if value == "count" and len(called("r")) == len(called("nr")) == 1:
        return [name if name in ("r", "nr") else "-" for name in map(str, named)]
    if not numbers:
        raise _no_numbers(value)
    words = called("word") or texts or called("id")
    values = [place for place in called(value) or numbers if place in numbers]
    values = [place for place in values if place not in words]
    if len(values) != 1 or (len(numbers) > 1 and not words):
        examples = f"word,{value} or {value},word"
        if len(numeric) > 2:
            examples = ",".join(["word", value] + ["-"] * min(len(numeric) - 2, 8))
            examples += f"; a plain list needs one {value} on each line" * all(numeric)
        elif value == "count":
            examples += " or r,nr or nr,r (nr symbols were each seen r times)"
        raise InputError(
            f"cannot tell which of {len(numbers)} number columns is the {value}: "
            f"name them with --columns, as in {examples}"
        )
    if len(words) > 1:
        raise InputError(
            "cannot tell which column is the word: name them with --columns, as in "
            f"word,-,{value}, or word,word,{value} to join two"
        )
    roles = dict.fromkeys(words, "word") | {values[0]: value}
    return [roles.get(place, "-") for place in range(len(numeric))]


def _fitted(rows: Iterator[Line], roles: list[str], ragged: bool) -> Iterator[Line]:
    """Under a header, a row may leave out the last columns if nobody reads them."""
    width = len(roles)
    needed = len(_trimmed([role.strip("-") for role in roles])) if ragged else width
    for line, row in rows:
        if len(row) != width:
            if len(row) < needed or len(_trimmed(row)) > width:
                raise InputError(
                    f"line {line}: expected {width} field{'s' * (width > 1)} "
                    f"({','.join(roles)}), but found {len(_trimmed(row))}"
                )
            row = (row + [""] * width)[:width]
        yield line, row
