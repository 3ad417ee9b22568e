"""Blocks in UTF-16, which the models read as UTF-8."""

from __future__ import annotations

from lsazip.errors import DamagedError

N_UNITS = 4096  # in a sample
UNITS_PER_SPACE = 400  # at most. Even Chinese has line ends
UNITS_PER_CONTROL = 100  # at least
_CONTROLS = bytes([*range(9), *range(14, 27)])


def utf_16_encoding(data: bytes) -> str | None:
    """Text has white space, with a zero on the same side each time, and few control characters."""
    if data.find(0, 0, 4 * N_UNITS) < 0:
        return None
    step = 2 * (len(data) // (2 * N_UNITS) | 1)
    even, odd = data[:-1:step], data[1::step]
    for encoding, lows, highs in ("utf-16-le", even, odd), ("utf-16-be", odd, even):
        latin = bytes(low for low, high in zip(lows, highs, strict=True) if not high)
        n_spaces = len(latin) - len(latin.translate(None, b" \t\r\n,"))
        n_controls = len(latin) - len(latin.translate(None, _CONTROLS))
        if n_controls * UNITS_PER_CONTROL < len(lows) <= n_spaces * UNITS_PER_SPACE:
            return encoding
    return None


def to_utf_8(data: bytes, encoding: str) -> bytes:
    """Any whole units convert, since a lone surrogate takes three bytes."""
    return data.decode(encoding, "surrogatepass").encode(errors="surrogatepass")


def from_utf_8(text: bytes, encoding: str) -> bytes:
    try:
        return text.decode(errors="surrogatepass").encode(encoding, "surrogatepass")
    except UnicodeError:
        raise DamagedError("a block is damaged: its text is not UTF-8") from None
