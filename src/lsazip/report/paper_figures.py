"""The figures of the LSA paper, each drawn from the rows of its item."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from lsazip.report.curves import (
    LABELS,
    curve,
    draw_simulation,
    grouped,
    nth_style,
    shared_legend,
    with_trials,
)
from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure
from lsazip.rows import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN_DEPTHS = (1, 2, 5, 12, 30)
_MIXTURE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 2.2, "zorder": 3}
_PROPERTIES = {
    "entropy": "Entropy",
    "support": "Support size",
    "expected-types": "Expected types in 50,000 draws",
}
_EXACT = 1e-9  # an error that is only rounding would flatten every other curve in its panel
_RIVAL_COLORS = (COLORS[0], *COLORS[2:6], "#7B3294")
_METHOD_STYLES: dict[str, dict[str, Any]] = {
    "amplification": {"color": COLORS[1], "marker": "o", "linewidth": 2.6, "zorder": 3},
    "plug-in": {"color": COLORS[6], "linestyle": "-"},
    "plug-in at n sqrt(ln n)": {"color": COLORS[6], "linestyle": "--"},
    "plug-in at n ln n": {"color": COLORS[6], "linestyle": ":"},
}


def one_draw(rows: list[Row]) -> Figure:
    laws = grouped(rows, "panel")
    figure, panels = new_figure(1, len(laws), (12.5, 2.9), sharey=True)
    for axes, ((name,), law) in zip(panels, laws.items(), strict=True):
        heights = [row["probability"] for row in law]
        axes.bar([row["symbol"] for row in law], heights, color=COLORS[axes is panels[-1]])
        axes.set(title=name, xlabel="symbol")
    panels[0].set_ylabel("probability")
    return figure


def regret_by_depth(rows: list[Row]) -> Figure:
    settings = grouped(rows, "alphabet", "tokens")
    figure, panels = new_figure(1, len(settings), (12.5, 4.4))
    for axes, ((alphabet, tokens), setting) in zip(panels, settings.items(), strict=True):
        by_depth = {depth: points for (depth,), points in grouped(setting, "depth").items()}
        deepest = max(filter(None, by_depth))
        for index, depth in enumerate([*SHOWN_DEPTHS, deepest]):
            label = "the deepest L" if depth == deepest else f"L = {depth}"
            curve(axes, by_depth[depth], "alpha", "regret", label=label, **nth_style(index))
        curve(axes, by_depth[None], "alpha", "regret", label="mixture of all depths", **_MIXTURE)
        axes.set_title(f"d = {alphabet:,}, N = {tokens:,}, L up to {deepest}")
        axes.set(xlabel="Zipf exponent α", ylabel=LABELS["regret"])
    shared_legend(figure, panels[0], 7)
    return with_trials(figure, rows)


def symbols_found(rows: list[Row]) -> Figure:
    figure, (axes,) = new_figure(size=(8, 4.6))
    for index, ((alpha,), points) in enumerate(grouped(rows, "alpha").items()):
        style = {**nth_style(index), "linestyle": "", "markersize": 6}
        label = f"sampled K, α = {alpha:g}"
        curve(axes, points, "tokens", "distinct", "distinct_error", label=label, **style)
        curve(axes, points, "tokens", "expected_distinct", None, color=COLORS[index])
        curve(axes, points, "tokens", "approximate_distinct", None, color="black", linestyle=":")
    axes.errorbar([], [], color="grey", label="exact mean k")
    axes.errorbar([], [], color="black", linestyle=":", label="closed form")
    axes.set(xscale="log", yscale="log", xlabel=LABELS["tokens"], ylabel="different symbols found")
    figure.legend(loc="outside right center")
    return with_trials(figure, rows)


def exponents(rows: list[Row]) -> Figure:
    by_alpha = grouped(rows, "alpha")
    figure, panels = new_figure(1, len(by_alpha), (12.5, 4))
    for axes, ((alpha,), points) in zip(panels, by_alpha.items(), strict=True):
        curve(axes, points, "alphabet", "measured", label="measured", **nth_style(0))
        refined = {**nth_style(1), "linestyle": "--", "label": "refined law"}
        curve(axes, points, "alphabet", "refined", "refined_error", **refined)
        simple: dict[str, Any] = {"color": "black", "linestyle": ":", "label": "1 − 1/α"}
        curve(axes, points, "alphabet", "simple", None, **simple)
        axes.set(title=f"α = {alpha:g}", xscale="log", xlabel=LABELS["alphabet"])
    panels[0].set_ylabel("exponent: −d ln R / d ln N")
    shared_legend(figure, panels[0], 3)
    return with_trials(figure, rows)


def price_by_ratio(rows: list[Row]) -> Figure:
    by_alpha = grouped(rows, "alpha")
    figure, panels = new_figure(1, len(by_alpha), (12.5, 4.2))
    for axes, ((alpha,), points) in zip(panels, by_alpha.items(), strict=True):
        curve(axes, points, "ratio", "price", "price_error", label="measured", **nth_style(0))
        law = {"color": COLORS[1], "linestyle": "--", "label": "predicted"}
        curve(axes, points, "ratio", "predicted_price", None, **law)
        axes.axvline(points[0]["critical_ratio"], color="black", linestyle=":", label="c*")
        axes.set(title=f"α = {alpha:g}", yscale="log", xlabel="depth ratio c = L / ln d")
        axes.set_ylabel("P (bits per symbol found)")
    shared_legend(figure, panels[0], 3)
    return with_trials(figure, rows)


def bible(rows: list[Row]) -> Figure:
    figure, (by_size, by_depth) = new_figure(1, 2, (12.5, 4.6))
    rules = grouped([row for row in rows if row["depth"] is None], "predictor")
    for index, ((name,), points) in enumerate(rules.items()):
        style = {**nth_style(index), "linestyle": "--" if name in ("braess-sauer", "lsa") else "-"}
        curve(by_size, points, "tokens", "redundancy", None, label=name, **style)
    by_size.set(title="The predictors", xscale="log", xlabel="tokens read")
    prefixes = grouped([row for row in rows if row["depth"]], "tokens")
    for index, ((tokens,), points) in enumerate(prefixes.items()):
        color, best = COLORS[index], min(points, key=lambda row: row["redundancy"])
        curve(by_depth, points, "depth", "redundancy", None, color=color, label=f"n = {tokens:,}")
        by_depth.plot(best["depth"], best["redundancy"], "o", color=color, markersize=6)
    by_depth.set(title="Each single depth, with a dot on the best", xlabel=LABELS["depth"])
    for axes in (by_size, by_depth):
        axes.set(yscale="log", ylabel="redundancy (bits per token)")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=3)
    return figure


def amplification(rows: list[Row]) -> Figure:
    """Error against sample size: a row of panels for each law, a column for each property."""
    laws, at = [law for (law,) in grouped(rows, "law")], grouped(rows, "law", "property")
    columns, size = len(_PROPERTIES), (12.5, 2.7 * len(laws) + 1)
    figure, panels = new_figure(len(laws), columns, size, sharex=True)
    for axes, (law, name) in zip(panels, product(laws, _PROPERTIES), strict=True):
        _errors_by_method(axes, at[law, name])
        axes.set_title(f"{_PROPERTIES[name]}: {law}")
    for axes in panels[-columns:]:
        axes.set_xlabel("sample size n")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.25), ncols=2)
    figure.suptitle(
        f"Root mean squared error over {rows[0]['trials']} trials, on 10,000 symbols "
        "(bars: one standard error; an exact answer has no point)"
    )
    return figure


def _errors_by_method(axes: Any, rows: Sequence[Row]) -> None:
    rivals = ({"color": c, "marker": m} for c, m in zip(_RIVAL_COLORS, MARKERS[1:], strict=False))
    thin: dict[str, Any] = {"linewidth": 1.1, "markersize": 3.5, "elinewidth": 0.8, "capsize": 0}
    for (method,), points in grouped(rows, "method").items():
        style = thin | (_METHOD_STYLES.get(method) or next(rivals))
        inexact = [row for row in points if row["rmse"] > _EXACT]
        curve(axes, inexact, "n", "rmse", "standard_error", label=method, **style)
    axes.set(xscale="log", yscale="log", ylabel=f"error ({rows[0]['unit']})")
    axes.minorticks_off()  # on 18 panels they would take most of the time to draw


_FIGURES: dict[str, Callable[[list[Row]], Figure]] = {
    "figure1": one_draw,
    "figure2": regret_by_depth,
    "figure3": symbols_found,
    "figure4": exponents,
    "figure5": price_by_ratio,
    "figure6": lambda rows: draw_simulation(rows, "loss", "above_oracle"),
    "figure7": bible,
    "amplification": amplification,
}


@house_style()
def draw_item(name: str, rows: list[Row]) -> Figure:
    return _FIGURES[name](rows)
