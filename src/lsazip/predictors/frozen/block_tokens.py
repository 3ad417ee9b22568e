"""The token stream of an archive's block under a count-based model.

Its first byte is the base-2 logarithm of the alphabet, or 0 if the settings give one.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING

from lsazip._core.coding.token_coder import count_numbered
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.errors import DamagedError, InputError
from lsazip.predictors.frozen.token_stream import TokenStream
from lsazip.predictors.frozen.top_list import most_frequent
from lsazip.predictors.settings import Settings

if TYPE_CHECKING:
    from typing_extensions import Buffer


def memory_per_token(settings: Settings) -> int:
    """Bytes at worst, which is when every token opens a new context of every order."""
    return 200 + 200 * settings.order


def pack_tokens(ids: Buffer, settings: Settings, checkpoint: Callable[[], None]) -> bytes:
    """`ids` are uint32, numbered by first appearance."""
    numbers = memoryview(ids).cast("B").cast("I")
    distinct, alphabet_bits = count_numbered(numbers), 0
    if settings.alphabet is None:
        # Room to spare, since text keeps bringing new words to its very end.
        alphabet_bits = min(distinct.bit_length() + 2, 32)
        settings = settings._replace(alphabet=1 << alphabet_bits)
    elif distinct > settings.alphabet:
        raise InputError(
            f"a block has {distinct:,} different tokens, more than --alphabet {settings.alphabet}"
        )
    encoder = Encoder()
    listed = most_frequent(numbers, settings) if settings.scheme[0] == "top" else ()
    TokenStream(encoder, settings, listed=listed, numbered=True).encode(numbers, checkpoint)
    return bytes([alphabet_bits]) + encoder.finish()


def unpack_tokens(
    payload: Buffer, count: int, settings: Settings, checkpoint: Callable[[], None]
) -> array[int]:
    view = memoryview(payload)
    if not view or view[0] > 32 or (view[0] == 0) == (settings.alphabet is None):
        raise DamagedError("a block's alphabet is damaged")
    settings = settings._replace(alphabet=settings.alphabet or 1 << view[0])
    decoder = Decoder(view[1:])
    ids = TokenStream(decoder, settings, most_listed=count, numbered=True).decode(count, checkpoint)
    decoder.finish()
    return ids
