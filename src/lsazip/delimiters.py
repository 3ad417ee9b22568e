"""Which character separates the cells of a table, be it one of texts, of counts or of ids."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from contextlib import suppress

DELIMITERS = ("\t", ";", "|", ",")  # on a tie the first wins, as commas also stand in numbers


def likely_delimiters(lines: Sequence[str]) -> list[str]:
    """Those that split any of `lines`. The one that splits the largest share of rows is first."""
    shares = {
        delimiter: max(_split_share(lines, delimiter, quote) for quote in ('"', None))
        for delimiter in DELIMITERS
    }
    return sorted(filter(shares.__getitem__, shares), key=shares.__getitem__, reverse=True)


def _split_share(lines: Sequence[str], delimiter: str, quote: str | None) -> float:
    """Without a `quote`, quotation marks are plain text, as a script may print them."""
    are_split = []
    with suppress(csv.Error):
        for cells in csv.reader(lines, delimiter=delimiter, quotechar=quote):
            # The last cell of a sample may have been cut short, and the rest of its row with it.
            if "".join(cells).strip() and not cells[-1].endswith("\n"):
                are_split.append(len(cells) > 1)
    return sum(are_split) / (len(are_split) or 1)
