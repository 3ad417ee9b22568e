"""Which character separates the cells of a table, be it one of texts, of counts or of ids."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

DELIMITERS = ("\t", ";", "|", ",")  # on a tie the first wins, as commas also stand in numbers


def likely_delimiters(lines: Sequence[str]) -> list[str]:
    """Those that split any of `lines`. The best gives the largest share of the rows one width."""
    shares = {delimiter: _regular_share(lines, delimiter) for delimiter in DELIMITERS}
    return sorted(filter(shares.__getitem__, shares), key=shares.__getitem__, reverse=True)


def _regular_share(lines: Sequence[str], delimiter: str) -> float:
    widths = []
    with suppress(csv.Error):
        for cells in csv.reader(lines, delimiter=delimiter):
            # The last cell of a sample may have been cut short, and the rest of its row with it.
            if "".join(cells).strip() and not cells[-1].endswith("\n"):
                widths.append(len(cells))
    regular = max(Counter(width for width in widths if width > 1).values(), default=0)
    return regular / (len(widths) or 1)
