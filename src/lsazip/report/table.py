"""Rows of results as an aligned table, CSV, JSON, Markdown or LaTeX."""

from __future__ import annotations

import io
import json
import math
import numbers
import shutil
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TextIO

from lsazip.report.escaping import csv_cell, visible
from lsazip.report.markup import MARKUPS, Cells
from lsazip.rows import Row

_GAP = "  "
_NOTE_WIDTH = 96


def write_rows(
    rows: Sequence[Row],
    format: str,
    stream: TextIO,
    notes: Iterable[str] = (),
    *,
    styles: Mapping[str, str] = {},
) -> None:
    """Write `rows` as "table", "csv", "json", "markdown" or "latex". Rows may differ in their keys.

    `notes` follow a table, and `styles` gives its columns format specifications
    such as ".1%". CSV and JSON hold the rows alone, at full precision.
    """
    if format in ("json", "jsonl"):
        plain = [{key: _json_value(value) for key, value in row.items()} for row in rows]
        lines = [json.dumps(plain, indent=2)] if format == "json" else list(map(json.dumps, plain))
        write_lines(lines, stream)
    elif format == "csv":
        columns = column_names(rows)
        table: list[Sequence[object]] = [columns, *(list(map(row.get, columns)) for row in rows)]
        write_lines((",".join(map(csv_cell, line)) for line in table), stream, is_file=True)
    else:
        cells, markup = cells_of(rows, styles), MARKUPS.get(format)
        lines = markup.table(cells) if markup else table_lines(cells, stream)
        noted = [x for note in notes for x in (markup.paragraph if markup else note_lines)(note)]
        write_lines([*lines, "", *noted] if noted else lines, stream, is_file=bool(markup))


def cells_of(rows: Sequence[Row], styles: Mapping[str, str] = {}, title: str = "") -> Cells:
    names = column_names(rows)
    lines = [[cell_text(row.get(name), styles.get(name)) for name in names] for row in rows]
    is_numeric = [any(_is_number(row.get(name)) for row in rows) for name in names]
    return Cells(names, is_numeric, lines, title)


def write_lines(lines: Iterable[str], stream: TextIO, is_file: bool = False) -> None:
    """Write `lines`, with escapes for characters that the stream's encoding lacks."""
    if is_file and isinstance(stream, io.TextIOWrapper) and not stream.isatty():
        stream.reconfigure(encoding="utf-8")  # a file must not depend on the locale
    encoding = getattr(stream, "encoding", None) or "utf-8"
    text = "".join(f"{line}\n" for line in lines)
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))


def table_lines(cells: Cells, stream: TextIO) -> list[str]:
    """A header, a rule and one line for each row. Numbers align to the right.

    If `stream` is a terminal that the table would overflow, the header takes two lines.
    """
    lines = _aligned(cells, lambda name: [name])
    if not cells.has_header:
        return lines[2:]
    if lines and stream.isatty() and len(lines[1]) > shutil.get_terminal_size().columns:
        return _aligned(cells, _in_two_lines)
    return lines


def _aligned(table: Cells, heading: Callable[[str], list[str]]) -> list[str]:
    columns = []
    for name, right, *texts in zip(table.names, table.is_numeric, *table.rows, strict=True):
        head = heading(visible(name))
        cells = [*head, *map(visible, texts)]
        widths = list(map(_width, cells))
        width = max(widths)
        padded = [
            " " * (width - used) + cell if right else cell + " " * (width - used)
            for cell, used in zip(cells, widths, strict=True)
        ]
        padded.insert(len(head), "-" * width)
        columns.append(padded)
    return [_GAP.join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _in_two_lines(name: str) -> list[str]:
    breaks = [place + 1 for place, char in enumerate(name) if char in " -_:/"]
    cut = min(breaks, key=lambda place: abs(2 * place - len(name)), default=0)
    return [name[:cut].rstrip(), name[cut:]]


def note_lines(*notes: str) -> list[str]:
    """Each note, wrapped to the terminal."""
    width = max(40, min(_NOTE_WIDTH, shutil.get_terminal_size((_NOTE_WIDTH, 0)).columns - 1))
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return [line for note in notes for line in wrapper.wrap(visible(note))]


def column_names(rows: Sequence[Row]) -> list[str]:
    """Every key of `rows`, by first appearance."""
    return list(dict.fromkeys(name for row in rows for name in row))


def cell_text(value: object, style: str | None = None) -> str:
    """`value` as people read it: grouped thousands, and about four figures after the point."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, numbers.Real):
        if style is not None:
            return format(value, style)
        if isinstance(value, numbers.Integral):
            return format(value, ",")
        size = abs(float(value))
        if size >= 1e15 or 0 < size < 1e-3:
            return format(value, ".3e")
        return format(value, ",.1f" if size >= 10_000 else ",.4f")
    return str(value)


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # not its Table, which takes fifty times as long for a row

    return cell_len(text)


def _json_value(value: Any) -> Any:
    value = value.tolist() if hasattr(value, "tolist") else value  # numpy's scalars
    return None if isinstance(value, float) and not math.isfinite(value) else value
