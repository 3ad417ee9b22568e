"""Keeps the cheapest share of records, exactly, in memory that does not grow with their number."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.filtering.thresholds import FIGURES, REASONS, Figures
from lsazip.scoring.loop import AnyTexts

_READ_RECORDS = 1 << 16
_DIGIT_BITS = 16


class Cutoff(NamedTuple):
    """Records stay if their `figure` sorts below `key`. So do the first `n_ties` that equal it."""

    figure: str
    key: int
    n_ties: int

    def mark(self, figures: Figures) -> Cutoff:
        """Give a reason to the records that do not stay. Returns the cutoff for later ones."""
        places = np.flatnonzero(figures["reason"] == 0)
        keys = _keys(figures, self.figure)
        ties = places[keys == np.uint64(self.key)]
        figures["reason"][places[keys > np.uint64(self.key)]] = REASONS.index("rank")
        figures["reason"][ties[self.n_ties :]] = REASONS.index("rank")
        return self._replace(n_ties=max(self.n_ties - len(ties), 0))


def check_share(share: float) -> None:
    if isinstance(share, str):
        raise TypeError(f"keep_best takes a number such as 0.3, not {share!r}")
    if not 0 < share <= 1:
        raise ValueError(f"--keep-best takes a share such as 0.3 or 30%, not {share:g}")


def find_cutoff(read: Callable[[], Iterable[Figures]], figure: str, share: float) -> Cutoff:
    """A radix selection, which calls `read` for all the figures once for each digit."""
    key, wanted = 0, None
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        counts = np.zeros(1 << _DIGIT_BITS, np.int64)
        for figures in read():
            digits = _keys(figures, figure) >> np.uint64(shift)
            digits = digits[digits >> np.uint64(_DIGIT_BITS) == np.uint64(key)].astype(np.uint16)
            np.add.at(counts, digits, 1)
        sums = counts.cumsum()
        wanted = int(share * sums[-1] + 0.5) if wanted is None else wanted
        digit = int(sums.searchsorted(wanted))
        key, wanted = key << _DIGIT_BITS | digit, wanted - int(sums[digit] - counts[digit])
    return Cutoff(figure, key, wanted or 0)


def cutoffs_by_file(paths: Sequence[Path], figure: str, share: float) -> list[Cutoff]:
    """For files of figures that are ranked together."""
    cutoff = find_cutoff(lambda: (x for path in paths for x in _stored(path)), figure, share)
    cutoffs = []
    for path in paths:
        cutoffs.append(cutoff)
        for figures in _stored(path):
            cutoff = cutoff.mark(figures)
    return cutoffs


def replay(
    batches: Iterable[AnyTexts], path: Path, cutoff: Cutoff
) -> Iterator[tuple[AnyTexts, Figures]]:
    """The records again, with the figures that the first pass has left at `path`."""
    changed = InputError("the input changed between the two passes of --keep-best")
    with path.open("rb") as file:
        for batch in batches:
            figures = np.frombuffer(
                bytearray(file.read(len(batch.texts) * FIGURES.itemsize)), FIGURES
            )
            if len(figures) < len(batch.texts):
                raise changed
            cutoff = cutoff.mark(figures)
            yield batch, figures
        if file.read(1):
            raise changed


def _stored(path: Path) -> Iterator[Figures]:
    with path.open("rb") as file:
        for data in iter(partial(file.read, _READ_RECORDS * FIGURES.itemsize), b""):
            yield np.frombuffer(bytearray(data), FIGURES)


def _keys(figures: Figures, figure: str) -> NDArray[np.uint64]:
    """Integers that sort as the figure does, for the records that are left. NaN comes last."""
    values = figures[figure][figures["reason"] == 0]
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    return np.where(bits >> np.uint64(63), ~bits, bits | np.uint64(1 << 63))
