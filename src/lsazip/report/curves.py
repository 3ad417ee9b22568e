"""Curves with error bars, as the figures of simulations draw them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from lsazip.report.escaping import visible
from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure
from lsazip.report.table import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_PANELS = 36
BARS = "bars: one standard error"
LABELS = {
    "loss": "next-symbol loss (bits)",
    "regret": "regret (bits per token)",
    "probability": "mean posterior probability",
    "tokens": "sample size (tokens)",
    "alphabet": "alphabet size d",
    "depth": "depth L",
}
_DASHES = ("-", "--", ":", "-.")
_ORACLE = {"color": "black", "linestyle": ":", "marker": "", "linewidth": 2, "zorder": 4}


def grouped(rows: Iterable[Row], *keys: str) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups


def nth_style(index: int) -> dict[str, Any]:
    return {
        "color": COLORS[index % len(COLORS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": _DASHES[index // len(COLORS) % len(_DASHES)],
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
def draw_simulation(rows: Sequence[Row], y: str) -> Figure:
    """`y` against whichever of the sample's size, the depth and the alphabet varies.

    Each predictor is a curve, and every other setting has a panel.
    """
    rows = [_with_depth(row) for row in rows]
    varying = [key for key in ("tokens", "depth", "alphabet") if _varies(rows, key)]
    x = "depth" if y == "probability" else (varying or ["tokens"])[0]
    fixed = [key for key in ("target", "alphabet", "tokens") if key != x]
    by_setting = grouped(rows, *fixed)
    if len(by_setting) > MAX_PANELS:
        raise ValueError(f"a plot is limited to {MAX_PANELS} panels, not {len(by_setting)}")
    columns = min(3, len(by_setting))
    lines = -(-len(by_setting) // columns)
    figure, panels = new_figure(lines, columns, (max(6.5, 4.2 * columns), 3.1 * lines + 1.2))
    for axes, setting in zip(panels, by_setting.values(), strict=False):
        _draw_panel(axes, setting, x, y)
        symbols = {"alphabet": "d", "tokens": "n"}
        sizes = [f"{symbols[key]} = {setting[0][key]:,}" for key in fixed[1:]]
        axes.set_title(", ".join([visible(setting[0]["target"]), *sizes]))
    for axes in panels[len(by_setting) :]:
        axes.remove()
    if y != "probability":
        shared_legend(figure, panels[0], 3 if columns == 1 else 5)
    figure.suptitle(f"Means of {rows[0]['trials']:,} trials ({BARS})")
    return figure


def _draw_panel(axes: Any, rows: list[Row], x: str, y: str) -> None:
    if x == "depth":
        curves = {"one depth": [row for row in rows if row["depth"] is not None]}
        curves |= {row["predictor"]: [row] for row in rows if row["depth"] is None}
    else:
        curves = {name: points for (name,), points in grouped(rows, "predictor").items()}
    others = [name for name in curves if name != "oracle"]
    for name, points in curves.items():
        style = _ORACLE if name == "oracle" else nth_style(others.index(name))
        if points[0][x] is None:  # it has no depth, so it is a level to compare with
            level = {**style, "marker": "", "linestyle": ":" if name == "oracle" else "--"}
            axes.axhline(points[0][y], label=visible(name), **level)
        else:
            curve(axes, points, x, y, label=visible(name), **style)
    values = [row[y] for row in rows]
    is_wide = y != "probability" and max(values) > 12 * min(values) > 1e-6
    axes.set(xlabel=LABELS[x], xscale="linear" if x == "depth" else "log")
    axes.set(ylabel=LABELS[y], yscale="log" if is_wide else "linear")


def _with_depth(row: Row) -> Row:
    _, is_single, depth = row.get("predictor", "").partition("lsa:depth=")
    return {"depth": int(depth) if is_single and depth.isdecimal() else None, **row}


def _varies(rows: Sequence[Row], key: str) -> bool:
    return len({row[key] for row in rows} - {None}) > 1
