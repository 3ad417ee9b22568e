"""The plot of size against speed in docs/performance.md."""

from pathlib import Path
from typing import NamedTuple

from lsazip.report.figures import COLORS, MARKERS, house_style, new_figure, save_figure

STYLES = [*zip(COLORS, MARKERS, strict=False), ("saddlebrown", "<"), ("olive", ">")]


class Point(NamedTuple):
    name: str
    bits_per_byte: float
    compress: float  # in B
    decompress: float


@house_style()
def draw_sizes(points_by_file: dict[str, list[Point]], path: Path) -> None:
    rows = (len(points_by_file) + 1) // 2
    figure, panels = new_figure(rows, 2, size=(10, 1 + 3 * rows))
    for panel, (file, points) in zip(panels, points_by_file.items(), strict=False):
        for place, point in enumerate(points):
            color, marker = STYLES[place % len(STYLES)]
            height, label = point.bits_per_byte, point.name
            panel.plot([point.compress, point.decompress], [height] * 2, color=color, linewidth=0.6)
            panel.plot(
                point.decompress, height, marker, color=color, fillstyle="none", markersize=8
            )
            panel.plot(point.compress, height, marker, color=color, label=label, markersize=8)
        panel.set(title=file, xscale="log", xlabel="CPU time (B)", ylabel="size (bits per byte)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle("Filled: compress. Open: decompress. Lower and further left is better.")
    save_figure(figure, path)
