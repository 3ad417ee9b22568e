"""Curves with error bars, as the figures of simulations draw them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from lsazip.report.escaping import visible
from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure
from lsazip.rows import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 60
LABELS = {
    "loss": "next-symbol loss (bits)",
    "above_oracle": "loss above the oracle (bits)",
    "regret": "regret (bits per token)",
    "probability": "mean posterior probability",
    "tokens": "sample size (tokens)",
    "alphabet": "alphabet size d",
    "depth": "depth L",
}
_SYMBOLS = {"alphabet": "d", "tokens": "n"}
_PALETTE = (*COLORS, "#7B3294")
_DASHES = ("-", "--", ":", "-.")
_ORACLE = {"color": "black", "linestyle": ":", "marker": "", "linewidth": 2, "zorder": 4}


def grouped(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups


def nth_style(index: int) -> dict[str, Any]:
    return {
        "color": _PALETTE[index % len(_PALETTE)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": _DASHES[index // len(_PALETTE) % len(_DASHES)],
    }


def curve(
    axes: Any, rows: Iterable[Row], x: str, y: str, error: str | None = "error", **style: Any
) -> None:
    """Plot the key `y` against the key `x`, with bars from the key `error`."""
    points = sorted(rows, key=lambda row: row[x])
    bars = [row[error] or 0 for row in points] if error else None
    style = {"elinewidth": 0.9, "capsize": 1.5, **style}
    axes.errorbar([row[x] for row in points], [row[y] for row in points], bars, **style)


def shared_legend(figure: Figure, axes: Any, columns: int) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


@house_style()
def draw_simulation(rows: Sequence[Row], *quantities: str) -> Figure:
    """Each of `quantities` against the depth, the sample's size or the alphabet, as they vary.

    Each predictor is a curve, and every other setting has a panel for each quantity.
    """
    rows = [{"depth": _single_depth(row.get("predictor", "")), **row} for row in rows]
    first = next(iter(grouped(rows, "target", "alphabet", "tokens").values()))
    x, fixed = plan_panels(
        rows, [row["predictor"] for row in first if "predictor" in row], quantities
    )
    plots = list(product(grouped(rows, "target", *fixed).values(), quantities))
    columns = min(3 if len(quantities) == 1 else 4, len(plots))
    lines = -(-len(plots) // columns)
    size = (min(3 + 3.6 * columns, 13.5), (3.1 if columns < 4 else 2.8) * lines + 1.2)
    figure, panels = new_figure(lines, columns, size)
    for axes, (setting, y) in zip(panels, plots, strict=False):
        _draw_panel(axes, setting, x, y)
        sizes = [f"{_SYMBOLS[key]} = {setting[0][key]:,}" for key in fixed]
        axes.set_title(", ".join([visible(setting[0]["target"]), *sizes]))
    for axes in panels[len(plots) :]:
        axes.remove()
    if "predictor" in rows[0]:
        shared_legend(figure, panels[0], 3 if columns == 1 else 5)
    return with_trials(figure, rows)


def plan_panels(
    settings: Sequence[Row], predictors: Sequence[str], quantities: Sequence[str]
) -> tuple[str, list[str]]:
    """The key along x, and those that each panel fixes. Call it before long work: it may refuse.

    A posterior has no `predictors`.
    """
    depths = sum(_single_depth(name) is not None for name in predictors)
    varying = [key for key in ("tokens", "alphabet") if len(grouped(settings, key)) > 1]
    if not predictors or depths > len(COLORS):
        x = "depth"
    else:
        x = varying[0] if varying else "depth" if depths > 1 else "tokens"
    fixed = [key for key in ("alphabet", "tokens") if key != x]
    if (panels := len(grouped(settings, "target", *fixed)) * len(quantities)) > MAX_PANELS:
        raise ValueError(f"a plot is limited to {MAX_PANELS} panels, not {panels}")
    return x, fixed


def with_trials(figure: Figure, rows: Sequence[Row]) -> Figure:
    figure.suptitle(f"Means of {rows[0]['trials']:,} trials (bars: one standard error)")
    return figure


def _draw_panel(axes: Any, rows: list[Row], x: str, y: str) -> None:
    curves: dict[str, list[Row]] = {}
    for row in rows:
        if row.get("predictor") != "oracle" or y != "above_oracle":
            curves.setdefault(_curve_name(row, x), []).append(row)
    others = [name for name in curves if name != "oracle"]
    error = f"{y}_error" if f"{y}_error" in rows[0] else "error"
    for name, points in curves.items():
        style = _ORACLE if name == "oracle" else nth_style(others.index(name))
        if points[0][x] is None:  # it has no depth, so it is a level to compare with
            level = {**style, "marker": "", "linestyle": ":" if name == "oracle" else "--"}
            axes.axhline(points[0][y], label=name, **level)
        else:
            curve(axes, points, x, y, error, label=name, **style)
        if "predicted" in points[0]:
            law = {**style, "linestyle": "--", "markerfacecolor": "none"}
            curve(axes, points, x, "predicted", None, label=f"{name}, by the law", **law)
    values = [row[y] for points in curves.values() for row in points]
    is_wide = y != "probability" and max(values) > 12 * min(values) > 1e-9
    axes.set(xlabel=LABELS[x], xscale="linear" if x == "depth" else "log")
    axes.set(ylabel=LABELS[y], yscale="log" if is_wide else "linear")
    axes.minorticks_off()  # on many panels they would take most of the time to draw


def _curve_name(row: Row, x: str) -> str:
    if x == "depth" and row["depth"] is not None:
        return "one depth"
    return f"c = {row['ratio']:.4g}" if "ratio" in row else visible(row["predictor"])


def _single_depth(predictor: str) -> int | None:
    _, is_single, depth = predictor.partition("lsa:depth=")
    return int(depth) if is_single and depth.isdecimal() else None
