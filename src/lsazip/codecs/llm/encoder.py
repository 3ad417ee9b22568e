"""Writes a payload, unless it is going to be too long."""

from __future__ import annotations

import math

from lsazip._core.codecs.llm.lanes import LaneCoder, shortest_stream
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.llm.choices import form_of, lanes_for
from lsazip.codecs.llm.format import (
    MOST_GROWTH,
    STOP_STEPS,
    PayloadHead,
    Transformer,
    code_tokens,
    new_scorer,
)
from lsazip.codecs.llm.splitting import split

TRIAL = 2048  # tokens before the rate is first projected
FIRST_MARGIN = 0.3  # of that projection, since the lanes are cold and the mixer has learnt little


class _TooLong(Exception):
    """The payload will not be short enough."""


def write_block(
    block: bytes, model: Transformer, size: int, to_beat: float, checkpoint: Checkpoint
) -> bytes | None:
    """Under the limits for `size` bytes. None as soon as it seems not to come below `to_beat`."""

    def pause(lanes: LaneCoder) -> None:
        checkpoint()
        spent, done = lanes.n_bytes_written(), lanes.n_done
        margin = 1 + FIRST_MARGIN * math.sqrt(TRIAL / done)
        # Other pauses fall where the clock puts them, and the archive must not depend on that.
        is_due = done >= TRIAL and done % (STOP_STEPS * n_lanes) == 0
        if spent > to_beat or (is_due and spent * len(tokens) / done > to_beat * margin):
            raise _TooLong

    form = form_of(block)
    tokens = split(model, form.text_of(block), checkpoint)
    head = PayloadHead(form, len(tokens), n_lanes := lanes_for(len(block), len(tokens)))
    if not head.fits(size):
        return None
    coder = BitCoder(Encoder(), checkpoint)
    head.code(coder)
    try:
        code_tokens(coder, model, new_scorer(), tokens, n_lanes, MOST_GROWTH * size, pause)
    except _TooLong:
        return None
    payload = shortest_stream(coder)
    return payload if len(payload) < to_beat else None
