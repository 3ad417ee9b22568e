"""The figures of the LSA paper, each drawn from the rows of its item."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lsazip.report.amplification_plot import draw_amplification
from lsazip.report.curves import (
    LABELS,
    curve,
    draw_simulation,
    grouped,
    nth_style,
    shared_legend,
    with_trials,
)
from lsazip.report.figures import COLORS, house_style, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows = list[dict[str, Any]]
SHOWN_DEPTHS = (1, 2, 5, 12, 30)
_MIXTURE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 2.2, "zorder": 3}


@house_style()
def one_draw(rows: Rows) -> Figure:
    laws = grouped(rows, "panel")
    figure, panels = new_figure(1, len(laws), (12.5, 2.9), sharey=True)
    for axes, ((name,), law) in zip(panels, laws.items(), strict=True):
        heights = [row["probability"] for row in law]
        axes.bar([row["symbol"] for row in law], heights, color=COLORS[axes is panels[-1]])
        axes.set(title=name, xlabel="symbol")
    panels[0].set_ylabel("probability")
    return figure


@house_style()
def regret_by_depth(rows: Rows) -> Figure:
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


@house_style()
def symbols_found(rows: Rows) -> Figure:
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


@house_style()
def exponents(rows: Rows) -> Figure:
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


@house_style()
def price_by_ratio(rows: Rows) -> Figure:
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


@house_style()
def bible(rows: Rows) -> Figure:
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


FIGURES: dict[str, Callable[[Rows], Figure]] = {
    "figure1": one_draw,
    "figure2": regret_by_depth,
    "figure3": symbols_found,
    "figure4": exponents,
    "figure5": price_by_ratio,
    "figure6": lambda rows: draw_simulation(rows, "loss", "above_oracle"),
    "figure7": bible,
    "amplification": draw_amplification,
}
