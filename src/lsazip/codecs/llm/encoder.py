"""The encoder's choices: the form of the text, the number of lanes, and when to give up."""

from __future__ import annotations

import math
import re
from collections import Counter

from lsazip._core.codecs.llm.lanes import LaneCoder, shortest_stream
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.llm.format import (
    LEAST_LANE,
    MOST_LANES,
    PayloadHead,
    TextForm,
    Transformer,
    code_tokens,
    new_scorer,
)
from lsazip.codecs.llm.splitting import split

BYTES_PER_LANE = 1 << 14  # a lane's cold start costs 25 bytes, or about 1% of what these come to
TRIAL = 2048  # tokens before the first verdict
BENEFIT_OF_DOUBT = 0.3  # at that point, since the lanes are cold and the mixer has learnt little


class _Outdone(Exception):
    """The payload will not be short enough."""


def form_of(block: bytes) -> TextForm:
    crlf = 2 * block.count(b"\r\n") > block.count(b"\n")
    text = block.decode(errors="surrogateescape")
    n_invalid = len(re.sub("[^\udc80-\udcff]+", "", text))
    n_valid = len(text) - len(text.encode("ascii", "ignore")) - n_invalid  # beyond ASCII
    return TextForm(crlf, latin1=n_invalid > n_valid)


def lanes_for(size: int, n_tokens: int) -> int:
    return max(min(size // BYTES_PER_LANE, n_tokens // LEAST_LANE, MOST_LANES), 1)


def is_binary(block: bytes) -> bool:
    """Control characters are 11% of random bytes, and half of UTF-16. Text has hardly any."""
    controls = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
    return len(block) - len(block.translate(None, controls)) > 8 + len(block) // 20


def is_noise(block: bytes, to_beat: int) -> bool:
    """Whether contexts were of no help to --best, as in base64. A trial of that would last long,
    since the transformer does only a little worse."""
    bits = sum(n * math.log2(len(block) / n) for n in Counter(block).values())
    return len(block) > BYTES_PER_LANE and to_beat > 0.97 * bits / 8


def write_block(
    block: bytes, model: Transformer, size: int, to_beat: float, checkpoint: Checkpoint
) -> bytes | None:
    """Under the limits for `size` bytes. None as soon as it seems not to come below `to_beat`."""

    def pause(lanes: LaneCoder) -> None:
        checkpoint()
        spent, done = lanes.n_bytes_written(), lanes.n_done
        doubt = 1 + BENEFIT_OF_DOUBT * math.sqrt(TRIAL / done)
        if spent > to_beat or (done >= TRIAL and spent * len(tokens) / done > to_beat * doubt):
            raise _Outdone

    form = form_of(block)
    tokens = split(model, form.text_of(block), checkpoint)
    head = PayloadHead(form, len(tokens), n_lanes := lanes_for(len(block), len(tokens)))
    if not head.fits(size):
        return None
    coder = BitCoder(Encoder(), checkpoint)
    head.code(coder)
    try:
        code_tokens(coder, model, new_scorer(), tokens, n_lanes, 2 * size, pause)
    except _Outdone:
        return None
    payload = shortest_stream(coder)
    return payload if len(payload) < to_beat else None
