"""A reproduction as a folder: a CSV file for each item, its figure, and one page with them all."""

from __future__ import annotations

import io
from collections.abc import Iterable
from pathlib import Path

from lsazip.paper.estimator_errors import amplification_summary
from lsazip.paper.items import Item, Reproduction
from lsazip.report import page
from lsazip.report.curves import grouped
from lsazip.report.escaping import html_text
from lsazip.report.figures import save_figure
from lsazip.report.paper_figures import draw_item
from lsazip.report.table import cells_of, write_rows
from lsazip.rows import Row
from lsazip.system.new_file import write_output

PAGE = "reproduction.html"
_TITLE = "A Layered Simplex Architecture for Large Alphabets, reproduced"
_KEY = (
    "Each cell has our value, with its standard error if it is sampled, and the published value "
    "below in blue. A cell is marked ≠ if the two differ by more than three combined standard "
    "errors plus rounding."
)
_FEW_TRIALS = 20  # the fewest that the paper uses
_AMPLIFICATION_NOTE = (
    "The number of settings (a law and a sample size) in which the error of amplification on n "
    "draws is at most 1.1 times that of each plug-in."
)
_STYLE = """<style>
.beside th, .beside td { padding: 0.3rem 0.4rem; vertical-align: top; font-size: 0.9rem; }
.beside thead th { white-space: normal; overflow-wrap: normal; vertical-align: bottom; }
.beside tbody th { border-bottom: 1px solid #e4e7eb; font-weight: normal; white-space: normal;
  overflow-wrap: normal; min-width: 7rem; }
.pair { display: inline-block; padding: 0 0.25rem; border-radius: 3px; }
.pair small { display: block; color: #59626e; line-height: 1.2; }
.published { display: block; color: #1a62a8; }
.differs { background: #fde0d5; font-weight: 600; }
</style>"""


def write_reproduction(
    results: Iterable[tuple[Item, list[Row]]],
    run: Reproduction,
    folder: Path,
    figure_suffix: str | None,
) -> list[Row]:
    """Write each item as it arrives, and then the page. Returns a summary row for each item.

    With no `figure_suffix`, a figure's points are written but not drawn.
    """
    summary: list[Row] = []
    sections = []
    for item, rows in results:
        write_rows(rows, "csv", table := io.StringIO())
        write_output(folder / f"{item.name}.csv", table.getvalue().encode())
        sections += [page.html_heading(_heading(item)), page.html_paragraph(item.caption)]
        summary.append({"item": item.name, "title": item.title})
        if item.table_keys:
            sections.append(_side_by_side(rows, *item.table_keys))
            verdicts = [row["agrees"] for row in rows]
            summary[-1].update(agree=verdicts.count(True), differ=verdicts.count(False))
        elif figure_suffix:
            figure = draw_item(item.name, rows)
            save_figure(figure, folder / f"{item.name}{figure_suffix}")
            figure.set_layout_engine(None)  # keep that layout: finding it takes most of the time
            sections.append(page.html_figure(figure))
        else:
            sections.append(page.html_paragraph(f"Not drawn. Its points are in {item.name}.csv."))
        if item.name == "amplification":
            cells = cells_of(amplification_summary(rows))
            sections += [page.html_table(cells), page.html_note(_AMPLIFICATION_NOTE)]
    trials = (
        f"{run.trials:,} trials in each cell" if run.trials else "the paper's numbers of trials"
    )
    opening = [
        page.html_paragraph(
            f"After Feder, Fogel and Urbanke (2026), with seed {run.seed} and {trials}."
        ),
        page.html_paragraph(f"{_KEY} {chance_note(run)}"),
    ]
    if tables := [row for row in summary if "agree" in row]:
        opening.append(page.html_table(cells_of(tables)))
    write_output(folder / PAGE, page.html_page(_TITLE, [_STYLE, *opening, *sections]).encode())
    return summary


def chance_note(run: Reproduction) -> str:
    """How many cells may be expected to differ when nothing is wrong."""
    if run.trials and run.trials < _FEW_TRIALS:
        return (
            f"With only {run.trials} trials the errors are rough, and many cells differ by chance."
        )
    return "Chance alone makes about one sampled cell in a few hundred differ."


def _heading(item: Item) -> str:
    kind, number = item.name[:-1], item.name[-1]
    return f"{kind.title()} {number}. {item.title}" if number.isdecimal() else item.title


def _side_by_side(cells: list[Row], row_key: str, column_key: str) -> str:
    columns = [column for (column,) in grouped(cells, column_key)]
    at = grouped(cells, row_key, column_key)
    head = "".join(f'<th class="number">{_label(column_key, column)}</th>' for column in columns)
    lines = []
    for (name,) in grouped(cells, row_key):
        pairs = ("".join(map(_pair, at.get((name, column), []))) for column in columns)
        line = "".join(f'<td class="number">{pair}</td>' for pair in pairs)
        lines.append(f"<tr><th>{_label(row_key, name)}</th>{line}</tr>")
    table = f"<thead><tr><th></th>{head}</tr></thead>\n<tbody>\n" + "\n".join(lines) + "\n</tbody>"
    return f'<div class="scroll"><table class="beside">\n{table}\n</table></div>'


def _label(key: str, value: object) -> str:
    forms = {"alpha": "α = {:g}", "tokens": "n = {:,}"}
    return html_text(value if isinstance(value, str) else forms[key].format(value))


def _pair(cell: Row) -> str:
    """Our value over the published one. Ours has one digit more, unless it is a whole number."""
    decimals = cell["published_decimals"]
    published = "–" if decimals is None else f"{cell['published']:,.{decimals}f}"
    digits = 4 if decimals is None else decimals + 1
    ours = f"{cell['value']:,g}" if decimals == 0 else f"{cell['value']:.{digits}f}"
    if "depth" in cell:
        ours = f"<small>L = {html_text(str(cell['depth']))}</small>{ours}"
    if cell["error"] is not None:
        ours += f"<small>±{cell['error']:.{digits}f}</small>"
    kind, sign = ("pair differs", "≠ ") if cell["agrees"] is False else ("pair", "")
    theirs = f'<span class="published">{sign}{published}</span>'
    return f'<span class="{kind}">{ours}{theirs}</span>'
