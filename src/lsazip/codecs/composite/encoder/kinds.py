"""Tells from a sample whether some data is in a form that hides its text from the models."""

from __future__ import annotations

import re
import string
from collections import Counter

from lsazip.codecs.composite.format import NodeMethod
from lsazip.codecs.sampling import spread

SAMPLE_SIZE, PIECE = 64_000, 500
BYTES_PER_ZERO_RUN = 50  # at most
BYTES_PER_ESCAPE = 4000  # at most
BYTES_PER_ESCAPED_LINE = 1500
N_PROBES, PROBE = 6, 3000  # for long repeats
LEAST_BASE_SHARE = 0.1
LEAST_FOR_ALPHABET = 4000  # bytes, to repay the list of its letters
LEAST_LETTER_RATIO = 1.5
# Those of characters beyond ASCII. Group 1 is for digits in lower case, and 2 for upper.
_ESCAPE = re.compile(rb"\\u(?!00[0-7])(?:\d{4}|([\da-f]{4})|([\dA-F]{4}))")
_ZERO_RUN = re.compile(rb"\0+")
_BASES = re.compile(rb"[ACGTacgt]{12,}")
_OTHER_LETTER = re.compile("[\u0370-\u07ff]")  # Greek, Cyrillic, Armenian, Hebrew and Arabic
# The basic letters of the first three. Python's own tables change with its version.
_SMALL_LETTERS = {
    capital: capital + distance
    for first, last, distance in [(0x391, 0x3A9, 32), (0x410, 0x42F, 32), (0x531, 0x556, 48)]
    for capital in range(first, last + 1)
}
_CAPITALS = {small: capital for capital, small in _SMALL_LETTERS.items()}


def has_scattered_zeros(data: bytes) -> bool:
    """As tables of binary numbers have. The zeros that pad text come in long runs."""
    sample = spread(data, SAMPLE_SIZE // 8, PIECE)
    return BYTES_PER_ZERO_RUN * len(_ZERO_RUN.findall(sample)) > len(sample)


def escape_method(data: bytes) -> NodeMethod | None:
    """A byte from 0x80 that stands as it is must be marked, so there must be few of those."""
    sample = spread(data, SAMPLE_SIZE, PIECE)
    if sample.count(b"\\u") < 1 + len(sample) // BYTES_PER_ESCAPE:
        return None
    cases = [escape.lastindex for escape in _ESCAPE.finditer(sample)]
    n_raw = len(sample) - len(sample.decode("ascii", "ignore"))
    if len(cases) < 1 + len(sample) // BYTES_PER_ESCAPE + n_raw:
        return None
    return NodeMethod.UPPER_ESCAPES if cases.count(2) > cases.count(1) else NodeMethod.LOWER_ESCAPES


def has_escaped_lines(data: bytes) -> bool:
    """Whether the data is documents in JSON's strings, with more lines than it has itself."""
    sample = spread(data, SAMPLE_SIZE, PIECE)
    n_escaped = sample.count(b"\\n")
    return n_escaped > 2 * sample.count(b'":') + 2 + len(sample) // BYTES_PER_ESCAPED_LINE and (
        n_escaped > sample.count(b"\n")
    )


def has_long_repeats(data: bytes) -> bool:
    """Whether one of a few long pieces came before."""
    if len(data) < 2 * N_PROBES * PROBE:
        return False
    starts = (len(data) * (2 * probe + 3) // (2 * N_PROBES + 2) for probe in range(N_PROBES))
    return any(data.find(data[at : at + PROBE], 0, at) >= 0 for at in starts)


def has_sequences(data: bytes) -> bool:
    """Whether much of the data is DNA."""
    sample = spread(data, SAMPLE_SIZE // 8, PIECE)
    return sum(map(len, _BASES.findall(sample))) > LEAST_BASE_SHARE * len(sample)


def other_alphabet(data: bytes) -> bytes:
    """Its 26 commonest letters and then their capitals, if they far outnumber those of ASCII."""
    if len(data) < LEAST_FOR_ALPHABET:
        return b""
    sample = spread(data, SAMPLE_SIZE // 8, PIECE // 4)
    n_latin = len(sample) - len(sample.translate(None, string.ascii_letters.encode()))
    letters = _OTHER_LETTER.findall(sample.decode(errors="ignore"))
    if len(letters) < LEAST_LETTER_RATIO * n_latin + len(sample) // 8:
        return b""
    uses = Counter("".join(letters).translate(_SMALL_LETTERS))
    common = (letter for letter, _ in uses.most_common(26))
    small = "".join(sorted(common, key=lambda letter: ord(letter) not in _CAPITALS))
    capitals = "".join(chr(_CAPITALS[ord(letter)]) for letter in small if ord(letter) in _CAPITALS)
    return (small + capitals * (len(small) == 26)).encode()
