"""Each kind of result as a DataFrame, a figure and HTML. A `Shown` result's methods lead here."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lsazip.estimation.estimates import Estimate
from lsazip.estimation.smoothing import Smoothed
from lsazip.extras import require
from lsazip.models.model import Surprisal
from lsazip.report import notebook_plots as plots
from lsazip.report.comparison import summarize
from lsazip.report.figures import label_plainly, save_figure
from lsazip.report.page import html_heading, html_note, html_table
from lsazip.report.result_plot import draw_result
from lsazip.report.shading import shaded_text
from lsazip.report.smoothing_plot import draw_smoothing
from lsazip.report.table import cells_of
from lsazip.report.text_page import passage_parts, shaded_passage, summary_parts
from lsazip.rows import Row
from lsazip.scoring.compare import Comparison
from lsazip.scoring.measure import Measurement
from lsazip.scoring.per_token import PASSAGE_TOKENS, PerToken
from lsazip.text.tokens import Tokens
from lsazip.tokenizers.arrays import Ids
from lsazip.tokenizers.tokenizer import Tokenizer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTED = 20  # lines of a long table
_TABLES = {
    Measurement: ("rows", "curve", "states", "per_token"),
    Comparison: ("rows", "ranking", "totals", "baselines", "per_token"),
    Smoothed: ("rows", "counts"),
}


def data_frame(result: object, table: str) -> Any:
    tables, pandas = _TABLES.get(type(result), ("rows",)), require("pandas", "notebook")
    if table not in tables:
        raise ValueError(f"this result has no table {table!r}: choose from {', '.join(tables)}")
    match result:
        case Measurement(per_token=costs) | Comparison(per_token=costs) if table == "per_token":
            if costs is None:
                raise ValueError("this result has no tokens: ask for them with per_token=True")
            return data_frame(costs, "rows")
        case PerToken(ids=ids, vocabulary=vocabulary):
            frame = pandas.DataFrame(
                result.columns(slice(None)) | {"token": _spelled(ids, vocabulary)}
            )
            frame.insert(3, "id", ids)
            return frame
        case Tokens(ids=ids, vocabulary=vocabulary):
            return pandas.DataFrame({"token": _spelled(ids, vocabulary), "id": ids})
        case Surprisal():
            return pandas.DataFrame(list(result), columns=["token", "bits"])
        case Estimate():
            return pandas.DataFrame([_estimate_row(result)])
        case Smoothed():
            by_word = table == "rows" and result.sample.counts is not None
            return pandas.DataFrame(result.word_rows() if by_word else result.count_rows())
    rows = getattr(result, table)
    frame = pandas.DataFrame(rows)
    for name in frame.select_dtypes(float):  # or a missing order would make the others 1.0, 2.0
        if all(isinstance(row.get(name), int | None) for row in rows):
            frame[name] = frame[name].astype("Int64")
    return frame


def plot(result: object, path: str | os.PathLike[str] | None) -> Figure:
    match result:
        case Measurement() | Comparison():
            figure = draw_result(result)
        case PerToken(ids=ids, vocabulary=vocabulary):
            tokens = list(map(vocabulary.text, ids[: plots.MOST_NAMED].tolist()))
            figure = plots.draw_token_costs(result.bits, tokens)
        case Surprisal():
            bits = np.array([bits for _, bits in result])
            figure = plots.draw_token_costs(bits, [token for token, _ in result])
        case Tokens():
            figure = plots.draw_frequencies(result)
        case Estimate():
            figure = plots.draw_methods(result)
        case _:
            assert isinstance(result, Smoothed)
            figure = draw_smoothing([result], None, f"Smoothing by {result.method}")
    label_plainly(figure)
    if path is not None:
        save_figure(figure, path)
    return figure


def html(result: object) -> str:
    match result:
        case Measurement() | Comparison():
            summary = summarize(result)
            parts = [html_heading(summary.title, "h4"), *summary_parts(summary, "h5")]
            parts += passage_parts(result)
        case PerToken():
            parts = shaded_passage(result, frozen=False)
        case Surprisal():
            shown = result[:PASSAGE_TOKENS]
            pieces, bits = [f"{token} " for token, _ in shown], [bits for _, bits in shown]
            parts = [shaded_text(pieces, bits, [False] * len(shown))]
            parts += [_extent(len(shown), len(result), "tokens")]
        case Tokens(ids=ids, vocabulary=vocabulary):
            rows = [{"token": vocabulary.text(id), "id": id} for id in ids[:_LISTED].tolist()]
            parts = [_head(rows, len(ids), "tokens")]
        case Estimate():
            parts = [html_table(cells_of([_estimate_row(result)]))]
        case _:
            assert isinstance(result, Smoothed)
            parts = [_head(counts := result.count_rows(), len(counts), "counts")]
    # These classes keep MathJax from reading a text's dollar signs as formulas.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _spelled(ids: Ids, vocabulary: Tokenizer) -> Any:
    types, places = np.unique(ids, return_inverse=True)
    return np.array([vocabulary.text(id) for id in types.tolist()], object)[places]


def _estimate_row(result: Estimate) -> Row:
    names = ("property", "method", "value", "unit", "raw")
    return {name: getattr(result, name) for name in names} | result.parameters


def _head(rows: Sequence[Row], count: int, things: str) -> str:
    return html_table(cells_of(rows[:_LISTED])) + _extent(_LISTED, count, things)


def _extent(shown: int, count: int, things: str) -> str:
    return html_note(f"The first {shown:,} of " * (shown < count) + f"{count:,} {things}")
