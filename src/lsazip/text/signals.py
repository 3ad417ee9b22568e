"""What tells prose from junk beside its cost under a model. Junk is often easy to predict."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lsazip._core.tokenize.signals import SignalMeter

SIGNALS = ("repetition", "words", "fragments")
_meter = cache(SignalMeter)


def signals(texts: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """Three shares for each text.

    repetition: of its runs of five words, those that it has had before, with all digits alike.
    words: of its visible characters, the letters of words, unlike those of os.path or 7f3a.
    fragments: of its words, those on lines of up to five that end without punctuation, as in menus.
    """
    rows = np.empty((len(texts), len(SIGNALS)))
    _meter().measure(tuple(texts), rows)
    return dict(zip(SIGNALS, rows.T, strict=True))
