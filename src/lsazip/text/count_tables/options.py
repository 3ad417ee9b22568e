"""What a user may say of a table."""

from typing import NamedTuple

SUM_TOLERANCE = 1e-3  # room for probabilities that were rounded to be printed


class TableOptions(NamedTuple):
    """With None, an ambiguity is an error that names the option."""

    header: bool | None = None
    totals: bool | None = None
    decimal_mark: str | None = None


NO_OPTIONS = TableOptions()
