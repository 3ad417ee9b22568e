"""The house style of plots. Draw inside `with house_style():`, or decorate with it."""

from __future__ import annotations

import errno
import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsazip.extras import require
from lsazip.system.new_file import write_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart, then two greys.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
PANEL_INCHES = (5.6, 3.9)
_STYLE = {
    "text.parse_math": False,  # a token or a file's name may hold dollar signs
    "text.usetex": False,
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "savefig.dpi": 150,
    "svg.fonttype": "none",  # text stays text, in the reader's own fonts
    "svg.hashsalt": "lsazip",
}
_NO_DATES: dict[str, dict[str, None]] = {
    ".svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    ".pdf": {"CreationDate": None},
}


@contextmanager
def house_style() -> Iterator[None]:
    """Our settings for matplotlib, without changing the caller's own."""
    matplotlib = require("matplotlib", "plot")
    with matplotlib.rc_context({**_STYLE, "axes.prop_cycle": matplotlib.cycler(color=COLORS)}):
        yield


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] | None = None, **options: Any
) -> tuple[Figure, list[Any]]:
    """A figure and a flat list of its axes. `options` go to `Figure.subplots`."""
    size = size or (PANEL_INCHES[0] * columns, PANEL_INCHES[1] * rows)
    with house_style():
        from matplotlib.figure import Figure

        figure = Figure(figsize=size, layout="constrained")
        # So that a notebook can show it, though pyplot has never been loaded.
        vars(figure)["_repr_png_"] = partial(render, figure, ".png", dpi=100)
        return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def check_figure_path(path: str | os.PathLike[str]) -> str:
    """The suffix of `path`. Call it before long work: it raises if no plot could be made."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise ValueError(f"a plot's name must end in .png, .svg or .pdf, unlike {os.fspath(path)}")
    if not (folder := Path(path).parent).is_dir():
        raise FileNotFoundError(errno.ENOENT, "no such folder", str(folder))
    require("matplotlib", "plot")
    return suffix


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write PNG, SVG or PDF, as the suffix of `path` says."""
    write_output(path, render(figure, check_figure_path(path)))


def render(figure: Figure, suffix: str, dpi: int | None = None) -> bytes:
    label_plainly(figure)
    output = io.BytesIO()
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(output, format=suffix[1:], metadata=_NO_DATES.get(suffix), dpi=dpi)
    return output.getvalue()


def label_plainly(figure: Figure) -> None:
    """Replace the default labels of logarithmic axes, which are written in mathtext."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() != "linear":
                _label_axis(axis)


def _label_axis(axis: Any) -> None:
    from matplotlib import ticker

    if not isinstance(axis.get_major_formatter(), ticker.LogFormatter):
        return
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log" and high < 100 * low:
        steps = (1, 2, 5) if high > 5 * low else None
        axis.set_major_locator(ticker.LogLocator(subs=steps) if steps else ticker.MaxNLocator(6))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: _plain_number(value)))
    axis.set_minor_formatter(ticker.NullFormatter())


def _plain_number(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) <= 1e6:
        return f"{value:,.7g}"
    digits, exponent = f"{value:.3e}".split("e")
    power = "10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return power if float(digits) == 1 else f"{float(digits):g}×{power}"
