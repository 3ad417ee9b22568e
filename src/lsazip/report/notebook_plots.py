"""The figures of results that no command plots: tokens, their costs, and an estimate."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import LsazipError
from lsazip.estimation.estimates import Estimate, estimate
from lsazip.estimation.methods import METHODS
from lsazip.report.figures import COLORS, house_style, new_figure
from lsazip.report.panels import short
from lsazip.text.tokens import Tokens

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_NAMED = 60  # tokens along an axis
_STRETCHES = 200


@house_style()
def draw_token_costs(bits: NDArray[np.float64], tokens: Sequence[str]) -> Figure:
    """A bar for each token of a short text, or else the mean of each stretch."""
    is_short = len(bits) <= MOST_NAMED
    figure, [axes] = new_figure(size=(max(5.6, 0.17 * len(bits)) if is_short else 8, 3.6))
    if is_short:
        axes.bar(range(len(bits)), bits)
        names = [short(token.replace(" ", "␣"), 16) for token in tokens]
        axes.set_xticks(range(len(bits)), names, rotation=60, ha="right", rotation_mode="anchor")
        axes.set(ylabel="Bits", title="Surprisal")
        axes.grid(axis="x", visible=False)
        return figure
    edges = np.unique(np.linspace(0, len(bits), _STRETCHES + 1).astype(np.int64))
    axes.stairs(np.add.reduceat(bits, edges[:-1]) / np.diff(edges), edges, baseline=None, lw=1.4)
    axes.set(xlabel="Position in the text (tokens)", ylabel="Bits per token, in each stretch")
    axes.set(title="Surprisal", ylim=(0, None))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    return figure


@house_style()
def draw_frequencies(tokens: Tokens) -> Figure:
    counts = np.sort(np.unique(tokens.ids, return_counts=True)[1])[::-1]
    ends = np.flatnonzero(np.diff(counts, append=0) | np.diff(counts, prepend=0))  # of level runs
    figure, [axes] = new_figure()
    axes.loglog(ends + 1, counts[ends])
    axes.set(xlabel="Rank", ylabel="Count")
    axes.set_title(f"{len(tokens):,} tokens, {len(counts):,} distinct")
    return figure


@house_style()
def draw_methods(result: Estimate) -> Figure:
    """The estimate, beside those of the other methods that can answer from the same counts."""
    values = {result.method: result.value}
    options: dict[str, Any] = {"unit": "nats" if result.unit == "nats" else "bits"}
    options |= result.parameters
    for method in METHODS[result.property] if result.profile else ():
        with suppress(LsazipError, ValueError), warnings.catch_warnings(action="ignore"):
            other = estimate(result.profile, result.property, method, **options)
            values.setdefault(method, other.value)
    names = sorted(values, key=values.__getitem__)
    figure, [axes] = new_figure(size=(5.6, 1.4 + 0.28 * len(names)))
    colors = [COLORS[1] if name == result.method else COLORS[-1] for name in names]
    axes.scatter([values[name] for name in names], range(len(names)), color=colors)
    axes.set_yticks(range(len(names)), names)
    axes.locator_params(axis="x", nbins=5)
    axes.set(xlabel=result.unit, ylim=(-0.6, len(names) - 0.4))
    axes.set_title(f"{result.property}: {result.value:,.6g} by {result.method}")
    return figure
