"""Tables and paragraphs in Markdown and LaTeX, to paste into a paper. Users' text stays text."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lsazip.report.escaping import markdown_text
from lsazip.report.latex import CHAR_DEFINITION, CHAR_MACRO, latex_comment, latex_text

_MOST_PADDED = 60  # or one long cell would widen every line


class Cells(NamedTuple):
    """A table as plain text, from which a terminal, a page and each markup lay it out."""

    names: Sequence[str]
    is_numeric: Sequence[bool]
    rows: Sequence[Sequence[str]]
    title: str = ""
    has_header: bool = True  # if not, its names are shown only where a markup needs some


class Markup(NamedTuple):
    table: Callable[[Cells], list[str]]
    heading: Callable[[str], str]
    paragraph: Callable[[str], list[str]]
    between_tables: Sequence[str] = ()


def _padded(cells: Cells, escape: Callable[[str], str]) -> list[list[str]]:
    """The header and the rows, lined up for those who edit the source."""
    lines = [[escape(cell.strip()) for cell in line] for line in [cells.names, *cells.rows]]
    widths = [min(max(3, *map(len, column)), _MOST_PADDED) for column in zip(*lines, strict=True)]
    pads = [str.rjust if right else str.ljust for right in cells.is_numeric]
    return [[pad(x, n) for pad, x, n in zip(pads, line, widths, strict=True)] for line in lines]


def _markdown_table(cells: Cells) -> list[str]:
    head, *body = _padded(cells, markdown_text)
    ends = (":" if right else "-" for right in cells.is_numeric)
    rule = ["-" * (len(name) - 1) + end for name, end in zip(head, ends, strict=True)]
    return [f"| {' | '.join(line)} |" for line in [head, rule, *body]]


def _latex_table(cells: Cells) -> list[str]:
    head, *body = (rf"  {' & '.join(line)} \\" for line in _padded(cells, latex_text))
    columns = "".join("r" if right else "l" for right in cells.is_numeric)
    begin = rf"\begin{{tabular}}{{{columns}}}  % needs \usepackage{{booktabs}}"
    lines = [begin, r"  \toprule", head, r"  \midrule", *body, r"  \bottomrule", r"\end{tabular}"]
    return CHAR_DEFINITION + lines if any(CHAR_MACRO in line for line in lines) else lines


MARKUPS = {
    "markdown": Markup(
        _markdown_table,
        lambda text: f"**{markdown_text(text.strip())}**\n",
        lambda text: [markdown_text(text), ""],
    ),
    "latex": Markup(_latex_table, latex_comment, lambda text: [latex_comment(text)], [r"\bigskip"]),
}
