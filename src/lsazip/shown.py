"""What a result can do in a notebook.

Results depend on no code that draws them. The package says which module does that, and it is loaded
only when a result is shown.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

import lsazip

if TYPE_CHECKING:
    import os

    from matplotlib.figure import Figure


class Shown:
    def to_pandas(self, table: str = "rows") -> Any:
        """A DataFrame of the rows, or of another `table` of the result, such as "totals"."""
        return import_module(lsazip._DISPLAY).data_frame(self, table)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """A figure of matplotlib's, which is also saved if a .png, .svg or .pdf `path` is given."""
        figure: Figure = import_module(lsazip._DISPLAY).plot(self, path)
        return figure

    def _repr_html_(self) -> str:
        return str(import_module(lsazip._DISPLAY).html(self))
