"""A figure that a notebook can show, though pyplot has never been loaded."""

from matplotlib.figure import Figure

from lsazip.report.figures import render


class ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        return render(self, ".png", dpi=100)
