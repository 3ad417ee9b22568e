"""Plots of a measurement or a comparison: redundancy by prefix, depths, and gaps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import TYPE_CHECKING, Any

from lsazip.report.escaping import visible
from lsazip.report.figures import MARKERS, house_style, new_figure
from lsazip.report.table import Row
from lsazip.scoring.compare import Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lsazip.scoring.measure import Measurement

Posteriors = dict[int, dict[int, float]]
Panel = Callable[[Any], None]

_POSTERIORS_SHOWN = 4
_NAME_LENGTH = 36


@house_style()
def draw_result(result: Measurement | Comparison) -> Figure:
    """Needs a result made with `curve=True`."""
    curves, totals = (
        (result.curves, result.totals) if isinstance(result, Comparison) else ([result.curve], [])
    )
    panels: list[Panel] = [partial(_redundancy, curve) for curve in curves]
    if result.posteriors:
        panels.append(partial(_depths, result.posteriors, result.rows[0]["file"]))
    if totals:
        longest = [row for row in totals if row.get("prefix") == totals[-1].get("prefix")]
        panels.insert(0, partial(_gaps, longest))
    columns = min(2, len(panels))
    figure, all_axes = new_figure(-(-len(panels) // columns), columns)
    for panel, axes in zip(panels, all_axes, strict=False):
        panel(axes)
    for axes in all_axes[len(panels) :]:
        axes.remove()
    row = max(result.rows, key=lambda row: row["order"])
    contexts = f", contexts {row['contexts']}" if row["contexts"] else ""
    setting = f"alphabet {row['alphabet']:,}, order {row['order']}{contexts}"
    figure.supxlabel(f"Tokenizer {_short(row['tokenizer'])}, {setting}", size=9, color="#59626e")
    return figure


def _redundancy(curve: Sequence[Row], axes: Any) -> None:
    names = list(dict.fromkeys(row["predictor"] for row in curve))
    lines = []
    for name, marker in zip(names, cycle(MARKERS)):
        points = [(row["tokens"], row["redundancy"]) for row in curve if row["predictor"] == name]
        lines += axes.plot(*zip(*points, strict=True), marker=marker)
    values = [row["redundancy"] for row in curve]
    if min(values) <= 0:
        axes.axhline(0, color="#59626e", linewidth=0.8)
    elif max(values) > 10 * min(values):
        axes.set_yscale("log")
    axes.set(xscale="log", xlabel="Prefix length (tokens)", ylabel="Redundancy (bits per token)")
    axes.set_title(f"Redundancy on {_short(curve[0]['file'])}")
    # Good rules lie on top of each other, so the legend gives each one's last value.
    ends = {row["predictor"]: row["redundancy"] for row in curve}
    ranked = sorted(zip(lines, names, strict=True), key=lambda entry: -ends[entry[1]])
    labels = [f"{_short(name)} ({ends[name]:.3f})" for _, name in ranked]
    axes.legend([line for line, _ in ranked], labels)


def _depths(posteriors: Posteriors, file: str, axes: Any) -> None:
    lengths = sorted(posteriors)
    last = len(lengths) - 1
    steps = range(_POSTERIORS_SHOWN)
    for index in sorted({round(step * last / steps[-1]) for step in steps}):
        depths, shares = zip(*sorted(posteriors[lengths[index]].items()), strict=True)
        [line] = axes.plot(depths, shares, marker=".", label=f"{lengths[index]:,} tokens")
        axes.fill_between(depths, shares, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.set(xlabel="Depth", ylabel="Posterior probability", ylim=(0, None))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set_title(f"LSA depth on {_short(file)}")
    axes.legend(title="After")


def _gaps(totals: Sequence[Row], axes: Any) -> None:
    ranked = sorted(totals, key=lambda row: -row["gap"])
    places, gaps = range(len(ranked)), [row["gap"] for row in ranked]
    margins = [row["gap_high"] - row["gap"] for row in ranked]
    axes.axvline(0, color="#59626e", linewidth=0.8)
    axes.errorbar(gaps, places, xerr=margins, fmt="o", capsize=3)
    axes.set_yticks(places, [f"{_short(row['predictor'])}\n{row['gap']:.4f}" for row in ranked])
    axes.set(xlabel="Bits per token, with rough 95% intervals", ylim=(-0.5, len(ranked) - 0.5))
    axes.set_title(f"Gap to the best over {ranked[0]['files']:,} files")


def _short(name: str) -> str:
    name = visible(name)
    return name if len(name) <= _NAME_LENGTH else f"…{name[1 - _NAME_LENGTH :]}"
