"""The filter that follows a block of an indexed archive, and says which words the block lacks."""

from __future__ import annotations

from typing import NamedTuple

from lsazip._core.search import word_filter
from lsazip.errors import DamagedError
from lsazip.varint import pack_varint, unpack_varint

# Decoding a block takes some sixty times what grep spends on it, so one block in 2^BITS that is
# decoded in vain costs under two per cent of a plain search.
BITS = 12
# Long s, the Kelvin sign and the Turkish i's, which grep -i may take for ASCII letters.
LIKE_ASCII = [letter.encode() for letter in "\u017f\u212a\u0130\u0131"]


class WordFilter(NamedTuple):
    lines: int
    has_like_ascii: bool
    bits: int
    n_words: int
    code: bytes

    @classmethod
    def unpack(cls, payload: bytes) -> WordFilter:
        numbers, at = [], 0
        for _ in range(4):
            number, at = unpack_varint(payload, at)
            numbers.append(number)
        return cls(numbers[0], bool(numbers[1]), numbers[2], numbers[3], payload[at:])

    def may_have_all(self, words: bytes, *, any_case: bool) -> bool:
        """False if one of `words` is surely not a whole word of the block."""
        try:
            found = word_filter.may_have_all(self.code, self.n_words, self.bits, words)
        except ValueError:
            raise DamagedError("damaged: a filter of words has impossible lengths") from None
        return found or (any_case and self.has_like_ascii)


def pack_filter(data: bytes, lines: int) -> bytes:
    """Nothing for a block that a search must see whatever its words: one whose last line goes on
    in the next, or one that makes grep call the file binary."""
    if not data.endswith(b"\n") or b"\0" in data:
        return b""
    has_like_ascii = not data.isascii() and any(letter in data for letter in LIKE_ASCII)
    n_words, code = word_filter.build(data, BITS)
    return b"".join([*map(pack_varint, (lines, has_like_ascii, BITS, n_words)), code])
