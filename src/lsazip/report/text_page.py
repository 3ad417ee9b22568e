"""The results of `measure` and `compare` in HTML: as a report, and as its parts for a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsazip.report.comparison import summarize
from lsazip.report.page import html_figure, html_note, html_page, html_paragraph, html_table
from lsazip.report.shading import shaded_text
from lsazip.report.summary import Summary, cost_tables
from lsazip.report.sweeps import Sweep, most_trained
from lsazip.scoring.compare import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lsazip.scoring.measure import Measurement
    from lsazip.scoring.per_token import PerToken


def text_page(result: Measurement | Comparison, figure: Figure, costliest: int) -> str:
    """The tables, the plots, and the costs of the tokens. Needs `per_token=True`."""
    costs, summary = result.per_token, summarize(result)
    assert costs is not None
    parts = [*summary_parts(summary), html_figure(figure), "<h2>Where the bits go</h2>"]
    parts += passage_parts(result)
    if costliest:
        pair = "".join(f"<div>{html_table(table)}</div>" for table in cost_tables(costs, costliest))
        parts.append(f'<div class="pair">{pair}</div>')
    return html_page(summary.title, parts)


def summary_parts(summary: Summary, heading: str = "h2") -> list[str]:
    tables = (html_table(table, heading) for table in summary.tables)
    return [*map(html_paragraph, summary.setting), *tables, *map(html_note, summary.notes)]


def passage_parts(result: Measurement | Comparison) -> list[str]:
    """The first text under the best trial, if the result has its tokens."""
    if result.per_token is None:
        return []
    sweep = Sweep(result.rows)
    last = result.ranking if isinstance(result, Comparison) else sweep.groups(result.rows)[-1]
    best = min(most_trained(last), key=lambda row: row.get("rank", 0))
    subject = f" of {result.rows[0]['file']}", f" under {sweep.label(best)}"
    return shaded_passage(result.per_token, bool(best.get("frozen")), *subject)


def shaded_passage(costs: PerToken, frozen: bool, of: str = "", under: str = "") -> list[str]:
    first, pieces = costs.passage
    part = slice(first, first + len(pieces))
    if frozen:
        marked, meaning = costs.unseen, "Tokens that the training text lacks"
    else:
        marked, meaning = costs.new, "First occurrences"
    return [
        html_paragraph(
            f"Tokens {first:,} to {part.stop - 1:,}{of}, shaded by their cost{under}. "
            f"Point at one for its bits. {meaning} are underlined; over the "
            f"whole text they take {costs.share_of(marked):.1%} of the bits."
        ),
        shaded_text(pieces, costs.bits[part].tolist(), marked[part].tolist()),
    ]
