"""Takes a long text to a model that reads text one passage at a time, and its bits to tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.scoring.scores import TokenBits
from lsazip.text.batches import Batch, join_batches
from lsazip.tokenizers.arrays import Ids, Places

LEAST_CHARS = 1 << 18  # of a passage that is worth cutting off

Units = tuple[Places, NDArray[np.float64]]  # where each ends, and its bits


class Excerpt(NamedTuple):
    """Some text, and the tokens that start in it."""

    text: str
    ids: Ids
    starts: Places

    def between(self, start: int, stop: int | None = None) -> Excerpt:
        first = np.searchsorted(self.starts, start)
        tokens = slice(first, None if stop is None else np.searchsorted(self.starts, stop))
        return Excerpt(self.text[start:stop], self.ids[tokens], self.starts[tokens] - start)


def joined(batches: list[Batch]) -> Excerpt:
    ids, _, text, starts = join_batches(batches)
    assert text is not None and starts is not None
    return Excerpt(text, ids, starts)


def excerpts(
    batches: Iterable[Batch], cuts: Callable[[Excerpt], Iterable[int]]
) -> Iterator[Excerpt]:
    """`cuts` gives places in a text where the model starts afresh, whatever may follow."""
    held: list[Batch] = []
    length, enough = 0, LEAST_CHARS
    for batch in batches:
        held.append(batch)
        length += len(batch.text or "")
        if length < enough:
            continue
        whole, bounds = joined(held), [0]
        for cut in cuts(whole):
            if bounds[-1] + LEAST_CHARS <= cut < length:
                bounds.append(cut)
        text, ids, starts = whole.between(bounds[-1])
        held, length = [Batch(ids, None, text, starts)], len(text)
        enough = length + length // 4  # or joining would take quadratic time
        ready = [whole.between(start, stop) for start, stop in pairwise(bounds)][::-1]
        del whole  # the model is about to need the room
        while ready:
            yield ready.pop()
    last, held = joined(held), []
    yield last


def token_bits(parts: Iterable[Excerpt], units: Callable[[Excerpt], Units]) -> Iterator[TokenBits]:
    """A unit is charged to the token of its last character. A gap is the last token's."""

    def charge(part: Excerpt) -> tuple[float, TokenBits]:
        """First the bits of what comes before its first token."""
        ends, bits = units(part)
        sums = np.bincount(np.searchsorted(part.starts, ends), bits, 1 + len(part.ids))
        return float(sums[0]), TokenBits(part.ids, sums[1:].astype(float, copy=False))

    waiting, unpaid = None, 0.0  # the next excerpt may add to the last token
    for before, found in map(charge, parts):
        unpaid += before
        if not len(found.ids):
            continue
        if waiting is None:
            found.bits[0] += unpaid
        else:
            waiting.bits[-1] += unpaid
            yield waiting
        waiting, unpaid = found, 0.0
    if waiting is not None:
        waiting.bits[-1] += unpaid
        yield waiting
