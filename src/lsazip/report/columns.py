"""How people see each key of a measurement: its label, format and unit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lsazip.report.markup import Cells
from lsazip.report.table import cell_text, cells_of
from lsazip.rows import Row


class Column(NamedTuple):
    label: str
    style: str | None = None
    unit: str = ""


_PER_TOKEN, _PER_BYTE = "bits per token", "bits per byte"
_COLUMNS = {
    "entropy": Column("entropy", ".3f", _PER_TOKEN),
    "bits": Column("bits", ",.1f"),
    "bits_per_token": Column("bits/token", ".3f"),
    "redundancy": Column("redundancy", ".3f", _PER_TOKEN),
    "gap": Column("gap to best", ".4f"),
    "best_depth": Column("best depth"),
    "header_bits": Column("header", ",.1f", "bits, included above"),
    "bits_per_transition": Column("bits/transition", ".3f"),
    "conditional_entropy": Column("conditional entropy", ".3f", "bits per transition"),
    "state_coverage": Column("state coverage", ".1%", "of transitions"),
    "cross_entropy": Column("cross-entropy", ".3f", _PER_TOKEN),
    "perplexity": Column("perplexity", ",.1f"),
    "unseen_share": Column("unseen", ".2%", "of tokens are not in the training text"),
    "unseen_bits_share": Column("cost of unseen", ".1%", "of the bits"),
    "unknown_share": Column("unknown", ".2%", "of tokens are the tokenizer's unknown token"),
    "first_occurrence_share": Column("first occurrences", ".1%", "of the bits"),
    "coded_bytes": Column("coded bytes"),
    "share": Column("share", ".1%"),
    "compressed_bytes": Column("compressed"),
    "bits_per_byte": Column("bits/byte", ".3f"),
    "for_tokens": Column("for tokens", ".3f", _PER_BYTE),
    "for_spelling": Column("for spelling", ".3f", _PER_BYTE),
    "for_layout": Column("for layout", ".3f", _PER_BYTE),
    "train": Column("trained on"),
}
_STYLES = {column.label: column.style for column in _COLUMNS.values() if column.style}


def column_of(name: str) -> Column:
    return _COLUMNS.get(name, Column(name))


def pick(rows: Sequence[Row], names: Iterable[str] | None = None) -> list[dict[str, object]]:
    """Those of the columns `names` that hold anything, under their labels."""
    used = [name for name in names or rows[0] if any(row.get(name) is not None for row in rows)]
    return [{column_of(name).label: row.get(name) for name in used} for row in rows]


def titled(title: str, rows: Sequence[Row], style: str | None = None) -> Cells:
    """`style` is for the fractions in columns that have none of their own."""
    inexact = (key for row in rows for key in row if isinstance(row[key], float))
    return cells_of(rows, (dict.fromkeys(inexact, style) if style else {}) | _STYLES, title)


def one_under_another(row: Row, names: Iterable[str]) -> Cells:
    columns = [(column_of(name), row[name]) for name in names if row.get(name) is not None]
    lines = [[label, cell_text(value, style), unit] for (label, style, unit), value in columns]
    return Cells(["name", "value", "unit"], [False, True, False], lines, has_header=False)
