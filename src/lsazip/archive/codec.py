"""One block of bytes to its payload and back. docs/compression.md describes the payload."""

from __future__ import annotations

from collections.abc import Callable

from lsazip._core import text_streams
from lsazip._core.bit_coder import BitCoder
from lsazip._core.byte_model import code_bytes, looks_random
from lsazip._core.layout import code_layout
from lsazip._core.lexer import parse
from lsazip._core.parsed_text import ParsedText
from lsazip._core.range_coder import Decoder, Encoder
from lsazip._core.spellings import code_spellings
from lsazip.errors import DamagedError
from lsazip.models.settings import Settings

Checkpoint = Callable[[], object]

BLOCK_SIZE = 10 << 20
AS_BYTES, AS_WORDS = 0, 1
LEAST_FOR_WORDS = 100_000  # in a smaller block, too many words are new
LENGTH_SIZE = 4


def block_size(settings: Settings) -> int:
    """The most bytes that a block holds."""
    return BLOCK_SIZE


def memory_needed(settings: Settings, size: int) -> int:
    """An upper bound on the bytes in use while a block of `size` bytes is coded, either way."""
    needed = (4 << 20) + min(200 * size, 64 << 20) + 20 * size
    if is_mix(settings):
        return needed
    from lsazip.models.block_tokens import memory_per_token

    return needed + memory_per_token(settings) * size


def compress_block(data: bytes, settings: Settings, checkpoint: Checkpoint) -> bytes | None:
    """The payload for `data`, or None if it is better stored.

    The GIL is released, and taken back many times a second to call `checkpoint`.
    """
    if len(data) > BLOCK_SIZE:
        raise ValueError(f"a block holds at most {BLOCK_SIZE:,} bytes, not {len(data):,}")
    if not data or looks_random(data):
        return None
    encoder = Encoder()
    coder = BitCoder(encoder, checkpoint)
    text = None
    if len(data) >= LEAST_FOR_WORDS or not is_mix(settings):
        text = parse(data, most_types(settings, len(data)), coder)
    coder.code_number(AS_BYTES if text is None else AS_WORDS)
    tokens = b""
    if text is None:
        code_bytes(coder, data, is_fast(settings))
    else:
        n_words, n_spaces = text_streams.code_counts(coder, text, most_types(settings, text.size))
        if is_mix(settings):
            text_streams.code_tokens(coder, text, n_words, is_fast(settings))
        else:
            from lsazip.models.block_tokens import pack_tokens

            tokens = pack_tokens(text.token_ids(), settings, checkpoint)
        code_spellings(coder, text, n_words, n_spaces, is_fast(settings))
        code_layout(coder, text, is_fast(settings))
    payload = bytes(encoder.finish())
    if not is_mix(settings):
        payload = len(payload).to_bytes(LENGTH_SIZE, "little") + payload + tokens
    return payload if len(payload) < len(data) else None


def decompress_block(
    payload: bytes, size: int, settings: Settings, checkpoint: Checkpoint
) -> bytes:
    """The `size` bytes that `payload` holds. Nonsense gives DamagedError or wrong bytes."""
    if not 0 < size <= BLOCK_SIZE:
        raise DamagedError(f"a block is damaged: it declares {size:,} bytes")
    tokens = b""
    if not is_mix(settings):
        end = LENGTH_SIZE + int.from_bytes(payload[:LENGTH_SIZE], "little")
        payload, tokens = payload[LENGTH_SIZE:end], payload[end:]
    decoder = Decoder(payload)
    coder = BitCoder(decoder, checkpoint)
    method = coder.code_number(0)
    if method == AS_BYTES:
        data = code_bytes(coder, bytes(size), is_fast(settings))
    elif method == AS_WORDS:
        text = ParsedText(size)
        n_words, n_spaces = text_streams.code_counts(coder, text, most_types(settings, size))
        if is_mix(settings):
            text_streams.code_tokens(coder, text, n_words, is_fast(settings))
        else:
            from lsazip.models.block_tokens import unpack_tokens

            ids = unpack_tokens(tokens, text.n_tokens, settings, checkpoint)
            text_streams.set_tokens(text, ids, n_words)
        code_spellings(coder, text, n_words, n_spaces, is_fast(settings))
        code_layout(coder, text, is_fast(settings))
        data = text.join()
    else:
        raise DamagedError("a block is damaged: its method is unknown")
    decoder.finish()
    return data


def is_mix(settings: Settings) -> bool:
    return settings.predictor.partition(":")[0] == "mix"


def is_fast(settings: Settings) -> bool:
    return settings.predictor == "mix:effort=fast"


def most_types(settings: Settings, size: int) -> int:
    """The most distinct tokens and gaps that a block of words may have, which bounds memory."""
    return size // 16 if is_mix(settings) else BLOCK_SIZE // 16
