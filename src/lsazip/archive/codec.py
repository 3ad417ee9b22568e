"""One block of bytes to its payload and back."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lsazip._core.codecs.mix.byte_model import code_bytes
from lsazip._core.codecs.words.layout import code_layout
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.codecs.words.spellings import code_spellings
from lsazip._core.codecs.words.streams import code_counts, code_tokens, set_tokens
from lsazip._core.encoders.lexer import parse
from lsazip._core.encoders.randomness import looks_random
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.errors import DamagedError
from lsazip.models.registry import name_of
from lsazip.models.settings import Settings
from lsazip.varint import pack_varint, unpack_varint

Checkpoint = Callable[[], None]  # called often during long work; it raises to cancel

BLOCK_SIZE = 10 << 20
AS_BYTES, AS_WORDS, AS_NOISE = range(3)  # noise is bytes, but with the effort of --fast

# Where `mix` codes bytes instead of words. Decoders do not depend on these.
LEAST_FOR_WORDS = 12_000
LEAST_NOISE_VALUES = 20
MOST_SPELLED_SHARE = 0.4
SPELLED_ALLOWANCE = 30_000  # any text starts with mostly new words
MOST_CONTROL_SHARE = 0.02
CONTROLS = bytes(range(1, 8)) + bytes(range(14, 27))  # not NUL, which pads text in a tar file


class Limits(NamedTuple):
    """What a block of words may hold. They bound a decoder's memory."""

    tokens: int
    types: int  # distinct tokens and gaps

    @classmethod
    def of(cls, settings: Settings, size: int) -> Limits:
        if _is_mix(settings):
            return cls(size // 2, min(size, size // 32 + 8192))
        return cls(size, min(size, BLOCK_SIZE // 8))


def block_size(settings: Settings) -> int:
    """The most bytes that a block holds."""
    if not _is_mix(settings):
        # Loaded now, since the last block may be coded while the interpreter shuts down.
        import lsazip.models.block_tokens  # noqa: F401
    return BLOCK_SIZE


def memory_needed(settings: Settings, size: int) -> int:
    """An upper bound on the working memory for a block of `size` bytes, either way."""
    limits = Limits.of(settings, size)
    tables = (2 << 20) + min(160 * size, (10 if _is_fast(settings) else 40) << 20)
    needed = tables + 5 * size + 9 * limits.tokens + 100 * limits.types
    if _is_mix(settings):
        return needed
    from lsazip.models.block_tokens import memory_per_token

    return needed + memory_per_token(settings) * limits.tokens


def compress_block(data: bytes, settings: Settings, checkpoint: Checkpoint) -> bytes | None:
    """The payload for `data`, or None if it is better stored.

    The GIL is released, and taken back many times a second to call `checkpoint`.
    """
    if len(data) > BLOCK_SIZE:
        raise ValueError(f"a block holds at most {BLOCK_SIZE:,} bytes, not {len(data):,}")
    if not data or looks_random(data, 256):
        return None
    encoder, fast, tokens = Encoder(), _is_fast(settings), b""
    coder = BitCoder(encoder, checkpoint)
    noise = _is_mix(settings) and looks_random(data, LEAST_NOISE_VALUES)
    text = None if noise else _as_words(data, settings, coder)
    if text is None:
        coder.code_number(AS_NOISE if noise else AS_BYTES)
        code_bytes(coder, data, fast or noise)
    else:
        coder.code_number(AS_WORDS)
        code_counts(coder, text)
        if _is_mix(settings):
            code_tokens(coder, text, fast)
        else:
            from lsazip.models.block_tokens import pack_tokens

            tokens = pack_tokens(text.token_ids(), settings, checkpoint)
        code_spellings(coder, text, fast)
        code_layout(coder, text, fast)
    prefix = b"" if _is_mix(settings) else pack_varint(len(tokens)) + tokens
    payload = prefix + encoder.finish()
    return payload if len(payload) < len(data) else None


def decompress_block(
    payload: bytes, size: int, settings: Settings, checkpoint: Checkpoint
) -> bytes:
    """The `size` bytes that `payload` holds. Nonsense gives DamagedError or wrong bytes."""
    if not 0 < size <= BLOCK_SIZE:
        raise DamagedError(f"a block is damaged: it declares {size:,} bytes")
    fast, tokens = _is_fast(settings), b""
    if not _is_mix(settings):
        length, start = unpack_varint(payload, 0)
        tokens, payload = payload[start : start + length], payload[start + length :]
    decoder = Decoder(payload)
    coder = BitCoder(decoder, checkpoint)
    method = coder.code_number(0)
    if method in (AS_BYTES, AS_NOISE):
        data = code_bytes(coder, bytes(size), fast or method == AS_NOISE)
    elif method == AS_WORDS:
        text = ParsedText(size, *Limits.of(settings, size))
        code_counts(coder, text)
        if _is_mix(settings):
            code_tokens(coder, text, fast)
        else:
            from lsazip.models.block_tokens import unpack_tokens

            set_tokens(text, unpack_tokens(tokens, text.n_tokens, settings, checkpoint))
        code_spellings(coder, text, fast)
        code_layout(coder, text, fast)
        data = text.join()
    else:
        raise DamagedError("a block is damaged: its method is unknown")
    decoder.finish()
    return data


def _as_words(data: bytes, settings: Settings, coder: BitCoder) -> ParsedText | None:
    """The block split into words, unless it should be coded as bytes."""
    if _is_mix(settings) and (len(data) < LEAST_FOR_WORDS or _looks_binary(data)):
        return None
    text = ParsedText(len(data), *Limits.of(settings, len(data)))
    if not parse(data, text, coder):
        return None
    mostly_new = text.spelled_size > MOST_SPELLED_SHARE * len(data) + SPELLED_ALLOWANCE
    return None if _is_mix(settings) and mostly_new else text


def _looks_binary(data: bytes) -> bool:
    sample = data[::61]
    return len(sample.translate(None, CONTROLS)) < (1 - MOST_CONTROL_SHARE) * len(sample)


def _is_mix(settings: Settings) -> bool:
    return name_of(settings.predictor) == "mix"


def _is_fast(settings: Settings) -> bool:
    return settings.predictor == "mix:effort=fast"
