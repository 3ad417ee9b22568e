"""From samples to a dictionary's arrays, and a fair figure for what they achieve."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence

from lsazip.codecs.one_pass.codec import DictionaryArrays
from lsazip.codecs.one_pass.trainer.fitting import DictionaryTrainer, size_of
from lsazip.codecs.one_pass.trainer.schema import likely_schemas
from lsazip.errors import InputError

LEAST_SAMPLES = 20
SAMPLES_PER_BYTE = 10  # of room: a dictionary cannot keep what more would teach it
SAMPLE_BYTES = range(4 << 20, 64 << 20)
TRIAL_BYTES = 150_000
HELD_OUT_SHARE, LATE_SHARE = 0.08, 0.22
MOST_HELD_OUT = 1000


def gather(records: Iterable[bytes], room: int, piece_size: int) -> list[bytes]:
    """As many as are of use, evenly spread and in order. A long record gives several pieces."""
    most = min(max(SAMPLES_PER_BYTE * room, SAMPLE_BYTES.start), SAMPLE_BYTES.stop)
    pieces = (
        record[start : start + piece_size]
        for record in records
        for start in range(0, len(record), piece_size)
    )
    kept: list[bytes] = []
    # By lot, since every second record would miss one of two kinds that take turns.
    size, share, draw = 0, 1.0, random.Random(0).random
    for piece in pieces:
        if draw() < share:
            kept.append(piece)
            size += len(piece) + 32  # Python's own cost of a short one
            if size > most:
                kept, share = [piece for piece in kept if draw() < 0.5], share / 2
                size = size_of(kept) + 31 * len(kept)
    if len(kept) < LEAST_SAMPLES:
        raise InputError(
            f"a dictionary needs at least {LEAST_SAMPLES} samples that are not empty, and there are"
            f" {len(kept)}: give more, ideally a thousand, or split them with --records lines"
        )
    return kept


def train(
    samples: Sequence[bytes], room: int
) -> tuple[DictionaryArrays, DictionaryArrays, Sequence[bytes]]:
    """The final arrays; those from before the last samples were learnt; and those samples.

    Later samples test what was learnt from earlier ones, since records drift, and a dictionary
    is used on records that come later still.
    """
    held_from = len(samples) - min(max(int(HELD_OUT_SHARE * len(samples)), 1), MOST_HELD_OUT)
    late_from = held_from - int(LATE_SHARE * len(samples))
    seen, late, held_out = samples[:held_from], samples[late_from:held_from], samples[held_from:]
    schema = min(likely_schemas(seen), key=lambda schema: _trial(seen, schema, room))
    trainer = DictionaryTrainer(seen, schema, room)
    trainer.fit(samples[:late_from], weigh=True)
    trainer.calibrate(late)
    trainer.fit(late)
    draft = trainer.arrays()
    trainer.fit(held_out)
    return trainer.arrays(), draft, held_out


def _trial(samples: Sequence[bytes], schema: bytes, room: int) -> int:
    few = samples[:: max(min(size_of(samples) // TRIAL_BYTES, len(samples) // LEAST_SAMPLES), 1)]
    cut = len(few) * 3 // 4
    trainer = DictionaryTrainer(few, schema, min(room, 1 << 20))
    trainer.fit(few[:cut], weigh=True)
    return trainer.cost(few[cut:])
