"""What a result can do in a notebook.

This is the one way up the layers: a result finds `report` by name, and only when it is shown.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import os

    from matplotlib.figure import Figure


class Shown:
    def to_pandas(self, table: str = "rows") -> Any:
        """A DataFrame of the rows, or of another `table` of the result, such as "totals"."""
        return _notebook().data_frame(self, table)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """A figure of matplotlib's, which is also saved if a .png, .svg or .pdf `path` is given."""
        figure: Figure = _notebook().plot(self, path)
        return figure

    def _repr_html_(self) -> str:
        return str(_notebook().html(self))


def _notebook() -> Any:
    return import_module("lsazip.report.notebook")
