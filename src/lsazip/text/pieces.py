"""Cuts a text into pieces that can be tokenised one at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from lsazip.errors import LimitError
from lsazip.text.decoding import TextStream
from lsazip.tokenizers.patterns import unicode_pattern

PIECE_CHARS = 1 << 18
MAX_TOKEN_CHARS = 1 << 24
_AROUND_CHARS = 512  # on each side of a cut, to judge it by
_TRIES = 32  # for each pattern


def read_pieces(
    text: TextStream, cuts: Sequence[str], can_cut: Callable[[str, str], bool]
) -> Iterator[str]:
    """All of `text`, cut only before a match of one of `cuts`, where `can_cut(before, after)`."""
    rest = text.read(PIECE_CHARS)
    while more := text.read(PIECE_CHARS):
        for place in _places(rest, cuts):
            after = rest[place : place + _AROUND_CHARS] + more[:_AROUND_CHARS]
            if can_cut(rest[max(0, place - _AROUND_CHARS) : place], after[:_AROUND_CHARS]):
                yield rest[:place]
                rest = rest[place:]
                break
        if len(rest) > MAX_TOKEN_CHARS:
            raise LimitError(
                f"a token is longer than the limit of {MAX_TOKEN_CHARS:,} characters: "
                "try --tokens chars"
            )
        rest += more
    if rest:
        yield rest


def _places(text: str, cuts: Sequence[str]) -> Iterator[int]:
    """The last matches of each pattern, but none at the start."""
    start = max(1, len(text) - 2 * PIECE_CHARS)
    for cut in cuts:
        backwards = unicode_pattern(f"(?r){cut}")
        for match in islice(backwards.finditer(text, start), _TRIES):
            yield match.start()
