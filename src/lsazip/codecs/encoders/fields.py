"""Decides whether the field codec takes a block, and writes it if so.

Its rival is the word model, which would code the whole block otherwise.
"""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING

from lsazip.codecs.codec import Checkpoint, Offer
from lsazip.codecs.encoders.field_drafts import Draft, Kind
from lsazip.codecs.encoders.field_search import SEARCHES, Search
from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip.codecs.fields import Fields

MOST_PROSE = 0.8  # of a block
TINY_BLOCK, SHORT_BLOCK = 8_000, 48_000  # bytes
MOST_TEXT_IF_SHORT = 0.5  # with more, the gain is a few per cent, for twice the time
# Fields gain on numbers, and may lose a little on the rest. With more than these for each distinct
# number, a sample is coded.
SAFE_TEXT = 50  # bytes
MOST_VALUES = 25
COSTLY_VALUE = 2  # bytes on average. Long numerals may repeat in ways that no format knows
FEW_RECORDS = 250  # may not repay the plan of a short block
LEAST_SAMPLE = 12_000  # bytes
SAMPLE_SHARE = 1 / 24
# Of a rate on a sample, which is worse than that on the whole. `deep` is as far ahead of `mix`.
CLEAR_WIN = 0.85
MANY_COLUMNS = 40
MOST_MATRIX_ROWS = 500  # with more, each column has learnt enough by itself
N_LABELS = 2  # fields at the start of a matrix's row
BYTES_PER_QUOTIENT = 250  # at most, for them to be tried
QUOTIENT_WIN = 0.97  # on a sample
N_PROBES = 16  # for long repeats
PROBE_BITS = 200  # that the field codec spends on each, on average


def offer(codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> Offer | None:
    try:
        return _Contest(codec, block, kind, checkpoint).run()
    except DamagedError:  # a decoder would refuse so many columns, templates or words
        return None


class _Contest:
    def __init__(self, codec: Fields, block: bytes, kind: Kind, checkpoint: Checkpoint) -> None:
        self.codec, self.block, self.kind, self.checkpoint = codec, block, kind, checkpoint
        self.draft = partial(Draft, codec, block, kind, checkpoint=checkpoint)
        self.sample = _middle(block, max(int(SAMPLE_SHARE * len(block)), LEAST_SAMPLE))
        # Several decisions ask for the same trial.
        sampler = codec.sampler
        self.sample_rate = cache(
            partial(_own_rate, sampler, self.sample, len(block), kind, checkpoint)
        )
        self.rival_rate = cache(partial(_rival_rate, sampler, checkpoint))

    def run(self) -> Offer | None:
        size, search = len(self.block), SEARCHES[self.codec.effort]
        draft = self.draft(search)
        if not self.is_worth_coding(draft):
            return None
        if BYTES_PER_QUOTIENT * draft.n_quotients > size and self.prefers_quotients():
            search = search._replace(quotients=True)
            draft = self.draft(search)
        if self.codec.is_deep:
            from lsazip.codecs.encoders.field_trials import count_passes, refine

            draft.release()
            tried, choices = refine(self.draft, search, count_passes(draft), self.kind == "log")
            payload = self.draft(tried).write(choices)
        else:
            payload = draft.write()
        if payload is None:
            return None
        if self.is_wide(draft) and draft.n_records <= MOST_MATRIX_ROWS:
            payload = self.as_matrix(search, payload)
        return Offer(payload, self.is_sure(draft, payload) and not self.has_long_repeats(payload))

    def is_worth_coding(self, draft: Draft) -> bool:
        if draft.n_prose > MOST_PROSE * draft.size:
            return False
        if draft.size <= SHORT_BLOCK:
            return self.codec.is_deep or draft.n_text <= MOST_TEXT_IF_SHORT * draft.size
        return self.is_wide(draft) or _is_numeric(draft) or self.wins_sample()

    def is_sure(self, draft: Draft, payload: bytes) -> bool:
        """Whether the rival can be spared the block."""
        rate = len(payload) / len(self.block)
        if len(payload) > COSTLY_VALUE * draft.n_values and rate > self.rival_rate(self.sample):
            return False
        if draft.size > SHORT_BLOCK:
            # Categories take many rows to learn, so only the rival codes a sample.
            is_categorical = draft.n_values > MOST_VALUES * draft.n_numbers
            is_plain = not (is_categorical or self.is_wide(draft))
            return is_plain or rate < CLEAR_WIN * self.rival_rate(self.sample)
        if draft.size > TINY_BLOCK and draft.n_records >= FEW_RECORDS and _is_numeric(draft):
            return True
        # Only `deep` is so slow that it pays to ask `mix` first.
        return self.codec.is_deep and rate < CLEAR_WIN * self.rival_rate(self.block)

    def is_wide(self, draft: Draft) -> bool:
        return isinstance(self.kind, int) and draft.n_columns > MANY_COLUMNS

    def wins_sample(self) -> bool:
        return self.sample_rate() < self.rival_rate(self.sample)

    def prefers_quotients(self) -> bool:
        """Not if they follow from other columns, which takes all their digits."""
        return self.sample_rate(quotients=True) < QUOTIENT_WIN * self.sample_rate()

    def as_matrix(self, search: Search, payload: bytes) -> bytes:
        """Columns may be too alike to learn apart. One column learns quickly, so a sample tells."""
        if CLEAR_WIN * self.sample_rate(n_apart=N_LABELS) * len(self.block) > len(payload):
            return payload
        folded = self.draft(search._replace(n_apart=N_LABELS)).write()
        return min(payload, folded or payload, key=len)

    def has_long_repeats(self, payload: bytes) -> bool:
        """The word model gets a second copy for nothing, where fields pay for it again."""
        block = self.block
        length = max(PROBE_BITS * len(block) // (8 * len(payload)), 64)
        starts = (len(block) * (2 * probe + 1) // (2 * N_PROBES) for probe in range(N_PROBES))
        return sum(block.find(block[at : at + length]) < at for at in starts) > 1


def _own_rate(
    codec: Fields,
    sample: bytes,
    whole_size: int,
    kind: Kind,
    checkpoint: Checkpoint,
    n_apart: int = Search().n_apart,
    quotients: bool = False,
) -> float:
    search = SEARCHES[codec.effort]._replace(n_apart=n_apart, quotients=quotients)
    try:
        draft = Draft(codec, sample, kind, search, checkpoint)
        payload = draft.write(draft.choose(whole_size))
    except DamagedError:  # a sample has tighter limits than its block
        payload = None
    return len(payload or sample) / len(sample)


def _rival_rate(codec: Fields, checkpoint: Checkpoint, sample: bytes) -> float:
    return len(codec.word_model.encode(sample, checkpoint) or sample) / len(sample)


def _is_numeric(draft: Draft) -> bool:
    return draft.n_text < SAFE_TEXT * draft.n_numbers


def _middle(block: bytes, size: int) -> bytes:
    """From the start of a line if one is near."""
    middle = max(len(block) - size, 0) // 2
    start = block.rfind(b"\n", middle // 2, middle) + 1 or middle
    return block[start : start + size]
