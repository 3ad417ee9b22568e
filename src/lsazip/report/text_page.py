"""The HTML report of `measure` and `compare`."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from lsazip.report.columns import TitledRows
from lsazip.report.escaping import html_text
from lsazip.report.page import html_figure, html_heading, html_page, html_paragraph, html_table
from lsazip.report.summary import cost_tables, summarize_comparison, summarize_measurement
from lsazip.scoring.compare import Comparison

if TYPE_CHECKING:
    import numpy as np
    from matplotlib.figure import Figure
    from numpy.typing import NDArray

    from lsazip.scoring.measure import Measurement
    from lsazip.scoring.per_token import PerToken

_KEY_STEPS = 4
_DEEPEST_SHADE = 0.8
_LONGEST_TOKEN = 200
_TRAILING_SPACE = " \t\n"


def text_page(result: Measurement | Comparison, figure: Figure, costliest: int) -> str:
    """The tables, the plots, and the costs of the tokens. Needs `per_token=True`."""
    costs, file = result.per_token, result.rows[0]["file"]
    assert costs is not None
    if isinstance(result, Comparison):
        summary, predictor = summarize_comparison(result), result.best
    else:
        summary, predictor = summarize_measurement(result), result["predictor"]
    first, count = costs.passage.position, len(costs.passage.pieces)
    if result.rows[0].get("frozen"):
        marked, meaning = costs.unseen, "Tokens that the training text lacks"
    else:
        marked, meaning = costs.new, "First occurrences"
    parts = [
        *map(html_paragraph, summary.setting),
        *_tables(summary.tables),
        *(f'<p class="note">{html_text(note)}</p>' for note in summary.notes),
        html_figure(figure),
        html_heading("Where the bits go"),
        html_paragraph(
            f"Tokens {first:,} to {first + count - 1:,} of {file}, shaded by their cost under "
            f"{predictor}. Point at one for its bits. {meaning} are underlined; over the "
            f"whole text they take {costs.share_of(marked):.1%} of the bits."
        ),
        _passage(costs, marked),
    ]
    if costliest:
        pair = "".join(f"<div>{table}</div>" for table in _tables(cost_tables(costs, costliest)))
        parts.append(f'<div class="pair">{pair}</div>')
    return html_page(summary.title, parts)


def _tables(tables: Iterable[TitledRows]) -> Iterator[str]:
    for table in tables:
        heading = html_heading(table.title) if table.title else ""
        body = html_table(table.rows, styles=table.styles)
        yield heading + (body if table.has_header else f'<div class="facts">{body}</div>')


def _passage(costs: PerToken, marked: NDArray[np.bool_]) -> str:
    first, pieces = costs.passage
    bits, new = costs.bits[first : first + len(pieces)], marked[first : first + len(pieces)]
    top = _KEY_STEPS * max(math.ceil(bits.max() / _KEY_STEPS), 1)

    def shade(cost: float) -> str:
        # Squaring keeps the many cheap tokens pale.
        return f'style="--cost:{_DEEPEST_SHADE * (cost / top) ** 2:.2f}"'

    spans = []
    for piece, cost, is_new in zip(pieces, bits.tolist(), new.tolist(), strict=True):
        token = piece.rstrip(_TRAILING_SPACE) or piece
        gap = re.sub(r"\n\s*\n", "\n\n", piece[len(token) :][:_LONGEST_TOKEN])
        shown = token if len(token) <= _LONGEST_TOKEN else f"{token[:_LONGEST_TOKEN]}…"
        text = "".join(
            part if part in "\t\n" else html_text(part) for part in re.split("([\t\n])", shown)
        )
        mark = ' class="new"' if is_new else ""
        spans.append(f'<span{mark} {shade(cost)} title="{cost:.2f} bits">{text}</span>{gap}')
    key = " ".join(f"<span {shade(c)}>{c}</span>" for c in range(0, top + 1, top // _KEY_STEPS))
    passage = f'<div class="passage" dir="auto">{"".join(spans).rstrip()}</div>'
    return f'<p class="note key">Bits: {key}</p>\n{passage}'
