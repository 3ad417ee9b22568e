"""The figure of a measurement or a comparison, and its panels along the text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from lsazip.report import sweep_panels
from lsazip.report.curves import grouped, nth_style
from lsazip.report.figures import house_style
from lsazip.report.panels import GREY, Panel, draw_panels, short
from lsazip.report.summary import setting_of
from lsazip.report.sweeps import Sweep, compressors_beside
from lsazip.rows import Row
from lsazip.scoring.compare import CURVE_FILES, Comparison

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lsazip.scoring.measure import Measurement

Posteriors = dict[int, dict[int, float]]

_POSTERIORS_SHOWN = 4
_MOST_STRETCHES = 25


@house_style()
def draw_result(result: Measurement | Comparison) -> Figure:
    """A sweep against what it varies; else any curves along the text; else the ranking."""
    if isinstance(result, Comparison):
        curves, totals, baselines = result.curves, result.totals, result.baselines
    else:
        curves, totals, baselines = [result.curve] if result.curve else [], [], []
    sweep = Sweep(result.rows)
    final = sweep.groups(totals or result.rows)[-1]
    if not curves and not sweep.keys:  # rows for several prefixes are a curve too
        by_file = list(grouped(result.rows, "file").values())[:CURVE_FILES]
        curves = [rows for rows in by_file if len(rows) > sweep.size]
    panels: list[Panel] = [partial(sweep_panels.gaps, final, sweep)] if totals else []
    for key, panel in [
        ("order", sweep_panels.by_order),
        ("train_size", sweep_panels.learning_curve),
    ]:
        if key in sweep.keys:
            panels.append(partial(panel, final, sweep))
    is_frozen = any(row.get("frozen") for row in final)
    panels += (partial(_frozen_costs if is_frozen else _redundancy, curve) for curve in curves)
    if result.posteriors and not is_frozen:
        panels.append(partial(_depths, result.posteriors, result.rows[0]["file"]))
    if not panels or "text_bits" in final[0]:
        compressors = compressors_beside(baselines, final[0])
        panels.insert(0, partial(sweep_panels.ranking, final, compressors, sweep))
    return draw_panels(panels, ". ".join(short(line, 200) for line in setting_of(result.rows)))


def _redundancy(curve: Sequence[Row], axes: Any) -> None:
    lines = {}
    for index, ((name,), rows) in enumerate(grouped(curve, "predictor").items()):
        points = [(row["tokens"], row["redundancy"]) for row in rows]
        [lines[name]] = axes.plot(*zip(*points, strict=True), **nth_style(index))
    values = [row["redundancy"] for row in curve]
    if min(values) <= 0:
        axes.axhline(0, color=GREY, linewidth=0.8)
    elif max(values) > 10 * min(values):
        axes.set_yscale("log")
    axes.set(xscale="log", xlabel="Prefix length (tokens)", ylabel="Redundancy (bits per token)")
    axes.set_title(f"Redundancy on {short(curve[0]['file'])}")
    _legend_by_value(axes, lines, {row["predictor"]: row["redundancy"] for row in curve})


def _frozen_costs(curve: Sequence[Row], axes: Any) -> None:
    """The cost of each stretch. A running mean would fall or rise as if the model were learning."""
    lines = {}
    for index, ((name,), rows) in enumerate(grouped(curve, "predictor").items()):
        points, least = [(0, 0.0)], rows[-1]["tokens"] / _MOST_STRETCHES
        for row in rows:
            gaps = row["tokens"] - points[-1][0], rows[-1]["tokens"] - row["tokens"]
            if min(gaps) >= least or row is rows[-1]:
                points.append((row["tokens"], row["bits"]))
        costs = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(points)]
        style = {key: value for key, value in nth_style(index).items() if key != "marker"}
        places = [place for place, _ in points]
        [lines[name]] = axes.step(places, [*costs, costs[-1]], where="post", **style)
    axes.set(xlabel="Position in the text (tokens)", ylabel="Bits per token, in each stretch")
    axes.set(ylim=(0, 1.1 * axes.dataLim.y1 or 1), title=f"Frozen, along {short(curve[0]['file'])}")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.get_major_locator().set_params(nbins=5, integer=True)
    _legend_by_value(axes, lines, {row["predictor"]: row["bits_per_token"] for row in curve})


def _legend_by_value(axes: Any, lines: dict[str, Any], values: dict[str, float]) -> None:
    """Good rules lie on top of each other, so the legend gives each one's final value."""
    ranked = sorted(lines, key=lambda name: -values[name])
    labels = [f"{short(name)} ({values[name]:.3f})" for name in ranked]
    axes.legend([lines[name] for name in ranked], labels)


def _depths(posteriors: Posteriors, file: str, axes: Any) -> None:
    lengths = sorted(posteriors)
    last = len(lengths) - 1
    steps = range(_POSTERIORS_SHOWN)
    for index in sorted({round(step * last / steps[-1]) for step in steps}):
        depths, shares = zip(*sorted(posteriors[lengths[index]].items()), strict=True)
        [line] = axes.plot(depths, shares, marker=".", label=f"after {lengths[index]:,} tokens")
        axes.fill_between(depths, shares, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.set(xlabel="Depth", ylabel="Posterior probability", ylim=(0, None))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.set_title(f"LSA depth on {short(file)}")
    axes.legend()
