"""Takes a text through a model that reads text, and shares the bits among the run's tokens."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.models.model import Model
from lsazip.profile import Floats
from lsazip.scoring.loop import Scored, evaluate
from lsazip.text.batches import Batch, join_batches
from lsazip.text.reading import Held
from lsazip.tokenizers.arrays import Ids, Places, as_lines, code_points, lengths_of
from lsazip.tokenizers.scanned import is_space
from lsazip.tokenizers.tokenizer import END

LEAST_CHARS = 1 << 18  # of a passage that is worth cutting off
_BITS, _LAYOUT_BITS = 0, 1


class Charged(NamedTuple):
    """Consecutive tokens, with the costs that `TextMeter.feed` takes."""

    ids: Ids
    costs: Floats


class _Passage(NamedTuple):
    """Whole records, or one stretch of a text, and the run's tokens that start in them."""

    texts: list[str]
    ids: Ids
    starts: Places
    numbers: Sequence[int] = (1,)
    file: Held = Held("", b"")


def charged(
    model: Model, batches: Iterable[Batch], *, records: bool, adapt: bool, per_byte: bool
) -> Iterator[Charged]:
    """It holds no more text than the model reads at once. The batches must hold their text."""
    passages = map(_as_records, batches) if records else _passages(batches, model)
    scored = evaluate(model, passages, spans=True, per_byte=per_byte, ended=records, adapt=adapt)
    waiting: Charged | None = None  # the next passage may add to its last token
    carried: Floats | float = 0.0  # for the next token, whichever passage has it
    for ids, costs in map(_charge, scored):
        if waiting is not None:
            waiting.costs[:, -1] += costs[:, 0]
        costs[:, 1] += carried + costs[:, 0] * (waiting is None)
        carried = costs[:, -1]
        if len(ids):
            if waiting is not None:
                yield waiting
            waiting = Charged(ids, costs[:, 1:-1])
    if waiting is not None:
        waiting.costs[:, -1] += carried
        yield waiting


def _as_records(batch: Batch) -> _Passage:
    """The last may be cut short, by a prefix."""
    assert batch.text is not None and batch.starts is not None
    ends = batch.starts[batch.ids == END].tolist()
    ends += [] if batch.ids[-1:] == END else [len(batch.text)]
    texts = [batch.text[start + 1 : end] for start, end in pairwise([-1, *ends])]
    return _Passage(texts, batch.ids, batch.starts, batch.numbers)


def _passages(batches: Iterable[Batch], model: Model) -> Iterator[_Passage]:
    """A text, cut only where the model starts afresh."""
    held: list[Batch] = []
    length, enough = 0, LEAST_CHARS
    for batch in batches:
        held.append(batch)
        length += len(batch.text or "")
        if length < enough:
            continue
        whole, bounds = join_batches(held), [0]
        for cut in model.fresh_starts(whole.text or ""):
            if bounds[-1] + LEAST_CHARS <= cut < length:
                bounds.append(cut)
        (text,), ids, starts, *_ = _between(whole, bounds[-1], None)
        held, length = [Batch(ids, None, text, starts)], len(text)
        enough = length + length // 4  # or joining would take quadratic time
        ready = [_between(whole, start, stop) for start, stop in pairwise(bounds)][::-1]
        del whole  # the model is about to need the room
        while ready:
            yield ready.pop()
    last, held = _between(join_batches(held), 0, None), []
    yield last


def _between(batch: Batch, start: int, stop: int | None) -> _Passage:
    assert batch.text is not None and batch.starts is not None
    first = np.searchsorted(batch.starts, start)
    tokens = slice(first, None if stop is None else np.searchsorted(batch.starts, stop))
    return _Passage([batch.text[start:stop]], batch.ids[tokens], batch.starts[tokens] - start)


def _charge(scored: Scored[_Passage]) -> Charged:
    """The costs have a column more at each end, for the tokens before and after the passage.

    One of the model's tokens is charged to the token of its last visible character. White space
    that is no token is layout, and is charged to the token that follows it.
    """
    (texts, ids, starts, *_), spans = scored.batch, scored.spans
    assert spans is not None
    layout_bits = np.zeros(len(spans.bits)) if spans.layout_bits is None else spans.layout_bits
    costs = np.vstack([spans.bits, layout_bits, *(() if scored.unpaid is None else scored.unpaid)])
    if len(spans.ids) and spans.ids[-1] == END and ids[-1] != END:
        costs[:, -1] = 0  # a prefix has cut the record short
    if np.array_equal(spans.starts, starts):
        return Charged(ids, np.pad(costs, [(0, 0), (1, 1)]))
    text = as_lines(texts)
    nexts = np.append(spans.starts, len(text) - 1)[1:] * (spans.ids != END)
    ends = np.maximum(nexts, spans.starts + 1)
    last = _last_visible(text)[ends - 1]
    is_blank = last < spans.starts
    owners = np.searchsorted(starts, np.where(is_blank, ends - 1, last), "right")
    is_layout = is_blank.copy()
    is_layout[is_blank] = owners[is_blank] == np.searchsorted(starts, spans.starts[is_blank])
    if len(ids):  # what the run's tokenizer drops at the start of a record is not the last one's
        is_layout |= (ids[owners - 1] == END) & (starts[owners - 1] < spans.starts)
    costs[_LAYOUT_BITS, is_layout] += costs[_BITS, is_layout]
    costs[_BITS, is_layout] = 0
    sums = [np.bincount(owners + is_layout, row, len(ids) + 2) for row in costs]
    return Charged(ids, np.array(sums, float))


def _last_visible(text: str) -> NDArray[np.int32]:
    """For each character, the last place up to it that holds no white space, or else -1."""
    codes = code_points(text)
    is_blank = codes <= ord(" ")
    wide = np.flatnonzero(codes > 0x7F)
    is_blank[wide] = lengths_of(codes[wide], is_space)
    places = np.arange(len(codes), dtype=np.int32)
    places[is_blank] = -1
    return np.maximum.accumulate(places, out=places)
