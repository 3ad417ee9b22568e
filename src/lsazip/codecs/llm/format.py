"""What a payload means. Nothing here may change a bit: see docs/internals/llm.md."""

from __future__ import annotations

import re
import time
from array import array
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lsazip._core.codecs.llm.lanes import LaneCoder, code_flag
from lsazip._core.codecs.llm.scorer import CandidateScorer
from lsazip._core.codecs.llm.token_bytes import TokenBytes
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder
from lsazip._core.transformer.team import ThreadTeam
from lsazip._core.transformer.weights import TransformerWeights
from lsazip.codecs.codec import Checkpoint
from lsazip.errors import DamagedError, LsazipError
from lsazip.priors.prior import Kind, Prior
from lsazip.system.allowance import ALLOWANCE
from lsazip.system.resources import usable_cores

KIND = Kind("transformer", 1)
SCORER_KIND = Kind("scorer", 1)
SCORER_NAME = "f44daf5a5628a785dd522af9e340086d"
LEARNING_RATE = 3e-4
MOST_TOKENS = 1 << 20
MOST_LANES = 12
LEAST_LANE = 64  # tokens
PAUSE = 0.2  # seconds between checkpoints. It changes no bit


class Transformer:
    """A converted model. Threads may share it."""

    def __init__(self, prior: Prior) -> None:
        self.prior = prior.of_kind(KIND)
        self.weights, self.spellings = TransformerWeights(prior), TokenBytes(prior)


class TextForm(NamedTuple):
    """How a block differs from the text that the transformer reads."""

    crlf: bool = False  # CRLF and LF have changed places
    latin1: bool = False  # the block's bytes are the text's characters

    def text_of(self, block: bytes) -> bytes:
        text = block.decode("latin-1").encode() if self.latin1 else block
        return _swap_line_ends(text) if self.crlf else text

    def block_of(self, text: bytes) -> bytes:
        block = _swap_line_ends(text) if self.crlf else text
        try:
            return block.decode().encode("latin-1") if self.latin1 else block
        except UnicodeError:
            raise DamagedError("the block is damaged: its text is not Latin-1") from None


def _swap_line_ends(text: bytes) -> bytes:
    """Its own inverse, since a line end with several CRs stays as it is."""
    return re.sub(rb"(?<!\r)\r?\n", lambda end: b"\r\n" if len(end[0]) == 1 else b"\n", text)


class PayloadHead(NamedTuple):
    form: TextForm = TextForm()
    n_tokens: int = 1
    n_lanes: int = 1

    def code(self, coder: BitCoder) -> PayloadHead:
        """Write this head, or read one."""
        form = TextForm(*(code_flag(coder, flag) for flag in self.form))
        n_tokens = coder.code_number(self.n_tokens - 1) + 1
        n_lanes = coder.code_number(self.n_lanes - 1) + 1 if n_tokens >= 2 * LEAST_LANE else 1
        return PayloadHead(form, n_tokens, n_lanes)

    def fits(self, size: int) -> bool:
        """Whether a block of `size` bytes may have it. This bounds a decoder's time and memory."""
        most_lanes = min(max(self.n_tokens // LEAST_LANE, 1), MOST_LANES)
        return self.n_tokens <= min(2 * size, MOST_TOKENS) and self.n_lanes <= most_lanes


def working_memory(shape: Mapping[str, int], size: int) -> int:
    """An upper bound for a block of `size` bytes, beside the prior."""
    n_tokens, head = min(2 * size, MOST_TOKENS), shape["head_width"]
    slots = min(MOST_LANES * shape["window"], 2 * n_tokens + 64)
    caches = slots * shape["n_layers"] * shape["n_kv_heads"] * (2 * head + 8 + head // 8)
    inner = max(shape["width"], shape["mlp_width"], shape["n_heads"] * head)
    batch = 4 * min(n_tokens, 128) * (shape["n_tokens"] + 6 * inner)
    vectors = 4 * shape["width"] * min(n_tokens, shape["n_tokens"])
    followers = min(1000 * n_tokens, 224 << 20)
    return caches + batch + vectors + followers + 32 * n_tokens + (64 << 20)  # and the tokenizer


@cache
def _scorer_parameters() -> memoryview:
    try:
        prior = Prior.load(Path(__file__).parent / "scorer.bin", SCORER_KIND)
        if prior.name != SCORER_NAME:
            raise DamagedError(f"{prior.source} is another file")
    except (OSError, LsazipError) as error:
        message = f"a file of lsazip's is missing or changed, so install it again ({error})"
        raise LsazipError(message) from error
    return prior.array("parameters", "f")


def new_scorer() -> CandidateScorer:
    return CandidateScorer(_scorer_parameters(), LEARNING_RATE)


def code_tokens(
    coder: BitCoder,
    model: Transformer,
    scorer: CandidateScorer | None,
    tokens: array[int],
    n_lanes: int,
    most_bytes: int,
    pause: Callable[[LaneCoder], object],
) -> LaneCoder:
    """Write, read or measure `tokens`. `pause` is called after each batch, and may raise."""
    threads, report = ALLOWANCE.get()
    with ThreadTeam(min(threads, usable_cores()) if threads > 1 else 1) as team:
        parts = model.weights, model.spellings, scorer
        lanes = LaneCoder(coder, *parts, tokens, n_lanes, most_bytes, team)
        batch = 16.0  # tokens, until the speed is known
        while (done := lanes.n_done) < len(tokens):
            start = time.perf_counter()
            lanes.advance(int(min(batch, MOST_TOKENS)))
            batch = (lanes.n_done - done) * PAUSE / max(time.perf_counter() - start, 1e-6)
            report(lanes.n_done / len(tokens))
            pause(lanes)
    return lanes


def read_block(payload: bytes, model: Transformer, size: int, checkpoint: Checkpoint) -> bytes:
    """A block that was written under the limits for `size` bytes."""

    def pause(_: LaneCoder) -> None:
        checkpoint()
        decoder.check()

    coder = BitCoder(decoder := Decoder(payload), checkpoint)
    head = PayloadHead().code(coder)
    if not head.fits(size):
        raise DamagedError("the block is damaged: it has too many tokens or lanes")
    tokens = array("I", [0]) * head.n_tokens
    code_tokens(coder, model, new_scorer(), tokens, head.n_lanes, 2 * size, pause)
    return head.form.block_of(model.spellings.spell(tokens))
