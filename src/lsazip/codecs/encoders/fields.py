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
# Fields gain on numbers, and may lose a little on the rest. With more than these for each distinct
# number, a sample is coded.
SAFE_TEXT, SAFE_TEXT_IF_DEEP = 50, 5  # bytes
MOST_VALUES = 25
LEAST_SAMPLE = 24_000  # bytes
SAMPLE_SHARE = 1 / 24
NARROW_LOSS = 1.2  # on a sample, which a longer one may turn round. Only `--best` has time for it
CLEAR_WIN = 0.85  # over the rival's rate on a sample, which is worse than that on the whole
MOST_RACED = 48_000  # a plan costs so small a block enough that its rival codes it too
N_LABELS = 2  # fields at the start of a matrix's row
N_PROBES = 16  # for long repeats
PROBE_BITS = 200  # that the field codec spends on each, on average


def encode(codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> bytes | None:
    try:
        return _Contest(codec, block, kind, checkpoint).run()
    except DamagedError:  # a decoder would refuse so many columns, templates or words
        return None


class _Contest:
    def __init__(self, codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> None:
        self.codec, self.block, self.kind, self.checkpoint = codec, block, kind, checkpoint
        self.search = SEARCHES[codec.effort]
        self.draft = partial(Draft, codec, block, kind, checkpoint=checkpoint)
        self.sample_size = max(int(SAMPLE_SHARE * len(block)), LEAST_SAMPLE)

    def run(self) -> bytes | None:
        size, draft = len(self.block), self.draft(self.search)
        if draft.n_prose > MOST_PROSE * size:
            return None
        is_small, is_wide = size <= MOST_RACED, draft.is_wide
        is_categorical = draft.n_values > MOST_VALUES * draft.n_numbers
        if not (is_small or is_wide or self.is_safe(draft) or self.wins_sample()):
            return None
        if self.codec.is_deep:
            from lsazip.codecs.encoders.field_trials import count_passes, refine

            n_passes = count_passes(draft, size)
            del draft
            search, choices = refine(self.draft, n_passes, self.kind == "log")
            payload = self.draft(search).write(choices)
        else:
            payload = draft.write()
        if payload and is_wide:  # it may be a matrix, whose columns are too alike to learn apart
            folded = self.draft(self.search._replace(n_apart=N_LABELS)).write()
            payload = min(payload, folded or payload, key=len)
        if payload is None:
            return None
        is_close = not is_small and (is_wide or is_categorical) and self.is_close(payload)
        if is_small or is_close or self.has_long_repeats(payload):
            return payload if len(payload) < self.rival_size(self.block) else None
        return payload

    def is_safe(self, draft: Draft) -> bool:
        safe_text = SAFE_TEXT_IF_DEEP if self.codec.is_deep else SAFE_TEXT
        return draft.n_prose + draft.n_spelled < safe_text * draft.n_numbers

    def wins_sample(self) -> bool:
        ratio = self.ratio_on(self.sample(self.sample_size))
        if self.codec.is_deep and 1 <= ratio < NARROW_LOSS:
            ratio = self.ratio_on(self.sample(5 * self.sample_size))
        return ratio < 1

    def ratio_on(self, sample: bytes) -> float:
        payload = Draft(self.codec, sample, self.kind, self.search, self.checkpoint).write()
        return len(payload or sample) / self.rival_size(sample)

    def is_close(self, payload: bytes) -> bool:
        """Categories take many rows to learn, so only the rival codes a sample."""
        sample = self.sample(self.sample_size // 2)
        return len(payload) / len(self.block) > CLEAR_WIN * self.rival_size(sample) / len(sample)

    def has_long_repeats(self, payload: bytes) -> bool:
        """The word model gets a second copy for nothing, where fields pay for it again."""
        block = self.block
        length = max(PROBE_BITS * len(block) // (8 * len(payload)), 64)
        starts = (len(block) * (2 * probe + 1) // (2 * N_PROBES) for probe in range(N_PROBES))
        return sum(block.find(block[at : at + length]) < at for at in starts) > 1

    def sample(self, size: int) -> bytes:
        """From the middle, and from the start of a line if one is near."""
        middle = max(len(self.block) - size, 0) // 2
        start = self.block.rfind(b"\n", middle // 2, middle) + 1 or middle
        return self.block[start : start + size]

    def rival_size(self, text: bytes) -> int:
        return len(self.codec.word_model.encode(text, self.checkpoint) or text)
