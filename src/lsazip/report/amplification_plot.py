"""The figure of the amplification experiment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = {
    "entropy": "Entropy",
    "support": "Support size",
    "expected-types": "Expected types in 50,000 draws",
}
_EXACT = 1e-9  # an error that is only rounding would flatten every other curve in its panel
_RIVAL_COLORS = (COLORS[0], *COLORS[2:6], "#7B3294")
_OWN_STYLES: dict[str, dict[str, Any]] = {
    "amplification": {"color": COLORS[1], "marker": "o", "linewidth": 2.6, "zorder": 3},
    "plug-in": {"color": COLORS[6], "linestyle": "-"},
    "plug-in at n sqrt(ln n)": {"color": COLORS[6], "linestyle": "--"},
    "plug-in at n ln n": {"color": COLORS[6], "linestyle": ":"},
}


@house_style()
def draw_amplification(rows: list[dict[str, Any]]) -> Figure:
    """Error against sample size: a row of panels for each law, a column for each property."""
    laws = list(dict.fromkeys(row["law"] for row in rows))
    figure, panels = new_figure(len(laws), len(_COLUMNS), (12.5, 2.7 * len(laws) + 1), sharex=True)
    for index, axes in enumerate(panels):
        law, name = laws[index // len(_COLUMNS)], list(_COLUMNS)[index % len(_COLUMNS)]
        _draw_panel(axes, [row for row in rows if (row["law"], row["property"]) == (law, name)])
        axes.set_title(f"{_COLUMNS[name]}: {law}")
    for axes in panels[-len(_COLUMNS) :]:
        axes.set_xlabel("sample size n")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=2)
    figure.suptitle(
        f"Root mean squared error over {rows[0]['trials']} trials, on 10,000 symbols "
        "(bars: one standard error; an exact answer has no point)"
    )
    return figure


def _draw_panel(axes: Any, rows: list[dict[str, Any]]) -> None:
    rivals = iter(zip(_RIVAL_COLORS, MARKERS[1:], strict=False))
    for method in dict.fromkeys(row["method"] for row in rows):
        style = _OWN_STYLES.get(method) or dict(zip(("color", "marker"), next(rivals), strict=True))
        line = [row for row in rows if row["method"] == method and row["rmse"] > _EXACT]
        axes.errorbar(
            [row["n"] for row in line],
            [row["rmse"] for row in line],
            [row["standard_error"] for row in line],
            label=method,
            **{"linewidth": 1.1, "markersize": 3.5, "elinewidth": 0.8, **style},
        )
    axes.set(xscale="log", yscale="log", ylabel=f"error ({rows[0]['unit']})")
    axes.minorticks_off()  # on 18 panels they would take most of the time to draw
