"""The figure of `smooth`: the counts of counts, and how the smoothed law compares with the data."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from lsazip.estimation.good_turing import averaged_sizes
from lsazip.estimation.smoothing import Smoothed
from lsazip.estimation.species import RARE
from lsazip.report.curves import shared_legend
from lsazip.report.escaping import visible
from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lsazip.estimation.held_out import HeldOut

_WIDEST_RATIO = 5


@house_style()
def draw_smoothing(results: Sequence[Smoothed], held_out: HeldOut | None, title: str) -> Figure:
    """Predictions are set against the held-out text if there is one, or else the sample itself."""
    figure, (raw, averaged, frequencies, ratios) = new_figure(2, 2)
    figure.suptitle(visible(title))
    _draw_sizes(raw, averaged, results)
    profile = results[0].profile
    counts, sizes = np.append(0, profile.counts), np.append(1, profile.sizes)
    if held_out is None:
        tokens, shares, where = profile.tokens, counts * sizes / profile.tokens, "the sample"
    else:
        tokens, shares, where = held_out.tokens, held_out.shares, "the held-out text"
    rare = (counts <= RARE) & (shares > 0)
    observed = tokens * shares / sizes
    for result, color, marker in zip(results, cycle(COLORS), cycle(MARKERS)):
        style: dict[str, Any] = {"color": color, "marker": marker, "label": visible(result.method)}
        style["zorder"] = 3 if result is results[0] else 2
        masses = result.class_masses
        shown = (counts > 0) & (masses > 0) & (shares > 0)
        predicted = tokens * masses / sizes
        frequencies.plot(observed[shown], predicted[shown], ls="", ms=2.5, alpha=0.6, **style)
        shown = rare & (masses > 0)
        ratios.plot(counts[shown], masses[shown] / shares[shown], linewidth=1.1, **style)
    frequencies.set(xscale="log", yscale="log", title=f"Mean count of a symbol in {where}")
    frequencies.set(xlabel="observed", ylabel="predicted")
    frequencies.axline((1, 1), (10, 10), color=COLORS[-1], linewidth=0.8, zorder=0)
    ratios.axhline(1, color=COLORS[-1], linewidth=0.8, zorder=0)
    ratios.set(yscale="log", title="The rare symbols", xticks=counts[rare])
    low, high = ratios.get_ylim()
    if held_out is not None:  # one wild method would flatten all the others
        ratios.set_ylim(max(low, 1 / _WIDEST_RATIO), min(high, _WIDEST_RATIO))
    ratios.set(xlabel="count r in the sample", ylabel="predicted / observed")
    shared_legend(figure, ratios, 5)
    return figure


def _draw_sizes(raw: Any, averaged: Any, results: Sequence[Smoothed]) -> None:
    profile = results[0].profile
    dots = {"linestyle": "", "marker": "o", "markersize": 2.5, "color": COLORS[-2]}
    raw.loglog(profile.counts, profile.sizes, **dots)
    raw.set(title="Symbols with each count", xlabel="count r", ylabel="nᵣ")
    averaged.loglog(profile.counts, averaged_sizes(profile), **dots)
    averaged.set(title="The same, averaged over the gaps", xlabel="count r", ylabel="Zᵣ")
    if fit := next((result.details for result in results if "slope" in result.details), None):
        ends = profile.counts[[0, -1]]
        line = np.exp(fit["intercept"] + fit["slope"] * np.log(ends))
        averaged.plot(ends, line, color=COLORS[0])
        averaged.set_title(f"Averaged over the gaps: fitted slope {fit['slope']:.3f}")
