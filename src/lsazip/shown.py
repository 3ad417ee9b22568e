"""What a result can do in a notebook.

This is the one way up the layers: the methods belong to results, and their work to `report`,
which is loaded only when a result is shown.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import os

    from matplotlib.figure import Figure


class Shown:
    def to_pandas(self, table: str = "rows") -> Any:
        """A DataFrame of the rows, or of another `table` of the result, such as "totals"."""
        from lsazip.report import notebook

        return notebook.data_frame(self, table)

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """A figure of matplotlib's, which is also saved if a .png, .svg or .pdf `path` is given."""
        from lsazip.report import notebook

        return notebook.plot(self, path)

    def _repr_html_(self) -> str:
        from lsazip.report import notebook

        return notebook.html(self)
