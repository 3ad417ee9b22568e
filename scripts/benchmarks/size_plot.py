"""The plot of size against speed, with a panel for each direction."""

from pathlib import Path
from typing import NamedTuple

from matplotlib.ticker import FuncFormatter

from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure, save_figure

OURS = "lsazip"


class Point(NamedTuple):
    program: str
    level: str
    size: float  # as a share of the size under xz -6
    compress: float  # in MB/s
    decompress: float


@house_style()
def draw_sizes(points: list[Point], title: str, path: Path) -> None:
    """A line joins the levels of each program."""
    figure, panels = new_figure(1, 2, size=(11, 4.6), sharey=True)
    programs = dict.fromkeys(point.program for point in points)
    for panel, way in zip(panels, ("compress", "decompress"), strict=True):
        for program, color, marker in zip(programs, COLORS, MARKERS, strict=False):
            own = [point for point in points if point.program == program]
            places = [(getattr(point, way), point.size) for point in own]
            is_ours = program == OURS
            style = {"markersize": 8 if is_ours else 5, "linewidth": 2 if is_ours else 1}
            panel.plot(
                *zip(*places, strict=True), marker=marker, color=color, label=program, **style
            )
            for point, place in zip(own, places, strict=True):
                panel.annotate(
                    point.level if len(own) > 1 else f"{program} {point.level}",
                    place,
                    xytext=(2, -14) if is_ours else (-5, 4 if len(own) > 1 else -10),
                    textcoords="offset points",
                    ha="left" if is_ours else "right",
                    color=color,
                    fontsize=9,
                )
        panel.set(title=f"{way.capitalize()}ing", xscale="log", xlabel="MB/s on one thread")
        panel.xaxis.set_major_formatter(FuncFormatter(lambda speed, _: f"{speed:,g}"))
        panel.margins(x=0.12, y=0.1)
    panels[0].set(ylabel="size, as a share of xz -6")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=8)
    figure.suptitle(f"{title}. Lower and further right is better.")
    save_figure(figure, path)
