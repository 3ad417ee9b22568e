"""Decides whether the field codec takes a block, and writes it if so.

Its rival is the word model, which would code the whole block otherwise.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.encoders.field_drafts import Draft, Kind
from lsazip.codecs.encoders.field_search import SEARCHES
from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip.codecs.fields import Fields

MOST_PROSE = 0.8  # of a block
# Fields gain on numbers, and may lose a little on text. With more bytes of text than this for each
# distinct number, a sample decides.
SAFE_TEXT, SAFE_TEXT_IF_DEEP = 50, 5
LEAST_SAMPLE = 24_000  # bytes
SAMPLE_SHARE = 1 / 24
NARROW_LOSS = 1.2  # on a sample, which a longer one may turn round. Only `--best` has time for it
MOST_RACED = 48_000  # a plan costs so small a block enough that its rival codes it too
N_PROBES = 16  # for long repeats
PROBE_BITS = 200  # that the field codec spends on each, on average
MOST_REPEATED = 1


def encode(codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> bytes | None:
    try:
        payload = _write(codec, block, kind, checkpoint)
    except DamagedError:  # a decoder would refuse so many columns, templates or words
        return None
    if payload and (len(block) <= MOST_RACED or _has_long_repeats(block, len(payload))):
        return payload if len(payload) < _rival_size(codec, block, checkpoint) else None
    return payload


def _write(codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> bytes | None:
    draft_with = partial(Draft, codec, block, kind, checkpoint=checkpoint)
    draft = draft_with(SEARCHES[codec.effort])
    if draft.n_prose > MOST_PROSE * len(block):
        return None
    safe_text = draft.n_numbers * (SAFE_TEXT_IF_DEEP if codec.is_deep else SAFE_TEXT)
    is_doubtful = draft.n_prose + draft.n_spelled > safe_text and len(block) > MOST_RACED
    if is_doubtful and not _wins_sample(codec, block, kind, checkpoint):
        return None
    if not codec.is_deep:
        return draft.write(draft.choose())
    from lsazip.codecs.encoders.field_trials import count_passes, refine

    n_passes = count_passes(draft, len(block))
    del draft
    search, choices = refine(draft_with, n_passes)
    return draft_with(search).write(choices)


def _wins_sample(codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> bool:
    def ratio_on(size: int) -> float:
        start = block.rfind(b"\n", len(block) // 4, (len(block) - size) // 2) + 1
        sample = block[start : start + size]
        draft = Draft(codec, sample, kind, SEARCHES[codec.effort], checkpoint)
        return len(draft.write(draft.choose()) or sample) / _rival_size(codec, sample, checkpoint)

    size = max(int(SAMPLE_SHARE * len(block)), LEAST_SAMPLE)
    ratio = ratio_on(size)
    if codec.is_deep and 1 <= ratio < NARROW_LOSS:
        ratio = ratio_on(min(5 * size, len(block)))
    return ratio < 1


def _rival_size(codec: Fields, block: bytes, checkpoint: Checkpoint) -> int:
    return len(codec.word_model.encode(block, checkpoint) or block)


def _has_long_repeats(block: bytes, coded_size: int) -> bool:
    """The word model gets a second copy for nothing, where fields pay for it again."""
    length = max(PROBE_BITS * len(block) // (8 * coded_size), 64)
    starts = (len(block) * (2 * probe + 1) // (2 * N_PROBES) for probe in range(N_PROBES))
    return sum(block.find(block[at : at + length]) < at for at in starts) > MOST_REPEATED
