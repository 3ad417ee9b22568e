"""Lays out the panels of a measurement's figure, each with its legend beneath it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from lsazip.report.escaping import visible
from lsazip.report.figures import PANEL_INCHES, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Panel = Callable[[Any], None]  # it draws on the axes that it is given

GREY = "#59626e"
_NAME_LENGTH = 36
_LEGEND_CHARACTERS = 78  # that fit across a panel
_HANDLE_CHARACTERS = 10
_LABEL_INCHES = 0.2  # the height of a line of a legend
_AXIS_POINTS = 34  # for the ticks and the label under the axes
_BAR_INCHES = 0.24


def draw_panels(panels: Sequence[Panel], footer: str = "") -> Figure:
    columns = min(2, len(panels))
    lines = -(-len(panels) // columns)
    figure, all_axes = new_figure(lines, columns)
    for panel, axes in zip(panels, all_axes, strict=False):
        panel(axes)
    for axes in all_axes[len(panels) :]:
        axes.remove()
    used = all_axes[: len(panels)]
    by_line = [used[start : start + columns] for start in range(0, len(used), columns)]
    heights = [max(PANEL_INCHES[1] - 1, *map(_bars_inches, line)) for line in by_line]
    legends = sum(max(map(_place_legend, line)) for line in by_line)
    used[0].get_gridspec().set_height_ratios(heights)
    figure.set_figheight(sum(heights) + lines + legends)
    if footer:
        figure.supxlabel(footer, size=9, color=GREY, wrap=True)
    return figure


def short(name: str, length: int = _NAME_LENGTH) -> str:
    name = visible(name)
    return name if len(name) <= length else f"…{name[1 - length :]}"


def _bars_inches(axes: Any) -> float:
    """A panel that lists names down its side needs room for each."""
    if not axes.yaxis_inverted():
        return 0.0
    return _BAR_INCHES * sum(1 + label.get_text().count("\n") for label in axes.get_yticklabels())


def _place_legend(axes: Any) -> float:
    """Move the legend off the curves, and return the inches that it takes."""
    from matplotlib.transforms import ScaledTranslation

    legend = axes.get_legend()
    if legend is None:
        return 0.0
    labels = [text.get_text() for text in legend.get_texts()]
    columns = max(1, _LEGEND_CHARACTERS // (max(map(len, labels)) + _HANDLE_CHARACTERS))
    below = ScaledTranslation(0, -_AXIS_POINTS / 72, axes.figure.dpi_scale_trans)
    axes.legend(
        legend.legend_handles,
        labels,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=axes.transAxes + below,
        ncols=columns,
        columnspacing=1.2,
        handlelength=3,  # enough to show a dash
    )
    return _LABEL_INCHES * -(-len(labels) // columns)
