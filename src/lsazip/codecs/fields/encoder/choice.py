"""Decides whether the field codec takes a block, and writes it if so.

The alternative is the word model, which would code the whole block otherwise.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any, cast

from lsazip.codecs.codec import Checkpoint, Offer
from lsazip.codecs.fields.encoder.draft import Draft, Splitter
from lsazip.codecs.fields.encoder.hints import SplitterGuess, count_labels, has_compounds
from lsazip.codecs.fields.encoder.settings import SEARCHES, SearchSettings
from lsazip.codecs.fields.format import FieldsFormat
from lsazip.codecs.mix.codec import MixCodec
from lsazip.codecs.sampling import spread
from lsazip.errors import DamagedError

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
# Categories take many rows to learn. In a block of more bytes, fields may lose on the sample.
AMPLE_SIZE, AMPLE_IF_FAST = 2_000_000, 300_000
MANY_COLUMNS = 40
MOST_MATRIX_ROWS = 2000  # with more, each column has learnt enough by itself
GUESS_WIN = 0.95  # on a sample, over the word model
LOG_TIE = 1.03  # up to this, both code the block, since templates gain more from its size
COMPOUND_WIN = 0.97  # likewise, over whole fields
BYTES_PER_QUOTIENT = 250  # at most, for them to be tried
QUOTIENT_WIN = 0.97  # on a sample
N_PROBES = 16  # for long repeats
PROBE_BITS = 200  # that the field codec spends on each, on average


def offer(
    format: FieldsFormat, effort: str, block: bytes, guess: SplitterGuess, checkpoint: Checkpoint
) -> Offer | None:
    encoder = _BlockEncoder(format, effort, block, guess.splitter, checkpoint)
    try:
        return encoder.run() if guess.is_likely else encoder.run_if_ahead()
    except DamagedError:  # a decoder would refuse so many columns, templates or words
        return None


class _BlockEncoder:
    def __init__(
        self,
        format: FieldsFormat,
        effort: str,
        block: bytes,
        splitter: Splitter,
        checkpoint: Checkpoint,
    ) -> None:
        self.is_deep, self.search = format.is_deep, SEARCHES[effort]
        self.block, self.splitter, self.is_fast = block, splitter, effort == "fast"
        self.draft = partial(Draft, format, block, splitter, checkpoint=checkpoint)
        self.sample = _sample(block, splitter)
        # `--best` is too slow for trials on a sample, so the default effort stands in for it.
        if self.is_deep:
            format, effort = FieldsFormat(MixCodec("mix")), "default"
        # Several decisions ask for the same trial.
        self.sample_rate: Callable[..., float] = cache(
            partial(_own_rate, format, effort, self.sample, len(block), splitter, checkpoint)
        )
        self.word_model_rate = cache(partial(_word_model_rate, format, checkpoint))

    def run_if_ahead(self) -> Offer | None:
        """For a block that does not look like records, though it may have some."""
        ratio = self.sample_rate() / self.word_model_rate(self.sample)
        if ratio > (GUESS_WIN if self.is_fast else LOG_TIE):
            return None
        if (made := self.write(self.search, self.draft(self.search))) is None:
            return None
        # `deep` gains more from size than the word model of the sample does.
        is_clear = ratio <= GUESS_WIN and len(self.block) > SHORT_BLOCK and not self.is_deep
        return Offer(made.payload, is_clear and (made.is_final or self.is_fast))

    def run(self) -> Offer | None:
        search = self.search
        if isinstance(self.splitter, int) and has_compounds(self.sample, self.splitter):
            n_apart = count_labels(self.sample, self.splitter)
            rate = self.sample_rate(n_apart=n_apart, compound=True)
            if rate < COMPOUND_WIN * self.sample_rate():
                search = search._replace(n_apart=n_apart, compound=True)
                self.sample_rate = partial(self.sample_rate, n_apart=n_apart, compound=True)
        draft = self.draft(search)
        return self.write(search, draft) if self.is_worth_coding(draft) else None

    def write(self, search: SearchSettings, draft: Draft) -> Offer | None:
        size = len(self.block)
        if BYTES_PER_QUOTIENT * draft.n_quotients > size and self.prefers_quotients():
            search = search._replace(quotients=True)
            draft = self.draft(search)
        if self.is_deep:
            from lsazip.codecs.fields.encoder.trials import count_passes, refine

            draft.release()
            tried, choices = refine(self.draft, search, count_passes(draft), self.splitter == "log")
            payload = self.draft(tried).write(choices)
        else:
            payload = draft.write()
        if payload is None:
            return None
        if self.is_wide(draft) and draft.n_records <= MOST_MATRIX_ROWS and not search.compound:
            payload = self.as_matrix(search, payload)
        if self.is_fast and search.compound:  # runs of like cells would pass for long repeats
            return Offer(payload, self.is_sure(draft, payload))
        return Offer(payload, self.is_sure(draft, payload) and not self.has_long_repeats(payload))

    def is_worth_coding(self, draft: Draft) -> bool:
        if draft.n_prose > MOST_PROSE * draft.size:
            return (
                isinstance(self.splitter, int) and draft.size > SHORT_BLOCK and self.wins_sample()
            )
        if draft.size <= SHORT_BLOCK:
            return self.is_deep or draft.n_text <= MOST_TEXT_IF_SHORT * draft.size
        ratio = LOG_TIE if self.splitter == "log" and not self.is_fast else 1
        return self.is_wide(draft) or _is_numeric(draft) or self.wins_sample(ratio)

    def is_sure(self, draft: Draft, payload: bytes) -> bool:
        """Whether there is no need for the word model to try the block too."""
        rate = len(payload) / len(self.block)
        if self.is_deep and draft.n_prose > MOST_PROSE * draft.size:
            return False
        if len(payload) > COSTLY_VALUE * draft.n_values and rate > self.word_model_rate(
            self.sample
        ):
            return False
        if draft.size > SHORT_BLOCK:
            is_categorical = draft.n_values > MOST_VALUES * draft.n_numbers
            if (is_categorical or self.is_wide(draft)) and not self.is_clear_win(rate):
                return False
            # The word model gains more from size than spelled text does.
            return _is_numeric(draft) or self.is_wide(draft) or self.wins_sample(GUESS_WIN)
        if draft.size > TINY_BLOCK and draft.n_records >= FEW_RECORDS and _is_numeric(draft):
            return True
        # Only `deep` is so slow that it pays to ask `mix` first.
        return self.is_deep and rate < CLEAR_WIN * self.word_model_rate(self.block)

    def is_clear_win(self, rate: float) -> bool:
        """The word model also gains from size, so it must lose on the same sample too."""
        is_ample = len(self.block) > (AMPLE_IF_FAST if self.is_fast else AMPLE_SIZE)
        return rate < CLEAR_WIN * self.word_model_rate(self.sample) and (
            is_ample or self.wins_sample()
        )

    def is_wide(self, draft: Draft) -> bool:
        return isinstance(self.splitter, int) and draft.n_columns > MANY_COLUMNS

    def wins_sample(self, ratio: float = 1) -> bool:
        return self.sample_rate() < ratio * self.word_model_rate(self.sample)

    def prefers_quotients(self) -> bool:
        """Not if they follow from other columns, which takes all their digits."""
        return self.sample_rate(quotients=True) < QUOTIENT_WIN * self.sample_rate()

    def as_matrix(self, search: SearchSettings, payload: bytes) -> bytes:
        """Columns may be too alike to learn apart. One column learns quickly, so a sample tells."""
        n_apart = count_labels(self.sample, cast(int, self.splitter))
        if CLEAR_WIN * self.sample_rate(n_apart=n_apart) * len(self.block) > len(payload):
            return payload
        folded = self.draft(search._replace(n_apart=n_apart)).write()
        return min(payload, folded or payload, key=len)

    def has_long_repeats(self, payload: bytes) -> bool:
        """The word model gets a second copy for nothing, where fields pay for it again."""
        block = self.block
        length = max(PROBE_BITS * len(block) // (8 * len(payload)), 64)
        starts = (len(block) * (2 * probe + 1) // (2 * N_PROBES) for probe in range(N_PROBES))
        return sum(block.find(block[at : at + length]) < at for at in starts) > 1


def _own_rate(
    format: FieldsFormat,
    effort: str,
    sample: bytes,
    whole_size: int,
    splitter: Splitter,
    checkpoint: Checkpoint,
    **changes: Any,
) -> float:
    search = SEARCHES[effort]._replace(**changes)
    try:
        draft = Draft(format, sample, splitter, search, checkpoint)
        payload = draft.write(draft.choose(whole_size))
    except DamagedError:  # a sample has tighter limits than its block
        payload = None
    return len(payload or sample) / len(sample)


def _word_model_rate(format: FieldsFormat, checkpoint: Checkpoint, sample: bytes) -> float:
    return len(format.word_model.encode(sample, checkpoint) or sample) / len(sample)


def _is_numeric(draft: Draft) -> bool:
    return draft.n_text < SAFE_TEXT * draft.n_numbers


def _sample(block: bytes, splitter: Splitter) -> bytes:
    """A log may change from place to place. Other records are best judged in one long run."""
    size = max(int(SAMPLE_SHARE * len(block)), LEAST_SAMPLE)
    if splitter == "log":
        return spread(block, size, LEAST_SAMPLE)
    middle = max(len(block) - size, 0) // 2
    start = block.rfind(b"\n", middle // 2, middle) + 1 or middle
    return block[start : start + size]
