"""What a payload means. Nothing here may change a bit: see docs/internals/llm.md."""

from __future__ import annotations

import codecs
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
from lsazip.codecs.shipped import load_shipped
from lsazip.codecs.utf_16 import from_utf_8, to_utf_8
from lsazip.errors import DamagedError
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
MOST_GROWTH = 3  # bytes of text, and tokens, for each byte of a block
PAUSE = 0.2  # seconds between checkpoints. It changes no bit
STOP_STEPS = 256  # a batch ends at each multiple of these, however quick the machine is

UTF_8, WINDOWS_1252 = "utf-8", "windows-1252"
OTHER_ENCODINGS = WINDOWS_1252, "utf-16-le", "utf-16-be"
# As web browsers read it: Latin-1, but for these from byte 0x80 on. Python's lacks five bytes.
_WINDOWS_CHARACTERS = (
    bytes(range(0x80)).decode()
    + "\u20ac\x81\u201a\u0192\u201e\u2026\u2020\u2021\u02c6\u2030\u0160\u2039\u0152\x8d\u017d\x8f"
    + "\x90\u2018\u2019\u201c\u201d\u2022\u2013\u2014\u02dc\u2122\u0161\u203a\u0153\x9d\u017e\u0178"
    + bytes(range(0xA0, 0x100)).decode("latin-1")
)


class Transformer:
    """A converted model. Threads may share it."""

    def __init__(self, prior: Prior) -> None:
        self.prior = prior.of_kind(KIND)
        self.weights, self.spellings = TransformerWeights(prior), TokenBytes(prior)


class TextForm(NamedTuple):
    """How a block differs from the text that the transformer reads."""

    crlf: bool = False  # CRLF and LF have changed places
    encoding: str = UTF_8  # or one of OTHER_ENCODINGS

    def text_of(self, block: bytes) -> bytes:
        if self.encoding == WINDOWS_1252:
            block = codecs.charmap_decode(block, "strict", _WINDOWS_CHARACTERS)[0].encode()
        elif self.encoding != UTF_8:
            block = to_utf_8(block, self.encoding)
        return _swap_line_ends(block) if self.crlf else block

    def block_of(self, text: bytes) -> bytes:
        text = _swap_line_ends(text) if self.crlf else text
        if self.encoding != WINDOWS_1252:
            return text if self.encoding == UTF_8 else from_utf_8(text, self.encoding)
        table = codecs.charmap_build(_WINDOWS_CHARACTERS)
        try:
            return codecs.charmap_encode(text.decode(), "strict", table)[0]
        except UnicodeError:
            raise DamagedError("a block is damaged: its text is not Windows-1252") from None


def _swap_line_ends(text: bytes) -> bytes:
    """Its own inverse, since a line end with several CRs stays as it is."""
    return re.sub(rb"(?<!\r)\r?\n", lambda end: b"\r\n" if len(end[0]) == 1 else b"\n", text)


class PayloadHead(NamedTuple):
    form: TextForm = TextForm()
    n_tokens: int = 1
    n_lanes: int = 1

    def code(self, coder: BitCoder) -> PayloadHead:
        """Write this head, or read one."""
        form = TextForm(code_flag(coder, self.form.crlf), _code_encoding(coder, self.form.encoding))
        n_tokens = coder.code_number(self.n_tokens - 1) + 1
        n_lanes = coder.code_number(self.n_lanes - 1) + 1 if n_tokens >= 2 * LEAST_LANE else 1
        return PayloadHead(form, n_tokens, n_lanes)

    def fits(self, size: int) -> bool:
        """Whether a block of `size` bytes may have it. This bounds a decoder's time and memory."""
        most_lanes = min(max(self.n_tokens // LEAST_LANE, 1), MOST_LANES)
        return self.n_tokens <= _most_tokens(size) and self.n_lanes <= most_lanes


def _code_encoding(coder: BitCoder, encoding: str) -> str:
    """A flag for each encoding in turn says that it is a later one. The last needs none."""
    *earlier, last = UTF_8, *OTHER_ENCODINGS
    return next((each for each in earlier if not code_flag(coder, encoding != each)), last)


def _most_tokens(size: int) -> int:
    return min(MOST_GROWTH * size, MOST_TOKENS)


def working_memory(shape: Mapping[str, int], size: int) -> int:
    """An upper bound for a block of `size` bytes, beside the prior."""
    n_tokens, head = _most_tokens(size), shape["head_width"]
    slots = min(MOST_LANES * shape["window"], 2 * n_tokens + 64)
    caches = slots * shape["n_layers"] * shape["n_kv_heads"] * (2 * head + 8 + head // 8)
    inner = max(shape["width"], shape["mlp_width"], shape["n_heads"] * head)
    batch = 4 * min(n_tokens, 128) * (shape["n_tokens"] + 6 * inner)
    vectors = 4 * shape["width"] * min(n_tokens, shape["n_tokens"])
    followers = min(1000 * n_tokens, 224 << 20)
    return caches + batch + vectors + followers + 32 * n_tokens + (64 << 20)  # and the tokenizer


@cache
def _scorer_parameters() -> memoryview:
    prior = load_shipped(Path(__file__).parent / "scorer.bin", SCORER_KIND, SCORER_NAME)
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
        batch, stop = 16.0, STOP_STEPS * n_lanes  # in tokens. The batch then follows the speed
        while (done := lanes.n_done) < len(tokens):
            start = time.perf_counter()
            lanes.advance(int(min(batch, stop - done % stop)))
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
        raise DamagedError("a block is damaged: it has too many tokens or lanes")
    tokens = array("I", [0]) * head.n_tokens
    code_tokens(coder, model, new_scorer(), tokens, head.n_lanes, MOST_GROWTH * size, pause)
    return head.form.block_of(model.spellings.spell(tokens))
